"""What anydoc leaves out of an Office, OpenDocument, EPUB or RTF file: metadata, and where slides begin."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from html import unescape

from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.readers.writing import stated
from fsr_local.text.sentences import one_line

MAX_UNPACKED_BYTES = 512 << 20
DAMAGED = "damaged or truncated; open it in its own program and save it again"
SLIDE_MARK = "\ue000slide"

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_MEDIA = re.compile(r"(?i)\.(?:png|jpe?g|gif|bmp|tiff?|webp|[ew]mf|wdp|mp[34]|m4[av]|mov|avi|wm[av]|wav)$")
# anydoc keeps no superscripts, so a power would join the number before it.
_RAISED_NUMBER = re.compile(
    rb'(?:<w:vertAlign w:val="superscript"/>| baseline="[1-9]\d*"[^<>]*>)(?:<(?!/[wa]:[rp]>)[^<>]*>){0,20}?'
    rb"<[wa]:t(?: [^<>]*)?>(?=-?\d)"
)
_METADATA = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf|xl/workbook\.xml")


@dataclass(frozen=True)
class Package:
    metadata: Document
    first_sheet: str = ""
    unpacked_bytes: int = 0


def inspect(data: bytes) -> Package:
    """Check the size of what will be unpacked, and read the title, author and date."""
    if not data.startswith(b"PK"):
        fields = dict(re.findall(rb"\{\\(title|author) ([ -\[\]-z]+)\}", data[:200_000]))
        return Package(stated(fields.get(b"title", b"").decode(), fields.get(b"author", b"").decode(), ""))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(entry.file_size for entry in _markup(archive))
            if unpacked > MAX_UNPACKED_BYTES:
                raise UnreadableError(
                    f"unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB of text; split it"
                )
            parts = [archive.read(entry) for entry in _markup(archive) if _METADATA.fullmatch(entry.filename)]
    except _ZIP_ERRORS as error:
        raise UnreadableError(DAMAGED) from error
    xml = b"".join(parts).decode(errors="replace")

    def values(*tags: str) -> list[str]:
        found = (re.findall(rf"<{tag}(?: [^<>]*)?(?<!/)>([^<]+)", xml) for tag in tags)
        return [unescape(value) for value in next(filter(None, found), [""])]

    title = values("dc:title")[0]
    author = ", ".join(values("meta:initial-creator", "dc:creator"))
    date = values("dcterms:modified", "dc:date", "dcterms:created", "meta:creation-date")[0]
    sheet = re.search(r'<sheet (?![^>]*state="(?:veryH|h)idden")[^>]*?name="([^"]*)"', xml)
    return Package(stated(title, author, date), one_line(unescape(sheet[1])) if sheet else "", unpacked)


def prepared(data: bytes) -> bytes:
    """The package without its media, which anydoc would load, and with `SLIDE_MARK` opening each slide."""
    shape = f"<p:sp><p:txBody><a:p><a:r><a:t>{SLIDE_MARK}</a:t></a:r></a:p></p:txBody></p:sp>".encode()
    marked = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(marked, "w") as copy:
            for entry in _markup(archive):
                content = archive.read(entry)
                if entry.filename.startswith("ppt/slides/"):
                    content = content.replace(b"<p:spTree>", b"<p:spTree>" + shape, 1)
                if entry.filename.startswith(("word/", "ppt/")):
                    content = _RAISED_NUMBER.sub(rb"\g<0>^", content)
                copy.writestr(entry.filename, content)
    except _ZIP_ERRORS as error:
        raise UnreadableError(DAMAGED) from error
    return marked.getvalue()


def _markup(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [entry for entry in archive.infolist() if not _MEDIA.search(entry.filename)]
