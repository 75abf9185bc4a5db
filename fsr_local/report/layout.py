"""From claims to report.md. Citation numbers and the reference list are made here, never by the model."""

from collections.abc import Sequence
from itertools import groupby

from fsr_local.report.claims import Claim
from fsr_local.report.labels import labels_for
from fsr_local.text.markdown import escape
from fsr_local.workspace.sources import Archive, title_of

TAKEAWAYS, TABLE = "(takeaways)", "(table)"


def lay_out(
    title: str, claims: Sequence[Claim], unanswered: Sequence[str], archive: Archive, language: str
) -> str:
    """The report. The claims come in reading order."""
    labels = labels_for(language)
    citations = _Citations(archive)
    parts = [f"# {escape(title[:1].upper() + title[1:])}"]
    for section, group in groupby(claims, lambda claim: claim.section):
        if section == TAKEAWAYS:
            answer, *points = map(citations.mark, group)
            parts += [f"## {labels.takeaways}", answer, "\n".join(f"- {point}" for point in points)]
        elif section == TABLE:
            parts += [f"## {labels.comparison}", _table(list(group), citations)]
        else:
            paragraphs = groupby(group, lambda claim: claim.paragraph)
            parts += [f"## {escape(section)}", *(" ".join(map(citations.mark, run)) for _, run in paragraphs)]
    if unanswered:
        questions = "\n".join(f"- {escape(question)}" for question in unanswered)
        parts += [f"## {labels.open_questions}", labels.not_found, questions]
    parts += [f"## {labels.references}", *citations.references(labels.archive)]
    return "\n\n".join(filter(None, parts)) + "\n"


class _Citations:
    """A number for each page of each source, in the order of first use."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._numbers: dict[tuple[str, str], int] = {}

    def mark(self, claim: Claim) -> str:
        # A sentence that sums up several pieces of evidence cites each once, not its reprints too.
        spans = [
            span for item in claim.evidence for span in item.spans[: None if len(claim.evidence) == 1 else 1]
        ]
        places = [(self._archive.copy_of(span.source).path, span.place.page) for span in spans]
        numbers = {self._numbers.setdefault(place, len(self._numbers) + 1) for place in places}
        return f"{escape(claim.text)} " + "".join(f"[{number}]" for number in sorted(numbers))

    def references(self, archive_label: str) -> list[str]:
        lines = []
        for (path, page), number in self._numbers.items():
            source = self._archive.copies[path].source
            named = ", ".join(filter(None, [source.author, title_of(source), source.date, page])).rstrip(".")
            lines.append(f"[{number}] {escape(named)}. {_code(str(source.path))} ([{archive_label}]({path}))")
        return lines


def _table(cells: list[Claim], citations: _Citations) -> str:
    columns = list(dict.fromkeys(cell.column for cell in sorted(cells, key=lambda cell: cell.paragraph)))
    rows = [["", *map(escape, columns)], ["---"] * (len(columns) + 1)]
    for name in dict.fromkeys(cell.row for cell in cells):
        filled = {cell.column: cell for cell in cells if cell.row == name}
        rows.append([escape(name), *(citations.mark(filled[c]) if c in filled else "–" for c in columns)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _code(text: str) -> str:
    """A path that can be copied as it stands, unless it holds what would end a code span."""
    return f"`{text}`" if text.isprintable() and "`" not in text else escape(text)
