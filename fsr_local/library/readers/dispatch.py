"""Choose a file's reader: by its content where the format has a signature, else by its name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fsr_local.library.readers import code, markdown, rst, tables
from fsr_local.library.readers.decoding import decode, is_binary
from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.readers.writing import plain
from fsr_local.text.sentences import one_line

MAX_FILE_BYTES = 2 << 30
MAX_NESTING = 8
_HEAD_BYTES = 4096

# In order of trust: the first that matches the start of a file names its format.
_SIGNATURES = {
    "pdf": re.compile(rb"\s*%PDF-"),
    "office": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf"),
    "picture": re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*"),
}
_NAMES = {
    suffix: kind
    for kind, suffixes in {
        "pdf": "pdf",
        "office": "doc docx docm odt ppt pptx odp xls xlsx xlsm ods epub",
        "html": "html htm xhtml",
        "mail": "eml mht mhtml",
        "mailbox": "mbox",
        "markdown": "md markdown mdx qmd rmd",
        "rst": "rst rest",
        "csv": "csv tsv",
        "notebook": "ipynb",
        "code": code.SUFFIXES,
        "drawing": "svg eps ps dxf",
        "text": "txt text log",
    }.items()
    for suffix in suffixes.split()
}
# These could open a text file too, so they count only where the name says nothing.
_OPENINGS = {
    "html": re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)"),
    "mailbox": re.compile(rb"From \S+ .*\n[\w-]+:"),
    "mail": re.compile(rb"(?i)(?=(?:.+\n)*from:)(?=(?:.+\n)*(?:message-id|mime-version|received):)[\w-]+:"),
    "code": re.compile(rb"#! ?/"),
}
_PRIVATE_KEY = re.compile(rb"\s*-----BEGIN [A-Z ]*PRIVATE KEY")


def read(path: Path, passwords: Sequence[str] = ()) -> Document:
    """Read one file. Raises `UnreadableError` with the reason where it yields no text."""
    try:
        with path.open("rb") as file:
            # A film or a disk image is turned away by its start, before it is loaded.
            format_of(file.read(_HEAD_BYTES), path.name)
            if file.seek(0, 2) > MAX_FILE_BYTES:
                raise UnreadableError(f"larger than the limit of {MAX_FILE_BYTES >> 30} GiB; split it")
            file.seek(0)
            data = file.read()
    except OSError as error:
        raise UnreadableError(f"cannot be opened ({error.strerror})") from error
    return read_bytes(data, path.name, passwords)


def read_bytes(data: bytes, name: str, passwords: Sequence[str] = (), depth: int = 0) -> Document:
    """Read the content of a file called `name`, which is an attachment `depth` messages deep."""
    if depth > MAX_NESTING:
        raise UnreadableError(f"attached more than {MAX_NESTING} messages deep; save it as a file")
    document = _convert(format_of(data[:_HEAD_BYTES], name), data, name, passwords, depth)
    if not document.text or document.text.isspace():
        raise UnreadableError("holds no text")
    return replace(document, title=one_line(document.title), author=one_line(document.author))


def _suffix(name: str) -> str:
    # Sphinx publishes its sources as `name.rst.txt`.
    found = re.search(r"\.(rst|md)\.txt\Z|\.(\w+)\Z", name.lower())
    return found[1] or found[2] if found else ""


def format_of(head: bytes, name: str) -> str:
    if not head:
        raise UnreadableError("an empty file")
    for kind, signature in _SIGNATURES.items():
        if signature.match(head):
            return kind
    named = _NAMES.get(_suffix(name))
    if named == "drawing" or (named not in ("pdf", "office") and is_binary(head)):
        raise UnreadableError("not text, nor a format that fsr reads")
    if _PRIVATE_KEY.match(head):
        raise UnreadableError("a private key, which is never read")
    opened = (kind for kind, opening in _OPENINGS.items() if opening.match(head))
    # Many programs export a web page or an archive of one, and call it a Word file.
    return next(opened, named or "text") if named in (None, "office") else named


def _convert(kind: str, data: bytes, name: str, passwords: Sequence[str], depth: int) -> Document:
    match kind:
        case "pdf":
            from fsr_local.library.readers import pdf

            return pdf.read(data, passwords)
        case "office":
            from fsr_local.library.readers import office

            return office.read(data, _suffix(name))
        case "html":
            from fsr_local.library.readers import html

            return html.read(data)
        case "picture":
            from fsr_local.library.readers import ocr

            return ocr.read(data)
        case "mail" | "mailbox":
            from fsr_local.library.readers import mail

            attachment = partial(read_bytes, passwords=passwords, depth=depth + 1)
            return (mail.read if kind == "mail" else mail.read_mailbox)(data, attachment)
        case "markdown":
            return markdown.read(decode(data))
        case "rst":
            return rst.read(decode(data))
        case "csv":
            return tables.read_csv(decode(data))
        case "notebook":
            return code.read_notebook(decode(data))
        case "code":
            return code.read(decode(data), _suffix(name))
    return Document(plain(decode(data)))
