"""PDF, page by page."""

from collections.abc import Sequence

import pypdfium2 as pdfium

from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.readers.writing import joined, plain
from fsr_local.text.blocks import page_mark


def read(data: bytes, passwords: Sequence[str]) -> Document:
    with _open(data, passwords) as pdf:
        parts = []
        for number, page in enumerate(pdf, 1):
            if (
                text := page.get_textpage()
                .get_text_range()
                .replace("\r\n", "\n")
                .replace("\ufffe", "")
                .strip()
            ):
                parts += [page_mark(f"page {number}"), plain(text)]
        return Document(joined(parts), pdf.get_metadata_value("Title"))


def _open(data: bytes, passwords: Sequence[str]) -> pdfium.PdfDocument:
    for password in (None, *passwords):
        try:
            return pdfium.PdfDocument(data, password=password)
        except pdfium.PdfiumError as error:
            if error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
                raise UnreadableError("is a damaged or truncated PDF; fetch a new copy") from error
    raise UnreadableError("is locked; give its password with --password")
