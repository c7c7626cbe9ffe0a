"""Which turns a light model can answer, decided without a model call.

A turn is simple only if it has a known simple shape. Anything else goes to the chat model, since
a poor answer costs more than the tokens saved.
"""

import re

from memory.learning.small_talk import is_small_talk
from memory.recall.words import fold

MAX_CHARACTERS = 80
MAX_WORDS = 12
MAX_CASUAL_REPLY_CHARACTERS = 120


def _phrases(choices: str) -> re.Pattern[str]:
    """Matches whole folded words. Line breaks and indentation in `choices` are only layout."""
    return re.compile(rf"\b(?:{''.join(map(str.strip, choices.splitlines()))})\b")


# These neither accept an offer nor ask for more, whatever came before.
_COURTESY = _phrases("""
    (hi|hello|hey|hiya|howdy)( there)?|good (morning|afternoon|evening|night)|morning|night
    |(good)?bye( for now)?|see (you|ya)( later| soon| tomorrow)?|sleep well|take care
    |(many )?thanks?( you)?( (so|very) much| a \\w+)?|thx|tks|ty|cheers|appreciate it
    |(that|it) (helped|helps|worked)|nice to meet you|how are you( doing| today)?|what s up
    |how s (it|your day)( going)?|(are )?you there|happy (new year|birthday|holidays)
    |have a (good|nice|great) \\w+|who are you|what s your name|what is your name
    |(xin )?chao( buoi \\w+)?|a ?lo|cam on( rat)?( nhieu)?|tam biet|(hen|mai) gap lai
    |(chuc )?ngu ngon|(co )?khoe (khong|ko)|rat vui duoc gap|chuc mung \\w+ \\w+|dang lam gi( day)?
    |(ban|bot|em) (la ai|ten( la)? gi)|(ban|bot) oi
""")
_PADDING = _phrases("great|awesome|perfect|mate|bot|ban|em|anh|chi|nhe|nha|a|vay|rat nhieu")
_PRAISE = _phrases("awesome|perfect|lovely|gioi( qua)?|tuyet voi|de thuong|vui( qua)?")

_FACT_QUESTION = _phrases("""
    ^(what|which) (s|is|was|are) the (capital|population|currency|plural|opposite|symbol|height
        |length|largest|biggest|smallest|longest|tallest|highest|deepest|fastest|oldest)
    |^(what|which) (colou?r|language|currency|country|city|continent|planet|year|animal)
    |^who (wrote|painted|invented|discovered|directed|composed|founded|sang|is the author)
    |^where (is|are)|^when (did|was)|^how (tall|high|long|deep|far|big|old) (is|was)
    |^how many \\w+ (are )?(in an?|does an?)|^what does \\w+( \\w+)? (mean|stand for)$
    |^how do you (say|spell)|^is (an? )?\\w+ an? \\w+$|^what (s|is) an? \\w+( \\w+)? called$
    |^tell me a joke$|^ke (mot )?(cau )?chuyen cuoi
    |^thu do|^ai (viet|ve|phat minh|sang tac|tim ra|sang lap)|^(\\w+ ){1,4}(nam )?o dau$
    |(sinh|mat|thanh lap|ra doi) (vao )?nam nao$|(cao|dai|rong|sau) bao nhieu$|(mau|tien) gi$
    |tieng (anh|viet|phap|nhat|trung|han) la gi$|^\\w+( \\w+)? nghia la gi$
    |nao (lon|nho|dai|cao|sau|rong) nhat|^(\\w+ ){2,3}co (bao nhieu|may)( \\w+){1,2}$
    |^(\\w+ ){1,2}co phai la( \\w+){1,2} khong$
""")
# Signs that a question of a simple shape needs thought, memory, tools or care after all.
_DEMANDING = _phrases("""
    i|me|my|we|our|it|this|that|these|those|they|he|she|here|and|or|but|if|than|why|best|should
    |now|today|tonight|tomorrow|yesterday|last|latest|next|ways|prime|bug|error|code|safe|legal
    |two|three|four|five|six|seven|eight|nine|ten|hundred|thousand|million|remember|forget|remind
    |minh|toi|tui|nay|kia|ay|va|hay|hoac|neu|hon|sao|nen|gia|loi|cach|chu|so|mai|hom|dau tu|mua
    |hai|ba|bon|tram|nghin|trieu|benh|thuoc|luat|quen|nhac|luu|xoa|sai
""")
_CODE_OR_NUMBERS = re.compile(r"[\d`=+*/\\^<>{}\[\]_|$%#\n]")
_OPEN_ENDED = _phrases("""
    want|would you|shall i|should i|i (can|could|ll|will)|let me|if you|next
    |muon|co the|neu|(minh|toi|em) se|de (minh|toi|em)|tiep
""")


def is_simple(text: str, previous_reply: str = "") -> bool:
    if len(text) > MAX_CHARACTERS or _CODE_OR_NUMBERS.search(text.strip()):
        return False
    words = _words(text)
    rest, courtesies = _COURTESY.subn("", words)
    rest = _PADDING.sub("", rest) if courtesies else rest
    if courtesies and not rest.strip():
        return True
    if not _PRAISE.sub("", rest).strip() or is_small_talk(text):
        return not _awaits_more(previous_reply)  # "OK" may mean "yes, do it".
    return (
        len(words.split()) <= MAX_WORDS
        and bool(_FACT_QUESTION.search(words))
        and not _DEMANDING.search(words.removeprefix("tell me"))
        and not _is_hard_work(previous_reply)
    )


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))


def _is_hard_work(reply: str) -> bool:
    return len(reply) > MAX_CASUAL_REPLY_CHARACTERS or bool(re.search(r"[`=\n]", reply.strip()))


def _awaits_more(reply: str) -> bool:
    return _is_hard_work(reply) or "?" in reply or bool(_OPEN_ENDED.search(_words(reply)))
