"""Bytes in any common encoding, with any line ends, to text."""

import codecs
import re
from contextlib import suppress

from fsr_local.library.readers.document import UnreadableError

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = bytes([*range(9), *range(14, 32), 127])


def decode(data: bytes, declared: str = "") -> str:
    """The text, with `\\n` for every line end and without control characters."""
    text = _characters(data, declared)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Deleting bytes is many times quicker than searching the text.
    if len(data.translate(None, _CONTROLS)) < len(data):
        text = re.sub(r"[\x00-\x08\x0e-\x1f\x7f]", "", text)
    return text


def _characters(data: bytes, declared: str) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if b"\0" not in data[:4096]:
        for encoding in ("utf-8", declared):
            with suppress(UnicodeError, LookupError):
                return data.decode(encoding)
    from charset_normalizer import from_bytes

    if (match := from_bytes(data).best()) is None:
        raise UnreadableError("is not text or a supported format")
    return str(match)
