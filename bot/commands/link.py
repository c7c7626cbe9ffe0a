"""/link: joining someone's two accounts. It moves no data and grants no access."""

from dataclasses import replace

from adapters.incoming import UserId, platform_of
from adapters.outgoing import Reply
from bot.caller import Caller, RefusalError
from bot.people.people import LINK_CODE_LIFE
from bot.queue.tasks import Job, Notify


async def link(caller: Caller, code: str) -> Reply:
    people, person = caller.services.people, caller.person
    if code.lower() == "off":
        await people.unlink(person)
        return caller.reply("link.undone")
    if person.linked:
        return caller.reply("link.already", account=person.linked)
    if not code:
        minutes = int(LINK_CODE_LIFE.total_seconds() // 60)
        return caller.reply(
            "link.code", code=await people.issue_link_code(person.id), minutes=minutes
        )
    issuer = await people.redeem_link_code(person.id, code)
    if issuer is None:
        raise RefusalError("link.bad_code")
    if not caller.event.address.private:
        await people.withdraw_link_codes(issuer)
        raise RefusalError("link.seen")
    if platform_of(issuer) == caller.event.address.platform:
        await people.withdraw_link_codes(issuer)
        raise RefusalError("link.same_platform")
    buttons = [
        caller.button(caller.texts("link.confirm"), "link", "confirm", issuer),
        caller.button(caller.texts("buttons.cancel"), "link", "cancel"),
    ]
    return Reply(caller.texts("link.ask", account=issuer), buttons=[buttons])


async def press(caller: Caller, words: list[str]) -> Reply:
    services, user = caller.services, caller.person.id
    if words[:1] != ["confirm"] or len(words) != 2:
        await services.people.withdraw_link_codes(user)
        return replace(caller.reply("link.cancelled"), replaces=True)
    issuer = words[1]
    if not await services.people.confirm_link(user, issuer):
        raise RefusalError("link.bad_code")
    if platform := services.platforms.get(platform_of(issuer)):
        id_ = f"link:{caller.event.id}"
        address = platform.private_address(UserId(issuer))
        notice = Notify(address=address, key="link.done", values={"account": user})
        await services.jobs.add([Job(id=id_, lane=f"notice/{issuer}", task=notice)])
    return replace(caller.reply("link.done", account=issuer), replaces=True)
