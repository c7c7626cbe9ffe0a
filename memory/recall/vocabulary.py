"""The small words of English and Vietnamese, which say little about a text's subject."""

import re

from memory.recall.spelling import fold, split


def _with_and_without_accents(words: str) -> frozenset[str]:
    return frozenset(split(words) + split(fold(words)))


_ENGLISH_FILLER = frozenset(
    split(
        """a about after again all also am an and any anything are aren as at be because been
        before being both but by can could couldn d did didn do does doesn doing don during each
        ever everything for from had has hasn have haven having he her here hers herself him
        himself his how i if in into is isn it its just ll m many me might mine more most much my
        myself no nor not of on or other our ours out over please re s she should so some something
        such t than that the their theirs them then there these they this those to too up us ve
        very was wasn we were weren what when where which while who whom whose why will with would
        wouldn you your yours"""
    )
)
_VIETNAMESE_FILLER = frozenset(
    split(
        """à ạ ai ấy bao bị bởi các cái chứ cho chưa có của cũng đã đang đâu đấy để đến đó được gì
        hả hãy hay hoặc khi không kia là lại mà mấy mình một nào này nên nếu nha nhé nhỉ nhiêu như
        những nó nữa ở ơi rằng rất rồi sao sẽ tao thế thì tớ tôi trong từ tui và vào vẫn vậy về vì
        với"""
    )
)
# Only those that, typed without accents, are rarely another word: "cua" may be a crab.
_UNACCENTED_FILLER = frozenset(
    split("cac cung dang duoc gi khong la minh mot nao nay nhe nhi nhieu nhung roi thi toi va voi")
)
_ENGLISH_SELF = frozenset(split("i me my mine myself"))
_VIETNAMESE_SELF = _with_and_without_accents("tôi mình tớ tui tao em") - {"to"}

_SMALL_TALK = _with_and_without_accents(
    """ok okay k kk yes yeah yep yup no nope sure thanks thank thx ty you hi hello hey bye goodbye
    lol haha hahaha hehe hmm cool nice great good wow oh ah oke okie ừ ừm uh um vâng dạ ạ cảm cám
    ơn chào xin bạn nhé nha hihi rồi"""
)

# They frame a question about the past, and are not what it is about.
FRAMING = frozenset(
    split("remember recall remind say said tell told talk talked mention mentioned nhớ nói kể nhắc")
)
RELATIVE_TIME = _with_and_without_accents(
    """ago last past today tonight yesterday day days week weeks weekend month months year years
    hôm qua nay trước ngoái ngày tuần"""
)
# What a follow-up opens with, and the words by which it points back.
CONTINUING = ("and ", "but ", "so ", "what about ", "how about ", "còn ", "thế ", "vậy ", "và ")
POINTING = frozenset(
    split("he she it they him her them his its their that those there nó ấy đó đấy họ")
)

_SYLLABLE = re.compile(
    r"(ngh?|[cgknpt]h|tr|gi|qu|[bcdghklmnprstvx])?"
    r"(a[iouy]?|e[ou]?|i[aeu]?|ieu|o[aei]?|oa[iy]|u[aeiouy]?|u[ao][iuy]|uy[ae]|y|yeu?)"
    r"(ch|n[gh]|[cmnpt])?"
)


def is_small_talk(text: str) -> bool:
    return _SMALL_TALK.issuperset(split(text))


def is_vietnamese(words: list[str]) -> bool:
    """Judged by the shape of the syllables, so that it needs no accents."""
    syllables = sum(1 for word in fold(" ".join(words)).split() if _SYLLABLE.fullmatch(word))
    return syllables > 0.6 * len(words) and not _is_plainly_english(words)


def filler_among(words: list[str]) -> frozenset[str]:
    """It depends on the language: without accents, "me" and "an" are a mother and a meal."""
    if not is_vietnamese(words):
        return _ENGLISH_FILLER.intersection(words) | _VIETNAMESE_FILLER.intersection(words)
    filler = _VIETNAMESE_FILLER.intersection(words)
    if all(word.isascii() for word in words):
        filler |= _UNACCENTED_FILLER.intersection(words)
    return filler


def speaks_of_self(words: list[str]) -> bool:
    return not (_VIETNAMESE_SELF if is_vietnamese(words) else _ENGLISH_SELF).isdisjoint(words)


def _is_plainly_english(words: list[str]) -> bool:
    """Short phrases such as "my cat" have the shape of Vietnamese by chance."""
    return words[0] in ("i", "my", "the", "a") and all(word.isascii() for word in words)
