"""Bytes in any common encoding, with any line ends, to text."""

import codecs
import re
from contextlib import suppress
from itertools import islice

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = bytes([*range(9), *range(14, 32), 127])
# Programs write Windows' supersets under these names.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}


def decode(data: bytes, declared: str = "") -> str:
    """The text, with `\\n` for every line end and without control characters."""
    text = _characters(data, declared)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Deleting bytes is many times quicker than searching the text.
    if _count_controls(data):
        text = re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f]", "", text)
    return text


def is_binary(head: bytes) -> bool:
    """Random bytes are 11% control characters, and most binary formats have more. Text has next to none."""
    return not _unicode_encoding(head) and _count_controls(head.replace(b"\x1b", b"")) > 0.03 * len(head) + 1


def _count_controls(data: bytes) -> int:
    return len(data) - len(data.translate(None, _CONTROLS))


def _unicode_encoding(head: bytes) -> str:
    """The encoding that a byte order mark names, or UTF-16 where its spaces and stops give it away."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if b"\0" in head:
        for encoding in ("utf-16-le", "utf-16-be"):
            text = head.decode(encoding, "replace")
            if sum(map(text.count, " \r\n，。")) > 0.03 * len(text) and not re.search("[\0-\x08]", text):
                return encoding
    return ""


def _characters(data: bytes, declared: str) -> str:
    if encoding := _unicode_encoding(data[:4096]):
        return data.decode(encoding, "replace")
    if b"\x1b$B" in data and data.isascii():
        return data.decode("iso2022_jp_ext", "replace")
    with suppress(UnicodeError):
        return data.decode()
    # UTF-8 with a few stray bytes is still UTF-8: other encodings seldom form valid sequences.
    text = data.decode(errors="replace")
    if 5 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore")):
        return text
    with suppress(ValueError, LookupError):
        name = codecs.lookup(declared).name
        if not name.startswith("utf"):
            return data.decode(_SUPERSETS.get(name, name))
    # Right for 99% of samples in 17 languages; charset-normalizer was for 88% (docs/formats.md).
    import chardet

    # A long file may be ASCII for megabytes, and the detector looks only at the start of what it is given.
    sample = b"\n".join(islice((line for line in data.splitlines() if not line.isascii()), 1000))
    return data.decode(chardet.detect(sample, prefer_superset=True)["encoding"] or "cp1252", "replace")
