"""PDF, page by page, with scanned pages through OCR."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from fsr_local.library.readers import ocr
from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.readers.layout import compose
from fsr_local.library.readers.pdf_lines import page_lines
from fsr_local.library.readers.writing import stated
from fsr_local.text.blocks import page_mark

# A scanner's stamp or a page number does not make a picture of a page into text.
_STAMP_CHARACTERS = 40


def read(data: bytes, passwords: Sequence[str]) -> Document:
    try:
        with _open(data, passwords) as pdf:
            metadata = stated(*(_metadata(pdf, key) for key in ("Title", "Author", "CreationDate")))
            pages, scans = [], []
            for number, page in enumerate(pdf, 1):
                lines = page_lines(page)
                if sum(len(line.text) for line in lines) < _STAMP_CHARACTERS and _is_picture(
                    page, bool(lines)
                ):
                    if ocr.INSTALLED:
                        scale = ocr.PAGE_PIXELS / max(page.get_size())
                        lines = ocr.lines(page.render(scale=scale, rev_byteorder=True).to_pil()) or lines
                    else:
                        scans.append(number)
                pages.append(lines)
                page.close()
    except pdfium.PdfiumError as error:
        raise UnreadableError("a damaged or truncated PDF; get a new copy") from error
    if scans and all(number in scans or not lines for number, lines in enumerate(pages, 1)):
        raise UnreadableError(f"a scan without a text layer; {ocr.REMEDY}")
    text = compose(pages)
    listed = ", ".join(map(str, scans[:10])) + (", …" if scans[10:] else "")
    gaps = (f"scanned pages without a text layer ({listed}); {ocr.REMEDY}",) if scans else ()
    return replace(metadata, text=text, title=metadata.title or _title(text), gaps=gaps)


def _title(text: str) -> str:
    """The first page's largest heading, unless that only opens a section."""
    headings = re.findall(r"(?m)^(#+) (.+)", text.partition(page_mark("page 2"))[0])
    _, title = min(headings, key=lambda heading: heading[0], default=("", ""))
    return "" if re.match(r"(?i)\d[\d.]{0,2} |(?:table of )?contents$|abstract$", title) else title


def _open(data: bytes, passwords: Sequence[str]) -> pdfium.PdfDocument:
    for password in (None, *passwords):
        try:
            return pdfium.PdfDocument(data, password=password)
        except pdfium.PdfiumError as error:
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise
    tried = ", and none of those given opens it" if passwords else ""
    raise UnreadableError(f"locked with a password{tried}; give it to `fsr index --password`")


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key)).strip("\0")
    except UnicodeError:
        return ""


def _is_picture(page: pdfium.PdfPage, has_text: bool) -> bool:
    width, height = page.get_size()
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = picture.get_bounds()
        if not has_text or (right - left) * (top - bottom) > 0.8 * width * height:
            return True
    return False
