"""A person's switches, and the link between their two accounts. None of it is chat text."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pymongo import UpdateOne

from adapters.incoming import Sender
from bot.people.access import code_hash, new_code
from bot.texts import supported, written_in
from memory.batching import Reader, Writer
from memory.database import Database

LINK_CODE_LIFE = timedelta(minutes=10)


@dataclass(frozen=True)
class Person:
    id: str
    language: str | None = None
    """Their own setting."""
    guessed_language: str | None = None
    """For events that do not say what the client's is."""
    incognito: bool = False
    linked: str | None = None
    correcting: str | None = None
    """The fact that their next /remember replaces."""
    correcting_until: datetime | None = None

    @property
    def accounts(self) -> tuple[str, ...]:
        return (self.id, self.linked) if self.linked else (self.id,)

    def language_for(self, sender: Sender, text: str = "") -> str | None:
        return self.language or self.guess_language(sender, text)

    def guess_language(self, sender: Sender, text: str) -> str | None:
        return supported(sender.language) or written_in(text) or self.guessed_language


class People:
    def __init__(self, database: Database) -> None:
        self._read = Reader(database["people"])
        self._write = Writer(database["people"])
        self._codes = database["link_codes"]

    async def create_indexes(self) -> None:
        await self._codes.create_index("expires", expireAfterSeconds=0)

    async def get(self, user: str) -> Person:
        fields = dict(await self._read.one(user) or {})
        fields.pop("_id", None)
        if other := fields.get("linked"):
            # A link holds only while both sides name each other, so one write ends it.
            mutual = (await self._read.one(other) or {}).get("linked") == user
            fields["linked"] = other if mutual else None
        return Person(user, **fields)

    async def change(self, user: str, **fields: object) -> None:
        await self._write(UpdateOne({"_id": user}, {"$set": fields}, upsert=True))

    async def issue_link_code(self, user: str) -> str:
        code = new_code()
        await self.withdraw_link_codes(user)
        expires = datetime.now(UTC) + LINK_CODE_LIFE
        await self._codes.insert_one({"_id": code_hash(code), "issuer": user, "expires": expires})
        return code

    async def withdraw_link_codes(self, user: str) -> None:
        await self._codes.delete_many({"$or": [{"issuer": user}, {"redeemer": user}]})

    async def redeem_link_code(self, user: str, code: str) -> str | None:
        """Reserve the code for this user alone, and return who issued it."""
        unspent = {
            "_id": code_hash(code),
            "expires": {"$gt": datetime.now(UTC)},
            "redeemer": {"$in": [None, user]},
        }
        offer = await self._codes.find_one_and_update(unspent, {"$set": {"redeemer": user}})
        return offer["issuer"] if offer else None

    async def confirm_link(self, user: str, issuer: str) -> bool:
        redeemed = {"issuer": issuer, "redeemer": user, "expires": {"$gt": datetime.now(UTC)}}
        if await self._codes.find_one(redeemed):
            await self.change(issuer, linked=user)
            await self.change(user, linked=issuer)
            await self.withdraw_link_codes(issuer)
        return (await self.get(user)).linked == issuer

    async def unlink(self, person: Person) -> None:
        await self.withdraw_link_codes(person.id)
        for account in person.accounts:
            await self.change(account, linked=None)
