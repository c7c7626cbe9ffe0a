"""The child process that takes the text out of a PDF or DOCX file, within bounds.

It reads the file from standard input. It prints the text, or prints a reason and exits with
`REFUSED`. Any other ending means that a bound was hit.
"""

import io
import os
import resource
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from typing import Any

from bot.attachments.unreadable import MAX_CHARACTERS, MAX_PAGES, UnreadableError

MAX_MEMORY_BYTES = 1024**3
MAX_UNPACKED_BYTES = 256 * 1024**2
REFUSED = 3

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Second copies of text: a text box for older programs, and the source of a tracked move.
REPEATED = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
    f"{WORD}moveFrom",
)


def pdf_text(content: bytes) -> str:
    import pypdfium2  # type: ignore[import-untyped]
    from pypdfium2 import raw

    try:
        pdf = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in {raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY}:
            raise UnreadableError("encrypted") from error
        raise
    if len(pdf) > MAX_PAGES:
        raise UnreadableError("too_many_pages")
    pages = []
    has_graphics = False
    for page in pdf:
        pages.append(page.get_textpage().get_text_bounded())
        has_graphics |= any(part.type != raw.FPDF_PAGEOBJ_TEXT for part in page.get_objects())
        page.close()
    # PDFium joins a word that was hyphenated across lines, and leaves this mark in it.
    text = "\n\n".join(pages).replace("\x02", "")
    if has_graphics and not text.strip():
        raise UnreadableError("scanned")
    return text


def docx_text(content: bytes) -> str:
    import docx

    if content.startswith(OLE_SIGNATURE):  # A file with a password, or the older .doc format.
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in content
        raise UnreadableError("encrypted" if is_encrypted else "unsupported")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UnreadableError("too_complex")
    body = docx.Document(io.BytesIO(content)).element.body
    for copy in list(body.iter(*REPEATED)):
        copy.getparent().remove(copy)
    text = "\n\n".join(_blocks(body))
    if not text and body.find(f".//{WORD}drawing") is not None:
        raise UnreadableError("scanned")
    return text


def _blocks(parent: Any) -> Iterator[str]:
    """Walks the XML, as python-docx's own view skips form fields and tracked insertions."""
    for element in parent:
        if element.tag == f"{WORD}p":
            if (paragraph := "".join(run.text for run in element.iter(f"{WORD}r"))).strip():
                yield paragraph
        elif element.tag == f"{WORD}tbl":
            yield "\n".join(_blocks(element))
        elif element.tag == f"{WORD}tr":
            cells = element.iterchildren(f"{WORD}tc", f"{WORD}sdt")
            yield " | ".join(" ".join(_blocks(cell)) for cell in cells)
        else:
            yield from _blocks(element)


def _extract(kind: str, content: bytes) -> str:
    try:
        text = {"pdf": pdf_text, "docx": docx_text}[kind](content)
    except (UnreadableError, ImportError):
        raise
    except Exception as error:  # The parsers raise all sorts on malformed input.
        raise UnreadableError("too_complex" if _is_out_of_memory(error) else "damaged") from error
    if len(text) > MAX_CHARACTERS:
        raise UnreadableError("too_long")
    return text


def _is_out_of_memory(error: Exception) -> bool:
    lxml_no_memory = 2  # lxml reports it as a syntax error with this code.
    return isinstance(error, MemoryError) or getattr(error, "code", None) == lxml_no_memory


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def main(kind: str, parent: int) -> int:
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # macOS refuses this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    os.nice(10)  # Replies come first.
    try:
        text = _extract(kind, sys.stdin.buffer.read())
    except UnreadableError as error:
        sys.stdout.write(error.reason)
        return REFUSED
    sys.stdout.buffer.write(text.encode(errors="replace"))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], int(sys.argv[2])))
