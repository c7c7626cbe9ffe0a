"""Messages that say nothing worth a model call."""

import re
import unicodedata

# Accents are not folded away: that would take the name "Dũng" for "đúng".
_PHRASES = """
    hi|hello|hey|yo|there|good (morning|afternoon|evening|night)|morning|bye|goodbye|see you|later
    |ok(ay|e|ie|ê)?|k+|yes|yeah|yep|yup|no|nope|sure|right|alright|got it|i see|cool|nice|great|good
    |thanks?|thank you|thx|ty|so much|a lot|please|sorry|wow|oh|hm+|lol|(ha|he|hi)+h?|again|bot
    |how are you|what s up|go on|continue|test
    |(xin )?ch[aà]o|a ?l[oô]|(cảm|cám|cam) [oơ]n|t[aạ]m bi[eệ]t|ng[uủ] ngon|bu[oổ]i (s[aá]ng|t[oố]i)
    |ừm?|ừa|ờ|uh|u|vâng|vang|dạ|da|được|duoc|rồi|roi|không|khong|ko|đúng|hay|quá|qua|tuyệt|tuyet
    |hi[eể]u|kh[oỏ]e|ti[eế]p|đi|xin l[oỗ]i|nhi[eề]u|nh[eé]|nha|ạ|à|ơi|oi|b[aạ]n|em|anh|chị
"""
_PHRASE = re.compile(rf"\b(?:{''.join(map(str.strip, _PHRASES.splitlines()))})\b")


def is_small_talk(text: str) -> bool:
    if len(text) > 80:
        return False
    words = " ".join(re.findall(r"\w+", unicodedata.normalize("NFC", text).casefold()))
    return not _PHRASE.sub("", words).strip()
