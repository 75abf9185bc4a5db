"""The lines of a PDF page, each with its place and font."""

import ctypes
import math
import re
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from fsr_local.library.readers.layout import Cell, Line

# pdfium joins the halves of a hyphenated word with U+FFFE instead of a line break.
_LINE = re.compile(r"[^\s\ufffe][^\r\n\ufffe]*\ufffe?")
_WORD = re.compile(r"\S+")
_DIGITS_AT_END = re.compile(r"[\d,−-]*\d(?=[.,;:)]*$)")
_FOOTNOTE = re.compile(r"\d{1,3}(?=[^\W\d]{2})")
_CJK = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_BOLD = re.compile(rb"bold|black|medi\b|cmbx|sfbx", re.I)
_FIXED = re.compile(rb"mono|courier|consol|cmtt|sftt|nimbusmon", re.I)
# In units of the font's size. Justified lines stretch a space to about 0.8; LaTeX parts columns by 1.2.
_CELL_GAP = 1.0


def page_lines(page: pdfium.PdfPage) -> list[Line]:
    text = _Text(page)
    if _CJK.search(text.units) or not text.units:
        _widen(page)
        text = _Text(page)
    lines = list(text.lines())
    return _from_the_right(lines) if 2 * text.vertical_lines > len(lines) else lines


def _from_the_right(lines: list[Line]) -> list[Line]:
    """Vertical lines in reading order, tier by tier. pdfium sorts those that start level from the left."""
    tiers: list[list[Line]] = []
    end = -math.inf
    for line in sorted(lines, key=lambda line: line.left):
        if line.left > end:
            tiers.append([])
        tiers[-1].append(line)
        end = max(end, line.right)
    return [line for tier in tiers for line in sorted(tier, key=lambda line: line.depth)]


def _widen(page: pdfium.PdfPage) -> None:
    """pdfium skips text without width, as CJK is when its font is neither embedded nor installed."""
    for piece in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        left, _, right, _ = piece.get_bounds()
        if right - left < 0.1:
            raw.FPDFTextObj_SetTextRenderMode(piece, raw.FPDF_TEXTRENDERMODE_STROKE)
            piece.transform(pdfium.PdfMatrix())


class _Text:
    """Coordinates follow the writing, so that rotated and vertical text reads like any other."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page = page.get_textpage()
        self.handle = self.page.raw
        # With one character here for each of pdfium's UTF-16 units, offsets agree.
        self.units: str = re.sub(
            "[\U00010000-\U0010ffff]", "\\g<0>\0", self.page.get_text_range(errors="replace")
        )
        self.aligned = len(self.units) == self.page.count_chars()
        self.box, self.matrix, self.font = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        self.x, self.y = ctypes.c_double(), ctypes.c_double()
        self.cos, self.sin = 1.0, 0.0
        self.vertical_lines = 0

    def lines(self) -> Iterator[Line]:
        words: list[tuple[int, int]] = []
        for found in _LINE.finditer(self.units):
            following = [word.span() for word in _WORD.finditer(self.units, *found.span())]
            if words and not self._carries_on(words[-1], found.start()):
                yield self._line(words)
                words = []
            if not words:
                self._face(following[0][0], following[-1][1] - 1)
            words += following
        if words:
            yield self._line(words)

    def _carries_on(self, word: tuple[int, int], following: int) -> bool:
        """pdfium starts a new line after many a superscript."""
        size = max(self._size(word[0]), self._size(following))
        return (
            abs(self._depth(following) - self._depth(word[1] - 1)) < 0.7 * size
            and self._extent(following)[0] > self._extent(word[1] - 1)[1] - size
        )

    def _line(self, words: list[tuple[int, int]]) -> Line:
        # The ends of a line may be a bullet, a footnote's mark or a drop cap.
        longest = max(words, key=lambda word: word[1] - word[0])
        samples = (words[0][0], longest[0], words[-1][0])
        size, fonts = self._size(samples[1]), [self._font(offset) for offset in samples]
        depth = self._depth(samples[1])
        cells: list[Cell] = []
        text, left, right, last = "", 0.0, -math.inf, 0
        for start, end in words:
            word, edge = self.units[start:end], self._extent(start)[0]
            if text and edge - right > _CELL_GAP * size:
                cells.append(Cell(text.rstrip(), min(left, right), max(left, right)))
                text = ""
            if not text:
                left = edge
                if (mark := _FOOTNOTE.match(word)) and self._size(start) < 0.85 * size:
                    text, word = f"{mark[0]} ", word[mark.end() :]
                    start += mark.end()
            elif self.units[last] not in "\r\n" or edge - right > 0.15 * size:
                text += " "
            if digits := _DIGITS_AT_END.search(word[-16:]):
                at = end - len(word[-16:])
                raised = [
                    offset - start
                    for offset in range(at + digits.start(), at + digits.end())
                    if self._size(offset) < 0.85 * size and self._depth(offset) < depth - 0.2 * size
                ]
                if raised:
                    word = _superscript(text[-4:], word, raised[0], raised[-1] + 1)
            text, right, last = text + word, self._extent(end - 1)[1], end
        cells.append(Cell(text.rstrip(), min(left, right), max(left, right)))
        bold, fixed = (all(map(style.search, fonts)) for style in (_BOLD, _FIXED))
        return Line(tuple(cells), depth, round(size, 1), bold, fixed)

    def _face(self, first: int, last: int) -> None:
        """Turn to the direction of the line between these characters."""
        raw.FPDFText_GetMatrix(self.handle, self._index(first), self.matrix)
        angle = math.atan2(self.matrix.b, self.matrix.a)
        if _CJK.search(self.units, first, last):
            (x, y), (last_x, last_y) = self._origin(first), self._origin(last)
            if y - last_y > 2 * abs(x - last_x):
                angle = -math.pi / 2
                self.vertical_lines += 1
        self.cos, self.sin = math.cos(angle), math.sin(angle)

    def _index(self, offset: int) -> int:
        return offset if self.aligned else int(raw.FPDFText_GetCharIndexFromTextIndex(self.handle, offset))

    def _origin(self, offset: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self.handle, self._index(offset), self.x, self.y)
        return self.x.value, self.y.value

    def _depth(self, offset: int) -> float:
        x, y = self._origin(offset)
        return x * self.sin - y * self.cos

    def _extent(self, offset: int) -> tuple[float, float]:
        box = self.box
        raw.FPDFText_GetLooseCharBox(self.handle, self._index(offset), box)
        one, other = box.left * self.cos + box.bottom * self.sin, box.right * self.cos + box.top * self.sin
        return (one, other) if one < other else (other, one)

    def _size(self, offset: int) -> float:
        at = self._index(offset)
        raw.FPDFText_GetMatrix(self.handle, at, self.matrix)
        size: float = abs(raw.FPDFText_GetFontSize(self.handle, at)) * math.hypot(
            self.matrix.c, self.matrix.d
        )
        return max(size, 0.1)

    def _font(self, offset: int) -> bytes:
        self.font.value = b""
        raw.FPDFText_GetFontInfo(self.handle, self._index(offset), self.font, len(self.font), None)
        return self.font.value


def _superscript(before: str, word: str, start: int, end: int) -> str:
    """Raised digits after a word or a stop mark a footnote. After a number or a unit they are a power."""
    base = before + word[:start]
    if not base.strip():
        return word
    is_mark = re.search(r"(?:[^\W\d]{4}|\D[.,;:”\"]|\d\.|%) ?$", base)
    return word[:start] + ("" if is_mark else f"^{word[start:end]}") + word[end:]
