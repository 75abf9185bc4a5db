"""The report as a Word file."""

import io
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from fsr_local.formats.paper import Block, Paper, Sentence
from fsr_local.formats.words import words_for
from fsr_local.report.labels import labels_for

_INK, _ACCENT = "1F2325", "0B6A70"
_COLOURS = {
    "quotation": "6B4A1C",
    "conclusion": _ACCENT,
    "citation": _ACCENT,
    "place": "5F6668",
    "unproven": "B3261E",
}


def word(paper: Paper) -> bytes:
    document = docx.Document()
    _set_up(document, paper)
    document.add_heading(paper.title, 0)
    for part in paper.parts:
        if part.heading:
            document.add_heading(part.heading, 1)
        for block in part.blocks:
            _block(document, block, words_for(paper.language).unproven)
    document.add_heading(labels_for(paper.language).references, 1)
    for reference in paper.references:
        entry = document.add_paragraph(f"[{reference.number}]\t{reference.label}\n", "Bibliography")
        entry.add_run(reference.location, "fsr place")
    document.save(file := io.BytesIO())
    return file.getvalue()


def _set_up(document: Any, paper: Paper) -> None:
    about, styles = document.core_properties, document.styles
    about.title, about.author, about.comments, about.language = paper.title[:255], "", "", paper.language
    about.created = about.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height, page.left_margin, page.right_margin = (
        Cm(21),
        Cm(29.7),
        Cm(2.5),
        Cm(2.5),
    )
    normal = styles["Normal"]
    normal.font.name, normal.font.size, normal.paragraph_format.space_after = "Cambria", Pt(11), Pt(8)
    # Word picks fonts, line breaks and the spelling check by this.
    eastern = {"zh": "zh-CN", "ja": "ja-JP", "ko": "ko-KR"}.get(paper.language, "zh-CN")
    normal.element.rPr.append(OxmlElement("w:lang", {qn("w:val"): paper.language, qn("w:eastAsia"): eastern}))
    for name, size, colour in (("Title", 19, _INK), ("Heading 1", 14, _ACCENT)):
        styles[name].font.size, styles[name].font.color.rgb = Pt(size), RGBColor.from_string(colour)
    styles["Heading 1"].paragraph_format.space_after = Pt(6)
    for name, colour in _COLOURS.items():
        font = styles.add_style(f"fsr {name}", WD_STYLE_TYPE.CHARACTER).font
        font.color.rgb, font.italic = RGBColor.from_string(colour), name == "conclusion"
        font.size = Pt(9) if name in ("citation", "unproven") else None
    small = styles.add_style("Table text", WD_STYLE_TYPE.PARAGRAPH)
    small.base_style, small.font.size = normal, Pt(9.5)
    small.paragraph_format.space_before = small.paragraph_format.space_after = Pt(3)
    listed = styles.add_style("Bibliography", WD_STYLE_TYPE.PARAGRAPH)
    listed.base_style, listed.font.size, listed.paragraph_format.space_after = normal, Pt(9.5), Pt(4)
    listed.paragraph_format.left_indent, listed.paragraph_format.first_line_indent = Cm(1), Cm(-1)


def _block(document: Any, block: Block, unproven: str) -> None:
    if block.kind != "table":
        for (cell,) in block.rows:
            _write(
                document.add_paragraph(style="List Bullet" if block.kind == "list" else None), cell, unproven
            )
        return
    table = document.add_table(len(block.rows), len(block.rows[0]), "Light Shading")
    table._tbl.tblPr.find(qn("w:tblLook")).attrib.update({qn("w:noHBand"): "1", qn("w:val"): "06A0"})
    others = max(1, len(table.columns) - 1)
    for number, column in enumerate(table.columns):
        column.width = Cm(13.2 / others if number else 2.8)
        for place in column.cells:
            place.width, place.paragraphs[0].style = column.width, "Table text"
    for row, cells in zip(table.rows, block.rows, strict=True):
        for place, cell in zip(row.cells, cells, strict=True):
            _write(place.paragraphs[0], cell, unproven)


def _write(paragraph: Any, cell: list[Sentence], unproven: str) -> None:
    for number, sentence in enumerate(cell):
        paragraph.add_run(
            " " * bool(number) + sentence.text, f"fsr {sentence.kind}" if sentence.kind in _COLOURS else None
        )
        if sentence.problem:
            paragraph.add_run(f" ({unproven})", "fsr unproven")
        if sentence.marks:
            paragraph.add_run(
                "\N{NO-BREAK SPACE}" + "".join(f"[{mark}]" for mark in sentence.marks), "fsr citation"
            )
