"""What the bot hands to an adapter: replies, and the commands to offer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

MAX_BUTTON_ROWS = 5
MAX_BUTTONS_PER_ROW = 5
MAX_BUTTON_DATA_BYTES = 64

Translations = Mapping[str, str]
"""One text by language code. It always has `en`."""


@dataclass(frozen=True)
class Button:
    label: str
    data: str


@dataclass(frozen=True)
class File:
    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Reply:
    text: str = field(repr=False)
    markdown: bool = False
    """True for a model's answer. Anything else is shown character for character."""
    buttons: Sequence[Sequence[Button]] = ()
    file: File | None = None
    private: bool = False
    """Only the person may see it, wherever they asked."""
    replaces: bool = False
    """It takes the place of the message whose button was pressed."""


@dataclass(frozen=True)
class Argument:
    name: str
    help: Translations
    required: bool = False
    choices: Sequence[str] = ()
    """The only values that it takes."""
    suggestions: Sequence[str] = ()
    """Values to offer while typing. Any other is fine too."""


@dataclass(frozen=True)
class MenuEntry:
    name: str
    help: Translations
    argument: Argument | None = None
    takes_file: bool = False
    private: bool = False
    """Every answer is private, which Discord must be told before there is one."""
    where: Literal["anywhere", "private", "rooms"] = "anywhere"
    who: Literal["anyone", "admins", "owners"] = "anyone"


@dataclass(frozen=True)
class Menu:
    commands: Sequence[MenuEntry]
    labels: Mapping[str, Translations]
    """The adapters' own fixed strings: the `[labels]` table of each language file."""
