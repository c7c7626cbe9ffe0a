"""Every command, declared once. Menus, slash commands and /help are all made from this table."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from adapters import incoming
from adapters.outgoing import Argument, Menu, MenuEntry, Reply
from bot.caller import ANONYMOUS_TAG, Caller, RefusalError
from bot.commands import (
    access,
    conversation,
    forget,
    link,
    memories,
    remember,
    reminders,
    settings,
    transfer,
    usage,
)
from bot.texts import FALLBACK, LANGUAGES, translations


@dataclass(frozen=True)
class Command:
    name: str
    run: Callable[[Caller, str], Awaitable[Reply]]
    press: Callable[[Caller, list[str]], Awaitable[Reply]] | None = None
    """Handles its buttons."""
    argument: str | None = None
    required: bool = False
    choices: Sequence[str] = ()
    suggestions: Sequence[str] = ()
    takes_file: bool = False
    where: Literal["anywhere", "private", "rooms"] = "anywhere"
    who: Literal["anyone", "admins", "owners"] = "anyone"
    personal: bool = False
    """It acts for one known person, so not for someone who posts as the room."""
    private: bool = False
    """Its answer is for that person alone, wherever they asked."""
    privacy: bool = False
    """It works for someone who is no longer let in, and has a rate limit of its own."""
    ahead: bool = False
    """It does not wait for the thread's earlier messages to be answered."""


async def show_help(caller: Caller, _: str) -> Reply:
    elsewhere = "rooms" if caller.place.private else "private"
    lines = [
        f"{_usage(command, caller)} – {caller.texts(f'commands.{command.name}')}"
        for command in COMMANDS.values()
        if command.where != elsewhere and (command.who != "owners" or caller.task.owner)
    ]
    return Reply("\n".join(lines))


_SWITCH = ("on", "off")
COMMANDS = {
    command.name: command
    for command in (
        Command("start", conversation.start),
        Command("help", show_help),
        Command("new", conversation.new),
        Command(
            "summary",
            conversation.summary,
            argument="period",
            suggestions=("today", "yesterday", "7d", "30d"),
        ),
        Command(
            "memories",
            memories.browse,
            memories.press,
            "words",
            personal=True,
            private=True,
            privacy=True,
        ),
        Command("remember", remember.remember, argument="text", required=True, personal=True),
        Command("why", memories.why, personal=True, private=True, privacy=True),
        Command(
            "forget",
            forget.ask,
            forget.press,
            "what",
            suggestions=("last", "all", "room"),
            private=True,
            privacy=True,
            ahead=True,
        ),
        Command(
            "incognito",
            conversation.incognito,
            argument="switch",
            choices=_SWITCH,
            personal=True,
            privacy=True,
        ),
        Command("export", transfer.export, personal=True, private=True, privacy=True),
        Command(
            "import",
            transfer.import_,
            argument="list",
            takes_file=True,
            personal=True,
            private=True,
        ),
        Command(
            "link",
            link.link,
            link.press,
            "code",
            suggestions=("off",),
            personal=True,
            private=True,
            privacy=True,
        ),
        Command("remind", reminders.remind, argument="request", required=True, personal=True),
        Command(
            "reminders", reminders.show, reminders.press, personal=True, private=True, privacy=True
        ),
        Command(
            "settings",
            settings.change,
            settings.press,
            "setting",
            suggestions=("language ", "zone ", "instructions "),
            personal=True,
            private=True,
        ),
        Command("usage", usage.show, personal=True, private=True),
        Command(
            "listen",
            conversation.listen,
            argument="switch",
            required=True,
            choices=_SWITCH,
            where="rooms",
            who="admins",
        ),
        Command("allow", access.allow, argument="id", suggestions=("here", "server"), who="owners"),
        Command("deny", access.deny, argument="id", suggestions=("here", "server"), who="owners"),
    )
}


def menu() -> Menu:
    def entry(command: Command) -> MenuEntry:
        argument = command.argument and Argument(
            command.argument,
            translations(f"arguments.{command.argument}"),
            command.required,
            command.choices,
            command.suggestions,
        )
        return MenuEntry(
            command.name,
            translations(f"commands.{command.name}"),
            argument or None,
            command.takes_file,
            command.private,
            command.where,
            command.who,
        )

    keys = [key for key in LANGUAGES[FALLBACK] if key.startswith("labels.")]
    labels = {key.removeprefix("labels."): translations(key) for key in keys}
    return Menu([entry(command) for command in COMMANDS.values()], labels)


def command_for(content: incoming.Content) -> Command | None:
    match content:
        case incoming.Command():
            return COMMANDS.get(content.name)
        case incoming.Press():
            return COMMANDS.get(content.data.partition(" ")[0])
    return None


async def run_command(caller: Caller, content: incoming.Command | incoming.Press) -> Reply:
    command = command_for(content)
    if command is None:
        raise RefusalError("refusals.unknown_command")
    if isinstance(content, incoming.Press):
        return await _press(caller, command, content.data.split()[1:])
    argument = content.argument.strip()
    await _check(caller, command, argument)
    try:
        reply = await command.run(caller, argument.lower() if command.choices else argument)
    except RefusalError as refusal:
        # It may repeat what was typed, but never what is remembered.
        return caller.reply(refusal.key, **refusal.values)
    # /forget decides for itself, since forgetting a room is the room's business.
    return replace(reply, private=True) if command.private and command.personal else reply


async def _check(caller: Caller, command: Command, argument: str) -> None:
    if command.personal and caller.event.sender.anonymous:
        raise RefusalError("refusals.anonymous")
    if command.where == "rooms" and caller.place.private:
        raise RefusalError("refusals.rooms_only")
    if command.who == "owners" and not caller.task.owner:
        raise RefusalError("refusals.owners_only")
    if command.who == "admins" and not await caller.is_admin():
        raise RefusalError("refusals.admins_only")
    is_wrong = argument and command.choices and argument.lower() not in command.choices
    if is_wrong or (command.required and not argument):
        raise RefusalError("refusals.usage", usage=_usage(command, caller))


async def _press(caller: Caller, command: Command, words: list[str]) -> Reply:
    if command.press is None or not words:
        raise RefusalError("refusals.expired")
    # An anonymous admin presses under their own id, so any admin may stand for them.
    is_theirs = await caller.is_admin() if words[0] == ANONYMOUS_TAG else words[0] == caller.tag
    if not is_theirs:
        raise RefusalError("refusals.not_yours")
    reply = await command.press(caller, words[1:])
    return replace(reply, private=True) if command.personal else reply


def _usage(command: Command, caller: Caller) -> str:
    if command.argument is None:
        return f"/{command.name}"
    shown = "|".join(command.choices) or caller.texts(f"placeholders.{command.argument}")
    return f"/{command.name} {shown if command.required else f'[{shown}]'}"
