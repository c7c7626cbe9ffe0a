"""A reply as the Discord messages that carry it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import discord

from adapters.discord.formatting import from_markdown, from_plain
from adapters.discord.splitting import split
from adapters.outgoing import Button, File, Reply

MAX_BUTTON_LABEL_CHARACTERS = 80


@dataclass(frozen=True)
class Part:
    text: str = field(repr=False)
    buttons: Sequence[Sequence[Button]] = ()
    files: Sequence[File] = ()

    def uploads(self) -> list[discord.File]:
        return [discord.File(io.BytesIO(file.content), file.name) for file in self.files]

    def view(self) -> discord.ui.View:
        view = discord.ui.View(timeout=None)
        for row, buttons in enumerate(self.buttons):
            for column, button in enumerate(buttons):
                label = button.label[:MAX_BUTTON_LABEL_CHARACTERS]
                # The position keeps ids unique, which Discord requires within a message.
                custom_id = f"{row}{column}:{button.data}"
                view.add_item(discord.ui.Button(label=label, custom_id=custom_id, row=row))
        view.stop()  # discord.py keeps no stopped view in memory. Presses go by their id alone.
        return view


def button_data(custom_id: str) -> str:
    return custom_id.partition(":")[2]


def parts_of(reply: Reply, max_parts: int | None = None) -> list[Part]:
    """Buttons and files go with the last part. Past `max_parts`, so does the text as a file."""
    blocks = from_markdown(reply.text) if reply.markdown else from_plain(reply.text)
    texts = split(blocks) or ["\N{ZERO WIDTH SPACE}"]  # Discord refuses an empty message.
    files = [reply.file] if reply.file else []
    if max_parts and len(texts) > max_parts:
        texts = texts[:max_parts]
        name = "reply.md" if reply.markdown else "reply.txt"
        files.append(File(name, reply.text.encode(errors="replace")))
    return [*map(Part, texts[:-1]), Part(texts[-1], reply.buttons, files)]
