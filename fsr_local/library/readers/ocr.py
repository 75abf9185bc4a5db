"""Scans and pictures, through rapidocr, which the `ocr` extra installs."""

import io
import os
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from statistics import median
from typing import Any

from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.readers.layout import Cell, Line, compose

INSTALLED = find_spec("rapidocr") is not None
REMEDY = "install fsr-local[ocr], then run `fsr index --retry`"
# The longer side of a page as it is recognised: 170 dpi on A4, and the most that rapidocr takes.
PAGE_PIXELS = 2000
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}


def read(data: bytes) -> Document:
    """A picture, or the pages of a TIFF file."""
    if not INSTALLED:
        raise UnreadableError(f"a picture or a scan; {REMEDY}")
    from PIL import Image, ImageOps, ImageSequence

    try:
        with Image.open(io.BytesIO(data)) as picture:
            frames = ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]
            pages = [lines(ImageOps.exif_transpose(frame)) for frame in frames]
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise UnreadableError("a damaged or oversized picture; save it again") from error
    if not any(pages):
        raise UnreadableError("a picture in which OCR found no Latin, Chinese or Japanese text")
    return Document(compose(pages, marked=len(pages) > 1))


def lines(picture: Any) -> list[Line]:
    """The lines of text in a Pillow image, from the top down."""
    if min(picture.size) < 32:
        return []
    result = _engine()(picture.convert("RGBA" if picture.has_transparency_data else "RGB"))
    if not result.txts:
        return []
    boxes = [box.tolist() for box in result.boxes]
    # The boxes' heights vary with the letters in them, too much to tell a heading by.
    size = 0.8 * median(box[3][1] - box[0][1] for box in boxes) or 1.0
    rows: list[tuple[float, list[Cell]]] = []
    for box, text in zip(boxes, result.txts, strict=True):
        depth = sum(y for _, y in box) / 4
        if not rows or abs(depth - rows[-1][0]) > size / 2:
            rows.append((depth, []))
        if text.strip():
            rows[-1][1].append(Cell(text.strip(), box[0][0], box[2][0]))
    return [Line(tuple(sorted(row, key=lambda cell: cell.left)), depth, size) for depth, row in rows if row]


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    # Given no path, rapidocr downloads a model that it misses or doubts.
    paths = {f"{task}.model_path": str(files("rapidocr") / "models" / name) for task, name in _MODELS.items()}
    # Its guess at which lines are upside down garbles some upright ones.
    return RapidOCR(params={**paths, "Global.use_cls": False, "Global.log_level": "critical"})
