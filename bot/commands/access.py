"""/allow and /deny."""

import re

from adapters.outgoing import Reply
from bot.caller import Caller, RefusalError
from bot.people.access import Role

_SUBJECT = re.compile(r"(?:(telegram|discord):)?(-?\d{1,20})|<[@#]!?(\d{1,20})>")


async def allow(caller: Caller, argument: str) -> Reply:
    subjects = _subjects(caller, argument)
    for subject in subjects:
        await caller.services.access.rule(subject, Role.ALLOWED)
    return caller.reply("access.allowed", id=", ".join(subjects))


async def deny(caller: Caller, argument: str) -> Reply:
    subjects = _subjects(caller, argument)
    if set(subjects) & set(await caller.services.access.owners()):
        raise RefusalError("access.is_owner")
    for subject in subjects:
        await caller.services.access.rule(subject, Role.DENIED)
    return caller.reply("access.denied", id=", ".join(subjects))


def _subjects(caller: Caller, argument: str) -> list[str]:
    words = argument.lower().replace(",", " ").split() or ["here"]
    return [_subject(caller, word) for word in words]


def _subject(caller: Caller, word: str) -> str:
    place = caller.place
    if word == "here" and not place.private:
        return place.audience
    if word == "server" and place.server:
        return place.server
    if found := _SUBJECT.fullmatch(word):
        platform = found[1] or caller.event.address.platform
        if platform != "terminal":
            return f"{platform}:{found[2] or found[3]}"
    raise RefusalError("access.whom")
