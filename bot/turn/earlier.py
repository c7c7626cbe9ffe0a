"""What an earlier attempt at a job stored, and did not get to send."""

from adapters.outgoing import Reply
from bot.caller import Caller
from bot.queue.claims import Claim
from bot.queue.tasks import Answer, Job
from bot.services import Services
from bot.turn.record import reply_id
from bot.upkeep.revisions import erase_messages
from memory.erasure import Erasure
from memory.memories import Memories
from memory.records import Memory


async def earlier_reply(caller: Caller, claim: Claim) -> Reply | None:
    """None unless it is still whole, and the job vouches for it."""
    job = claim.job
    if job.held_until is None:  # There was no earlier attempt.
        return None
    if job.answer:
        texts = {part.id: part.text for part in await _written(caller, job, job.answer)}
        if texts.keys() >= set(job.answer.reply):
            return Reply("".join(texts[id_] for id_ in job.answer.reply), markdown=True)
        job.answer = None
        await claim.save(answer=None)
    await discard_reply(caller.services.memories, claim)
    return None


async def _written(caller: Caller, job: Job, answer: Answer) -> list[Memory]:
    services = caller.services
    if caller.task.incognito:
        return await services.incognito.read(caller.person.id, caller.place.thread)
    stored = await services.memories.find({"_id": {"$in": [*answer.said, *answer.reply]}})
    if not job.parts_sent:  # The attempt may have died before it looked for tombstones.
        return await services.memories.settle(stored)
    await services.memories.announce(stored)
    return stored


async def discard_reply(memories: Memories, claim: Claim) -> None:
    """What nobody will see must not be remembered as said."""
    written = await memories.find({"value.message": reply_id(claim.job.id)})
    await claim.confirm()  # This worker may be the late one, and the reply its successor's.
    await memories.remove(written)


async def erase_leftovers(services: Services, claim: Claim, user: str) -> None:
    """An attempt that died may have stored what was being forgotten, just behind the erasure."""
    jobs = (claim.job, *claim.followers)
    if forgotten := await services.memories.forgotten(job.id for job in jobs):
        messages = [*forgotten, *map(reply_id, forgotten)]
        await erase_messages(services, f"leftovers:{claim.job.id}", messages)
        caused = {"shelves": user, "value.cause": {"$in": list(forgotten)}}
        await services.eraser.erase(Erasure(f"caused:{claim.job.id}", caused))
