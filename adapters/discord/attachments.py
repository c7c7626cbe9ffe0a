"""What kind of file someone sent."""

from typing import Literal

from adapters.incoming import Attachment

_KINDS: dict[str, Literal["picture", "voice", "unsupported"]] = {
    "image": "picture",
    "audio": "voice",
    "video": "unsupported",
}


def attachment(name: str, content_type: str | None, size: int, url: str) -> Attachment:
    media_type = (content_type or "application/octet-stream").partition(";")[0]
    kind = _KINDS.get(media_type.partition("/")[0]) or "document"
    return Attachment(kind=kind, name=name, media_type=media_type, size=size, locator=url)


def sticker(name: str) -> Attachment:
    return Attachment(kind="unsupported", name=name, media_type="", size=None, locator="")
