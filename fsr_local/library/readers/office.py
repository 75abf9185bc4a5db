"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB, from anydoc's model of the document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

import anydoc

from fsr_local.library.readers import packages
from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.readers.tables import sheet
from fsr_local.library.readers.writing import fenced, first_heading, heading, item, joined, paragraph, table
from fsr_local.text.blocks import page_mark
from fsr_local.text.sentences import one_line

# anydoc refuses a part of two million XML nodes, which the densest sheets reach at 15 MB.
LARGE_WORKBOOK_BYTES = 12 << 20


def read(data: bytes, suffix: str) -> Document:
    kind = anydoc.format_from_bytes(data) or anydoc.format_from_extension(suffix)
    if kind in (None, "pdf", "csv"):
        raise UnreadableError("an archive, or a format that fsr does not read; unpack it or export it as PDF")
    package = packages.inspect(data)
    if kind in ("xlsx", "ods") and package.unpacked_bytes > LARGE_WORKBOOK_BYTES:
        from fsr_local.library.readers import workbooks

        return replace(package.metadata, text=joined(workbooks.sheets(data)))
    try:
        source = anydoc.to_document(packages.prepared(data) if data.startswith(b"PK") else data, kind)
    except anydoc.EncryptedError as error:
        raise UnreadableError("locked with a password or DRM; save an unlocked copy") from error
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(
            f"too large when unpacked ({error.limit}); split it, or export it as PDF"
        ) from error
    except anydoc.ConvertError as error:
        raise UnreadableError(packages.DAMAGED) from error
    if kind in ("xlsx", "ods"):
        return replace(package.metadata, text=joined(_sheets(source.blocks, package.first_sheet)))
    text = joined(_Writer(source.notes).blocks(source.blocks))
    if not re.search(r"^(?!<!-- ).", text, re.M):
        raise UnreadableError("holds no text; if it holds pictures of text, export it as PDF for OCR")
    return replace(package.metadata, text=text, title=package.metadata.title or first_heading(text))


def _sheets(blocks: list[anydoc.Block], first_sheet: str) -> Iterator[str]:
    # anydoc heads each sheet with its name, unless there is only one.
    if blocks and blocks[0].kind != "heading" and first_sheet:
        yield page_mark(f"sheet {first_sheet}")
    writer = _Writer([])
    for block in blocks:
        if block.kind == "heading":
            yield page_mark(f"sheet {one_line(writer.words(block.content))}")
        elif block.table:
            yield sheet(writer.cells(block.table))
        else:
            yield from writer.blocks([block])


class _Writer:
    def __init__(self, notes: list[anydoc.Note]) -> None:
        self.notes = {note.id: note for note in notes}
        self.cited: list[anydoc.Note] = []
        self.slides = count(1)

    def blocks(self, blocks: Iterable[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            yield from self._block(block)
            # A footnote follows its paragraph, so it stands under the heading that it belongs to.
            while self.cited:
                yield paragraph(self._flat(self.cited.pop(0).blocks))

    def _block(self, block: anydoc.Block) -> Iterator[str]:
        if block.kind == "heading":
            yield heading(block.level or 1, self.words(block.content))
        elif block.kind == "paragraph":
            words = self.words(block.content)
            yield (
                page_mark(f"slide {next(self.slides)}") if words == packages.SLIDE_MARK else paragraph(words)
            )
        elif block.list:
            for number, entry in enumerate(block.list.items, block.list.start):
                inner = entry.blocks
                if inner and inner[0].kind == "paragraph":
                    words = self.words(inner.pop(0).content)
                    yield item(words, number if block.list.marker == "decimal" else None)
                yield from self.blocks(inner)
        elif (grid := block.table) and (grid.kind == "layout" or all(len(row) < 2 for row in grid.grid)):
            yield from self.blocks(
                b for row in grid.grid for slot in row if slot.cell for b in slot.cell.blocks
            )
        elif grid:
            rows = self.cells(grid)
            names = [
                " ".join(dict.fromkeys(column)) for column in zip(*rows[: grid.header_rows], strict=False)
            ]
            yield table(names, rows[grid.header_rows :]) if names else sheet(rows)
        elif block.blocks:
            yield from self.blocks(block.blocks)
        elif block.text:
            yield fenced(block.text)

    def cells(self, grid: anydoc.Table) -> list[list[str]]:
        """A merged cell's text is repeated in each row that it spans, and over each column that it names."""
        rows: list[list[str]] = []
        header_rows = grid.header_rows
        for at, slots in enumerate(grid.grid):
            rows.append(row := [])
            for column, slot in enumerate(slots):
                if cell := slot.cell:
                    row.append(self._flat(cell.blocks))
                else:
                    repeated = at < header_rows or slot.origin_col == column
                    row.append(rows[slot.origin_row or 0][slot.origin_col or 0] if repeated else "")
        return rows

    def _flat(self, blocks: list[anydoc.Block]) -> str:
        parts = []
        for block in blocks:
            if (content := block.content) is not None:
                parts.append(self.words(content))
            elif block.list:
                parts.append("; ".join(self._flat(entry.blocks) for entry in block.list.items))
            elif block.table:
                parts.append("; ".join(", ".join(filter(None, row)) for row in self.cells(block.table)))
            else:
                parts.append(block.text or self._flat(block.blocks or []))
        return " ".join(parts).strip()

    def words(self, inlines: list[anydoc.Inline] | None) -> str:
        parts = []
        for inline in inlines or ():
            match inline.kind:
                case "text" | "math":
                    parts.append(inline.text or "")
                case "link":
                    parts.append(self.words(inline.content))
                case "line_break":
                    parts.append(" ")
                case "checkbox":
                    parts.append("☑ " if inline.checked else "☐ ")
                case "note_ref" if inline.note_id in self.notes:
                    self.cited.append(self.notes.pop(inline.note_id))
        return "".join(parts)
