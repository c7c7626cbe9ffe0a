"""What an adapter makes of a platform's events. Each is stored as a job, so it is plain data."""

import re
from typing import Annotated, Literal, NewType, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

UserId = NewType("UserId", str)
ThreadId = NewType("ThreadId", str)
AttachmentKind = Literal["picture", "voice", "document", "unsupported"]

TERMINAL = "terminal"
"""The one platform that belongs to a single process."""
TYPED_COMMAND = re.compile(r"/(\w+)(?:\s+(.*))?", re.DOTALL)
"""A command's name and argument, where the platform does not mark them itself."""

_PICTURE_TYPES = {"image/jpeg", "image/png", "image/webp", "image/gif"}  # What vision models read.


def platform_of(user: str) -> str:
    return user.partition(":")[0]


class Data(BaseModel):
    model_config = ConfigDict(frozen=True)


class Sender(Data):
    id: UserId
    name: str
    """As shown in this place: the same person may go by another name elsewhere."""
    language: str | None = None
    """The client's language tag, such as `vi` or `en-US`."""
    anonymous: bool = False
    """Speaks as the room or a channel: `id` is then the room's, and no one's memory applies."""


class Place(Data):
    thread: ThreadId
    audience: str
    """Who can read it: the room's id, or the person's own id where only they can."""
    private: bool
    title: str = ""
    server: str | None = None
    parent: str | None = None
    """The channel that a Discord thread is in. Allowing the channel allows its threads."""
    open_rooms: tuple[str, ...] = ()
    """The rooms of this server that every member could read when the event arrived."""
    side_thread: ThreadId | None = None
    """The sender's exchange in this room that only they see, where the platform has one."""
    visiting: bool = False
    """The bot came with the sender's own install, and can only answer what it is asked here."""

    @property
    def threads(self) -> tuple[ThreadId, ...]:
        """Every conversation that the sender has here."""
        return (self.thread, self.side_thread) if self.side_thread else (self.thread,)


class Address(Data):
    """Where a reply goes. Any process can answer from this alone."""

    user: UserId
    thread: ThreadId
    private: bool
    handle: dict[str, str | int | bool] = Field(default_factory=dict, repr=False)
    """The adapter's own note of what is being answered. Without it, a reply is simply posted."""
    occasion: str | None = None
    """The same on each try to send one thing, so that a platform can tell a retry from the next."""

    @property
    def platform(self) -> str:
        return platform_of(self.user)


class Attachment(Data):
    kind: AttachmentKind
    name: str
    media_type: str
    size: int | None
    """In bytes, where the platform says."""
    locator: str = Field(repr=False)

    @classmethod
    def of_file(cls, name: str, media_type: str | None, size: int | None, locator: str) -> Self:
        media_type = (media_type or "application/octet-stream").partition(";")[0]
        family = media_type.partition("/")[0]
        # TypeScript shares its ending with a video format.
        is_video = family == "video" and not name.endswith((".ts", ".mts"))
        kind: AttachmentKind = "unsupported" if is_video else "document"
        if media_type in _PICTURE_TYPES or family == "audio":
            kind = "voice" if family == "audio" else "picture"
        return cls(kind=kind, name=name, media_type=media_type, size=size, locator=locator)

    @classmethod
    def unsupported(cls, name: str) -> Self:
        return cls(kind="unsupported", name=name, media_type="", size=None, locator="")


class Quote(Data):
    """The message, or the part of it, that someone replies to."""

    message: str
    author: UserId | None
    """None for the bot itself."""
    speaker: str
    text: str = Field(repr=False)
    attachments: tuple[Attachment, ...] = ()


class Message(Data):
    type: Literal["message"] = "message"
    text: str = Field(repr=False)
    attachments: tuple[Attachment, ...] = ()
    quote: Quote | None = None
    forwarded_from: str | None = None
    """Who first wrote it, when the sender only passed it on."""
    addressed: bool = True
    """False for what the bot merely overhears in a room."""
    fragment: bool = False
    """More may follow at once: part of an album, or of a paste that the client split."""
    album: str | None = None
    awaited: bool = False
    """The platform waits for an answer to this very event, so it cannot share one with others."""


class Command(Data):
    type: Literal["command"] = "command"
    name: str
    argument: str = Field(default="", repr=False)
    attachments: tuple[Attachment, ...] = ()


class Press(Data):
    type: Literal["press"] = "press"
    data: str
    """The `Button.data` of the button."""


class Edit(Data):
    type: Literal["edit"] = "edit"
    message: str
    text: str = Field(repr=False)


class Deletion(Data):
    type: Literal["deletion"] = "deletion"
    messages: tuple[str, ...]


class Migration(Data):
    """The room in `Incoming.place` is the former room under a new id."""

    type: Literal["migration"] = "migration"
    former: str


Content = Message | Command | Press | Edit | Deletion | Migration


class Incoming(Data):
    id: str
    """The same on redelivery. For a message, the id that edits, deletions and quotes name."""
    sent_at: AwareDatetime
    sender: Sender
    place: Place
    address: Address
    content: Annotated[Content, Field(discriminator="type")]

    @property
    def awaits_reply(self) -> bool:
        content = self.content
        return (
            content.addressed
            if isinstance(content, Message)
            else isinstance(content, Command | Press)
        )

    @property
    def typed(self) -> str:
        """What the person wrote in a message or after a command."""
        match self.content:
            case Message(text=text) | Command(argument=text):
                return text
        return ""
