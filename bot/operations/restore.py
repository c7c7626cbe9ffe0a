"""`remembot restore`. Until it is done, the database bears a mark that keeps the bot out."""

import asyncio
import secrets
from datetime import UTC, datetime
from pathlib import Path

from pymongo.errors import BulkWriteError

from bot.database import META, RESTORING, stamp_version
from bot.errors import StartupError
from bot.operations.backup_file import PAGE, BackupFile, Documents
from bot.operations.contents import collections, holds_data
from bot.operations.progress import progress_bar
from bot.queue.jobs import Jobs
from memory.database import Database
from memory.shelves import ShelfLog
from memory.store import INDEXES

_DUPLICATE_KEY = 11000


async def restore(database: Database, path: Path) -> str:
    backup = BackupFile(path)
    await _refuse_if_in_use(database)
    mark = RESTORING | {"by": secrets.token_hex(8)}
    await database[META].replace_one(RESTORING, mark, upsert=True)
    # Emptied and not dropped, so that sharding and a search index stay.
    for name in await collections(database):
        await database[name].delete_many({})
    await database["memories"].create_indexes(INDEXES)
    with progress_bar("Restoring", backup.documents) as advance:
        for name, documents in backup.pages():
            await _load(database, name, documents)
            advance(len(documents))
    await _note_shelves(database)
    await _requeue(database)
    await stamp_version(database, backup.version)
    if not await database[META].find_one_and_delete(mark):
        raise StartupError(f"Another restore into the database {database.name} has taken over.")
    return f"Restored {backup.documents:,} documents to the database {database.name}."


async def _refuse_if_in_use(database: Database) -> None:
    if not await database[META].find_one(RESTORING) and await holds_data(database):
        raise StartupError(
            f"The database {database.name} already holds data. Restore into an empty one: "
            "change MONGODB_DATABASE, MONGODB_URI or DATA_DIR."
        )
    # A running bot renews its lease. That of a killed one runs out within seconds.
    first = lease = await database["leases"].find_one({"_id": "housekeeping"})
    while lease and lease["until"] > datetime.now(UTC):
        if lease != first:
            raise StartupError(f"A bot is running on the database {database.name}. Stop it first.")
        await asyncio.sleep(0.1)
        lease = await database["leases"].find_one({"_id": "housekeeping"})


async def _load(database: Database, name: str, documents: Documents) -> None:
    if not documents:
        return
    try:
        await database[name].insert_many(documents, ordered=False)  # type: ignore[arg-type]
    except BulkWriteError as error:
        # A fact that was replaced while the backup ran is in it twice, and one is enough.
        codes = {failure["code"] for failure in error.details["writeErrors"]}
        if codes != {_DUPLICATE_KEY} or error.details["writeConcernErrors"]:
            raise
    if name == "tombstones":
        forgotten = {"$in": [tombstone["_id"] for tombstone in documents]}
        named = [{"_id": forgotten}, {"value.message": forgotten}]
        await database["memories"].delete_many({"$or": named})


async def _note_shelves(database: Database) -> None:
    """Recall takes a shelf that is not in the log for empty."""
    group = {"_id": "$shelves", "memory": {"$first": "$_id"}}
    shelves = await database["memories"].aggregate([{"$unwind": "$shelves"}, {"$group": group}])
    log = ShelfLog(database)
    while page := await shelves.to_list(PAGE):
        await log.note({shelf["_id"]: [shelf["memory"]] for shelf in page})


async def _requeue(database: Database) -> None:
    """A backup has no jobs, so those that the data counts on are made again."""
    await database["reminders"].update_many({}, {"$unset": {"queued": ""}})
    unlearnt = {"value.unlearnt": {"$exists": True}}
    jobs = Jobs(database)
    for thread in await database["memories"].distinct("value.thread", unlearnt):
        await jobs.learn_now(thread)
