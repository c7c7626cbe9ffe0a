"""Discord's numbers as the bot's ids, and the note that an `Address` carries."""

from pydantic import Field

from adapters.incoming import Address, Data, ThreadId, UserId

PLATFORM = "discord"


def user_id(user: int) -> UserId:
    return UserId(f"{PLATFORM}:{user}")


def room_id(channel: int) -> ThreadId:
    return ThreadId(f"{PLATFORM}:{channel}")


def side_thread_id(channel: int, user: int) -> ThreadId:
    return ThreadId(f"{PLATFORM}:{channel}:{user}")


def server_id(guild: int) -> str:
    return f"{PLATFORM}:{guild}"


def message_id(channel: int, message: int) -> str:
    return f"{PLATFORM}:{channel}:{message}"


def interaction_id(interaction: int) -> str:
    return f"{PLATFORM}:interaction:{interaction}"


def snowflake(any_id: str) -> int:
    """Discord's number for the user, room, message or interaction."""
    return int(any_id.rpartition(":")[2])


class Handle(Data):
    event: int | None = None
    """The message or interaction that is being answered."""
    direct: bool = False
    """The thread is the person's own DM with the bot."""
    admin: bool = False
    token: str | None = Field(default=None, repr=False)
    """An interaction's, good for 15 minutes."""
    pressed: int | None = None
    """The message whose button was pressed."""
    guest: bool = False
    """Only the person has installed the app: the bot is no member of this room."""

    def address(self, user: UserId, thread: ThreadId, *, private: bool) -> Address:
        handle = self.model_dump(exclude_defaults=True)
        return Address(user=user, thread=thread, private=private, handle=handle)
