"""Telling the owners of a fault that only they can mend."""

from collections.abc import Mapping

from adapters.incoming import UserId, platform_of
from adapters.platform import Platform
from bot.people.access import Access
from bot.queue.jobs import Jobs
from bot.queue.tasks import Job, Notify
from memory.records import item_id


async def tell_owners(
    jobs: Jobs, access: Access, platforms: Mapping[str, Platform], cause: str
) -> None:
    """The job's id comes from the cause, so each hears of it once a week at most."""
    for owner in await access.owners():
        if platform := platforms.get(platform_of(owner)):
            id_ = f"alert:{item_id((owner,), cause)}"
            address = platform.private_address(UserId(owner))
            alert = Notify(address=address, key="access.alert", values={"cause": cause})
            await jobs.add([Job(id=id_, lane=f"notice/{owner}", task=alert)])
