"""The command table as adapters see it, in every language."""

from adapters.outgoing import Argument, Menu, MenuEntry
from bot.commands.table import COMMANDS, Command, Rule
from bot.texts import FALLBACK, LANGUAGES, translations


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
            Rule.ANSWERS_PRIVATELY in command.rules,
            command.where,
            command.who,
        )

    keys = [key for key in LANGUAGES[FALLBACK] if key.startswith("labels.")]
    labels = {key.removeprefix("labels."): translations(key) for key in keys}
    return Menu([entry(command) for command in COMMANDS.values()], labels)
