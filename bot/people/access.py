"""Who is let in. The bot is closed until the settings or an owner say otherwise."""

import hashlib
import secrets
from collections.abc import Iterable
from enum import StrEnum

from pymongo.errors import DuplicateKeyError

from bot.config.settings import Settings
from memory.batching import Reader
from memory.database import Database

TERMINAL_USER = "terminal:local"
_CLAIM = "claim"
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that can be mistaken for another.
CODE_LENGTH = 16


class Role(StrEnum):
    OWNER = "owner"
    ALLOWED = "allowed"
    DENIED = "denied"
    STRANGER = "stranger"

    @property
    def is_served(self) -> bool:
        return self in (Role.OWNER, Role.ALLOWED)


def new_code() -> str:
    """About 79 bits."""
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(CODE_LENGTH))


def code_hash(code: str) -> str:
    return hashlib.sha256(code.strip().upper().encode()).hexdigest()


class Access:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._grants = database["access"]
        self._read = Reader(self._grants)
        self._owners = {*settings.owners, TERMINAL_USER}
        self._allowed = set(settings.allowed)
        self._claimable = not settings.owners

    async def role(self, user: str, rooms: Iterable[str | None] = ()) -> Role:
        """The narrowest ruling counts: the person's, then each of `rooms` in turn, then `*`."""
        if user in self._owners:
            return Role.OWNER
        subjects = [user, *filter(None, rooms)]
        grants = {grant["_id"]: grant for grant in await self._read.many([*subjects, _CLAIM])}
        if self._claimable and grants.get(_CLAIM, {}).get("owner") == user:
            return Role.OWNER
        for subject in subjects:
            if ruling := grants.get(subject, {}).get("role"):
                return Role(ruling)
            if subject in self._allowed:
                return Role.ALLOWED
        return Role.ALLOWED if "*" in self._allowed else Role.STRANGER

    async def rule(self, subject: str, role: Role) -> None:
        change = {"$set": {"role": role}, "$unset": {"refused": ""}}
        await self._grants.update_one({"_id": subject}, change, upsert=True)

    async def is_first_refusal(self, user: str, event: str) -> bool:
        """True again for the same event, so that a redelivery still gets its answer."""
        earlier = await self._read.one(user)
        if earlier and "refused" in earlier:
            return bool(earlier["refused"] == event)
        await self._grants.update_one({"_id": user}, {"$set": {"refused": event}}, upsert=True)
        return True

    async def owners(self) -> list[str]:
        claim = await self._read.one(_CLAIM) if self._claimable else None
        claimed = [claim["owner"]] if claim and "owner" in claim else []
        return sorted(self._owners - {TERMINAL_USER}) + claimed

    async def offer_claim(self) -> str | None:
        """A code that makes its first sender the owner, if there is none yet."""
        if not self._claimable:
            return None
        code = new_code()
        # Each process prints its own, so the latest few are all good.
        offer = {"$push": {"codes": {"$each": [code_hash(code)], "$slice": -10}}}
        try:
            await self._grants.update_one({"_id": _CLAIM, "owner": None}, offer, upsert=True)
        except DuplicateKeyError:
            return None
        return code

    async def claim(self, user: str, code: str) -> bool:
        if not self._claimable or len(code.strip()) != CODE_LENGTH:
            return False
        unspent = {"_id": _CLAIM, "codes": code_hash(code), "owner": {"$in": [None, user]}}
        result = await self._grants.update_one(unspent, {"$set": {"owner": user}})
        return result.matched_count == 1
