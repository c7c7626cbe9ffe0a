"""Telegram's numbers as the ids that the rest of the bot uses, and back."""

PLATFORM = "telegram"


def make_id(*parts: int | str | None) -> str:
    return ":".join([PLATFORM, *(str(part) for part in parts if part is not None)])


def parse_id(identifier: str) -> tuple[int, int | None]:
    """The chat or user, and the topic or message in it, if the id names one."""
    _, chat, *within = identifier.split(":")
    return int(chat), int(within[0]) if within else None


def is_room(chat: int) -> bool:
    return chat < 0
