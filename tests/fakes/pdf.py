"""Small PDF files, written directly. A page is a stream of drawing commands."""

import zlib


def words(text, line=0):
    return b"BT /F1 12 Tf 72 %d Td (%s) Tj ET " % (700 - 14 * line, text.encode("cp1252"))


def pdf(*pages, trailer=b""):
    kids = b" ".join(b"%d 0 R" % (4 + 2 * number) for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog /Pages 2 0 R>>",
        b"<</Type/Pages /Count %d /Kids [%s] /MediaBox [0 0 612 792] " % (len(pages), kids)
        + b"/Resources <</Font <</F1 3 0 R>> >> >>",
        b"<</Type/Font /Subtype/Type1 /BaseFont/Helvetica /Encoding/WinAnsiEncoding>>",
    ]
    for page in map(zlib.compress, pages):
        objects.append(b"<</Type/Page /Parent 2 0 R /Contents %d 0 R>>" % (len(objects) + 2))
        objects.append(
            b"<</Length %d /Filter/FlateDecode>>stream\n%s\nendstream" % (len(page), page)
        )
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % item for item in enumerate(objects, 1))
    return b"%%PDF-1.4\n%strailer <</Root 1 0 R %s>>\n%%%%EOF" % (body, trailer)
