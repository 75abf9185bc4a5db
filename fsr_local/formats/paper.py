"""report.md as plain data, each sentence with the words that it rests on. Every format is made from this."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from fsr_local.library.records import is_address
from fsr_local.report.labels import labels_for
from fsr_local.report.layout import described
from fsr_local.report.lines import Line
from fsr_local.report.verify import Judged, Verifier
from fsr_local.text.markdown import escape, plain
from fsr_local.text.sentences import one_line
from fsr_local.workspace.evidence import Span
from fsr_local.workspace.sources import title_of

_AROUND = 260
_STRUCTURE = re.compile(r"^(?:#{1,6} |<!-- |```)", re.M)
# XML, and so a Word file, cannot hold these.
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Excerpt:
    """The `words` of a reference that a sentence rests on, and what stands around them."""

    reference: int
    words: str
    before: str = ""
    after: str = ""
    heading: str = ""


@dataclass(frozen=True)
class Sentence:
    """`kind` is a claim's, or "text" for what claims nothing. `problem` is empty if the claim holds."""

    text: str
    kind: str = "text"
    marks: list[int] = field(default_factory=list)
    problem: str = ""
    evidence: list[Excerpt] = field(default_factory=list)


@dataclass
class Block:
    """A "paragraph" is one row of one cell, a "list" has a row for each item, a "table" its head first."""

    kind: str
    rows: list[list[list[Sentence]]]


@dataclass
class Part:
    """`role` is "takeaways", "open" or "body". `rounds` counts its evidence by the round that found it."""

    heading: str
    role: str
    blocks: list[Block] = field(default_factory=list)
    rounds: dict[int, int] = field(default_factory=dict)

    @property
    def claims(self) -> list[Sentence]:
        cells = (cell for block in self.blocks for row in block.rows for cell in row)
        return [sentence for cell in cells for sentence in cell if sentence.kind != "text"]


@dataclass(frozen=True)
class Reference:
    """`label` is the whole description. `location` is a page's address, or a file's path or name."""

    number: int
    label: str
    title: str = ""
    author: str = ""
    date: str = ""
    page: str = ""
    kind: str = ""
    fetched: str = ""
    origin: str = ""
    location: str = ""

    @property
    def url(self) -> str:
        return self.location if re.match("https?://", self.location) else ""


@dataclass(frozen=True)
class Paper:
    title: str
    language: str
    parts: list[Part]
    references: list[Reference]

    @property
    def open_questions(self) -> list[str]:
        lists = (
            block
            for part in self.parts
            if part.role == "open"
            for block in part.blocks
            if block.kind == "list"
        )
        return [sentence.text for block in lists for (cell,) in block.rows for sentence in cell]


def paper_of(verifier: Verifier, language: str, rounds: Mapping[str, int], *, shared: bool) -> Paper:
    """`rounds` gives the round of each piece of evidence, by its text.

    A `shared` paper has no path of this machine, and of a private source only the cited words.
    """
    labels, reader = labels_for(language), _Reader(verifier, shared)
    roles = {labels.takeaways: "takeaways", labels.open_questions: "open"}
    title, parts = "", [Part("", "body")]
    for line in verifier.lines:
        text = _text(line.cells[0]) if line.kind in ("title", "heading") else ""
        if line.kind == "title":
            title = text
        elif line.kind == "heading":
            parts.append(Part(text, roles.get(text, "body")))
        elif line.kind != "reference":
            judged = [verifier.judge(cell) for cell in line.claiming]
            labelled = [[Sentence(_text(cell))] for cell in line.cells[: len(line.cells) - len(judged)]]
            _add(parts[-1], line, labelled + [[*map(reader.sentence, cell)] for cell in judged])
            facts = (each for cell in judged for each in cell if each.kind != "conclusion")
            found = Counter(rounds.get(item.text, 1) for each in facts for item in each.evidence)
            parts[-1].rounds = dict(sorted((found + Counter(parts[-1].rounds)).items()))
    return Paper(title, language, [part for part in parts if part.blocks], list(reader.references.values()))


def _add(part: Part, line: Line, row: list[list[Sentence]]) -> None:
    kind = {"item": "list", "question": "list", "head": "table", "row": "table"}.get(line.kind, "paragraph")
    if kind == "paragraph" or line.kind == "head" or not part.blocks or part.blocks[-1].kind != kind:
        part.blocks.append(Block(kind, []))
    rows = part.blocks[-1].rows
    rows.append(row)
    if len(row) != len(rows[0]):
        width = max(map(len, rows))
        for each in rows:
            each += [[] for _ in range(width - len(each))]


class _Reader:
    def __init__(self, verifier: Verifier, shared: bool) -> None:
        self._archive, self._shared = verifier.archive, shared
        self._pages: dict[str, set[str]] = {}
        for span in (span for claim in verifier.claims for item in claim.evidence for span in item.spans):
            self._pages.setdefault(span.source.hash, set()).add(span.place.page)
        lines = [line for line in verifier.lines if line.kind == "reference"]
        self._paths = {line.mark: line.path for line in lines}
        self.references = {line.mark: self._reference(line) for line in lines}

    def sentence(self, judged: Judged) -> Sentence:
        excerpts = [self._excerpt(span, judged.marks) for item in judged.evidence for span in item.spans]
        return Sentence(
            _text(judged.text), judged.kind, judged.marks, judged.problem, [*filter(None, excerpts)]
        )

    def _reference(self, line: Line) -> Reference:
        if not (copy := self._archive.copies.get(line.path)):
            return Reference(line.mark, _text(re.sub(r" `[^`]*` \(.*", "", line.cells[0])))
        source = copy.source
        pages = (
            p
            for p in self._pages.get(source.hash, ())
            if line.cells[0].startswith(f"{escape(described(source, p))}. ")
        )
        page = max(pages, key=len, default="")
        hidden = self._shared and not is_address(source.location)
        # A Windows path splits at either kind of slash.
        location = PureWindowsPath(source.location).name if hidden else source.location
        about = (described(source, page), title_of(source), source.author, source.date, page, source.kind)
        return Reference(line.mark, *map(_clean, (*about, source.fetched, copy.origin, location)))

    def _excerpt(self, span: Span, marks: list[int]) -> Excerpt | None:
        copy, place, text = self._archive.copy_of(span.source), span.place, span.source.text
        cited = [mark for mark in marks if self._paths.get(mark) == copy.path]
        if not cited:
            return None
        number = next((mark for mark in cited if self.references[mark].page == place.page), cited[0])
        words = _clean(text[place.start : place.end])
        if self._shared and copy.origin == "private":
            return Excerpt(number, words)
        before, after = (
            text[max(0, place.start - _AROUND) : place.start],
            text[place.end : place.end + _AROUND],
        )
        if breaks := [*_STRUCTURE.finditer(before)]:
            before = before[breaks[-1].start() :].partition("\n")[2]
        elif place.start > _AROUND:
            before = "…" + re.sub(r"^\S{0,30}\s", "", before)
        if found := _STRUCTURE.search(after):
            after = after[: found.start()]
        elif place.end + _AROUND < len(text):
            after = re.sub(r"\s\S{0,30}$", "", after) + "…"
        return Excerpt(number, words, _clean(before), _clean(after), _clean(" › ".join(place.headings[-2:])))


def _text(markdown: str) -> str:
    return _clean(plain(markdown))


def _clean(text: str) -> str:
    return one_line(_CONTROL.sub(" ", text))
