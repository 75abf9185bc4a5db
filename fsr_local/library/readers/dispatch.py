"""Choose a file's reader: by its content where the format has a signature, else by its name."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from fsr_local.library.readers import markdown, rst
from fsr_local.library.readers.decoding import decode
from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.readers.writing import plain

_HTML = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.I)


def read(path: Path, passwords: Sequence[str] = ()) -> Document:
    """Read one file. Raises `UnreadableError` with the reason where it yields no text."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"cannot be opened: {error.strerror}") from error
    return read_bytes(data, path.name, passwords)


def read_bytes(data: bytes, name: str, passwords: Sequence[str] = ()) -> Document:
    """Read the content of a file called `name`."""
    suffix = PurePath(name.lower().replace(".rst.txt", ".rst")).suffix
    if data.startswith(b"%PDF-") or suffix == ".pdf":
        from fsr_local.library.readers import pdf

        document = pdf.read(data, passwords)
    elif suffix in (".html", ".htm") or _HTML.match(data):
        from fsr_local.library.readers import html

        document = html.read(data)
    elif suffix == ".md":
        document = markdown.read(decode(data))
    elif suffix == ".rst":
        document = rst.read(decode(data))
    else:
        document = Document(plain(decode(data)))
    if not document.text.strip():
        raise UnreadableError("holds no text")
    return document
