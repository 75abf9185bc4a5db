"""Mail messages and mailboxes, with their attachments."""

import email
import email.policy
import itertools
import mimetypes
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime

from fsr_local.library.readers.decoding import decode
from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.readers.writing import heading, joined, plain, table
from fsr_local.text.blocks import blocks, page_mark

Attachment = Callable[[bytes, str], Document]

_SEPARATOR = re.compile(rb"^From \S+ .*\n(?=[\w-]+:)", re.M)


def read(data: bytes, attachment: Attachment) -> Document:
    # The older policy leaves headers unparsed, which is quicker and never fails on a malformed one.
    message = email.message_from_bytes(data, policy=email.policy.compat32)
    subject, date = _header(message, "Subject"), ""
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(_header(message, "Date")).date().isoformat()
    sender = _header(message, "From")
    parts = [
        heading(1, subject or "(no subject)") if sender or subject else "",
        table(("From", "To", "Date"), [(sender, _header(message, "To"), date)]) if sender else "",
    ]
    gaps: list[str] = []
    for part in _leaves(message):
        name = _decoded(part.get_filename(""))
        content = _content(part)
        if not name and part.get_content_type() in ("text/plain", "text/html"):
            parts.append(_body(content, part))
            continue
        name = name or f"unnamed{mimetypes.guess_extension(part.get_content_type()) or ''}"
        try:
            attached = attachment(content, name)
        except UnreadableError as error:
            gaps.append(f"attachment {name}: {error}")
        else:
            parts += [heading(2, f"Attachment {name}"), _nested(attached.text)]
            gaps += (f"attachment {name}: {gap}" for gap in attached.gaps)
    author = ", ".join(name or address for name, address in getaddresses([sender]))
    return Document(joined(parts), subject, author, date, tuple(gaps))


def read_mailbox(data: bytes, attachment: Attachment) -> Document:
    messages = [read(message, attachment) for message in _SEPARATOR.split(data) if message.strip()]
    gaps = tuple(f"{message.title}: {gap}" for message in messages for gap in message.gaps)
    return Document(joined(message.text for message in messages), gaps=gaps)


def _leaves(part: Message) -> Iterator[Message]:
    """Bodies and attachments: one of each set of alternatives, and no signatures or inline pictures."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if part.get_content_subtype() == "alternative":
            # The last is the richest: HTML keeps tables, and its plain twin is often a stub.
            children = [child for child in children if child.get_content_type() != "text/calendar"][-1:]
        elif part.get_content_subtype() in ("related", "signed"):
            children = children[:1]
        for child in children:
            yield from _leaves(child)
    elif part.get_content_maintype() != "image" or part.get_content_disposition() == "attachment":
        yield part


def _content(part: Message) -> bytes:
    inner = part.get_payload(0) if part.is_multipart() else part.get_payload(decode=True)
    return inner.as_bytes() if isinstance(inner, Message) else inner if isinstance(inner, bytes) else b""


def _body(content: bytes, part: Message) -> str:
    text = decode(content, part.get_content_charset(""))
    if part.get_content_type() == "text/html":
        from fsr_local.library.readers import html

        return _nested(html.whole(text))
    return plain(re.sub(r"(?m)^>[> ]*", "", text).strip())


def _nested(text: str) -> str:
    """The text with its headings beneath the message's. Pages become headings, as a mark has no end."""
    code = [(block.start, block.end) for block in blocks(text) if block.kind == "code"]
    edges = [0, *(edge for span in code for edge in span), len(text)]
    pieces = [text[start:end] for start, end in itertools.pairwise(edges)]
    pieces[::2] = [
        re.sub(f"(?m)^{page_mark('(.*)')}$", r"### \1", re.sub(r"(?m)^(#{1,3})#* ", r"###\1 ", piece))
        for piece in pieces[::2]
    ]
    return "".join(pieces)


def _header(message: Message, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    return _decoded(raw)


def _decoded(value: str) -> str:
    # Raw bytes, which the parser keeps as surrogates, then encoded words.
    value = " ".join(decode(value.encode(errors="surrogateescape")).split())
    return str(email.policy.default.header_factory("Comments", value)) if "=?" in value else value
