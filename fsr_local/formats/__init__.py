"""The report as a page, a PDF, a Word file, a bibliography or data."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from fsr_local.extras import require

if TYPE_CHECKING:
    from fsr_local.formats.paper import Paper

FORMATS = ("html", "pdf", "docx", "bib", "json")


def render(paper: "Paper", to: str) -> bytes:
    if to in ("pdf", "docx"):
        require("export")
    match to:
        case "html":
            from fsr_local.formats.page import page

            return page(paper).encode(errors="replace")
        case "pdf":
            from fsr_local.formats.pdf import pdf

            return pdf(paper)
        case "docx":
            from fsr_local.formats.word import word

            return word(paper)
        case "bib":
            from fsr_local.formats.bibtex import bibtex

            return bibtex(paper).encode(errors="replace")
    data = {"title": paper.title, "language": paper.language, "open_questions": paper.open_questions}
    claims = [{"section": part.heading} | asdict(claim) for part in paper.parts for claim in part.claims]
    whole = data | {"claims": claims, "references": [*map(asdict, paper.references)]}
    return json.dumps(whole, ensure_ascii=False, indent=2).encode(errors="replace") + b"\n"
