"""From claims to report.md. Citation numbers and the reference list are made here, never by the model."""

import re
from collections.abc import Sequence
from itertools import groupby

from fsr_local.library import Source
from fsr_local.report.claims import Claim
from fsr_local.report.labels import labels_for
from fsr_local.text.markdown import escape
from fsr_local.workspace.evidence import Span
from fsr_local.workspace.sources import Archive, title_of

TAKEAWAYS, TABLE = "(takeaways)", "(table)"

Parts = dict[str, str]
"""The Markdown of a report under each heading, in order. The title's is under ""."""

REFERENCE = re.compile(r"^\[(\d{1,6})\] (.*)", re.M)
MARK = r"(?<!\\)\[\d{1,6}(?:, ?\d{1,6}){0,50}\]"


def parts_of(report: str) -> Parts:
    """A heading that stands twice has both its texts."""
    title, *rest = re.split(r"^## +(\S.*)", report, flags=re.M)
    parts = {"": title.strip()}
    for heading, text in zip(map(str.strip, rest[::2]), rest[1::2], strict=True):
        parts[heading] = f"{parts.get(heading, '')}\n\n{text.strip()}".strip()
    return parts


def joined(parts: Parts) -> str:
    return (
        "\n\n".join(f"## {heading}\n\n{text}" if heading else text for heading, text in parts.items()) + "\n"
    )


def heading_of(section: str, language: str) -> str:
    labels = labels_for(language)
    return {TAKEAWAYS: labels.takeaways, TABLE: labels.comparison}.get(section) or escape(section)


def lay_out(
    title: str, claims: Sequence[Claim], unanswered: Sequence[str], citations: "Citations", language: str
) -> Parts:
    """The report but for its references. The claims come in reading order."""
    labels = labels_for(language)
    parts = {"": f"# {escape(title[:1].upper() + title[1:])}"}
    for section, group in groupby(claims, lambda claim: claim.section):
        if section == TAKEAWAYS:
            answer, *points = map(citations.mark, group)
            paragraphs = [answer, "\n".join(f"- {point}" for point in points)]
        elif section == TABLE:
            paragraphs = [_table(list(group), citations)]
        else:
            runs = groupby(group, lambda claim: claim.paragraph)
            paragraphs = [" ".join(map(citations.mark, run)) for _, run in runs]
        heading = heading_of(section, language)
        parts[heading] = "\n\n".join(filter(None, [parts.get(heading), *paragraphs]))
    if unanswered:
        questions = "\n".join(f"- {escape(question)}" for question in unanswered)
        parts[labels.open_questions] = f"{labels.not_found}\n\n{questions}"
    return parts


class Citations:
    """A number for each page of each source, in the order of first use. Those of `listed` keep theirs."""

    def __init__(self, archive: Archive, language: str, listed: str = "") -> None:
        self._archive, self._labels = archive, labels_for(language)
        self._lines = {int(number): line for number, line in REFERENCE.findall(listed)}
        self._numbers = {line: number for number, line in self._lines.items()}

    def mark(self, claim: Claim) -> str:
        # A sentence that sums up several pieces of evidence cites each once, not its reprints too.
        spans = [
            span for item in claim.evidence for span in item.spans[: None if len(claim.evidence) == 1 else 1]
        ]
        return f"{escape(claim.text)} " + "".join(f"[{n}]" for n in sorted(set(map(self._number, spans))))

    def references(self, text: str) -> str:
        """The list of what the text cites."""
        cited = set(map(int, re.findall(r"\d+", "".join(re.findall(MARK, text)))))
        return "\n\n".join(
            f"[{number}] {line}" for number, line in sorted(self._lines.items()) if number in cited
        )

    def _number(self, span: Span) -> int:
        copy = self._archive.copy_of(span.source)
        archived = f"[{self._labels.archive}]({copy.path})"
        line = (
            f"{escape(described(copy.source, span.place.page))}. {_code(copy.source.location)} ({archived})"
        )
        if line not in self._numbers:
            self._numbers[line] = number = max(self._lines, default=0) + 1
            self._lines[number] = line
        return self._numbers[line]


def described(source: Source, page: str) -> str:
    """Author, title, date and page, and for a web page its kind and the day on which it was fetched."""
    named = ", ".join(filter(None, [source.author, title_of(source), source.date, page])).rstrip(".")
    return f"{named} ({source.kind}, fetched {source.fetched})" if source.kind else named


def _table(cells: list[Claim], citations: Citations) -> str:
    columns = list(dict.fromkeys(cell.column for cell in sorted(cells, key=lambda cell: cell.paragraph)))
    rows = [["", *map(escape, columns)], ["---"] * (len(columns) + 1)]
    for name in dict.fromkeys(cell.row for cell in cells):
        filled = {cell.column: cell for cell in cells if cell.row == name}
        rows.append([escape(name), *(citations.mark(filled[c]) if c in filled else "–" for c in columns)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _code(text: str) -> str:
    """A path that can be copied as it stands, unless it holds what would end a code span."""
    return f"`{text}`" if text.isprintable() and "`" not in text else escape(text)
