"""Checks report.md as it stands, after whatever a person did to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fsr_local.report.check import Checker
from fsr_local.report.claims import Claim, judge
from fsr_local.report.labels import LABELS
from fsr_local.text.markdown import escape, unescape
from fsr_local.text.sentences import one_line, sentences
from fsr_local.text.terms import terms
from fsr_local.workspace.evidence import Evidence, evidence_in
from fsr_local.workspace.files import SOURCES
from fsr_local.workspace.sources import Archive, Copy

_MARK = r"(?<!\\)\[\d{1,6}(?:, ?\d{1,6})*\]"
_MARKS = re.compile(rf"\s*((?:{_MARK}\s*)+)")
_REFERENCE = re.compile(rf"^\[(\d{{1,6}})\] .*(?<!\\)\]\(({SOURCES}/[^)\s]+)\)\)\s*$")
_TABLE_RULE = re.compile(r"[-:| ]+")
_OPEN = {labels.open_questions for labels in LABELS.values()}
_NOT_FOUND = {labels.not_found for labels in LABELS.values()}
_TRIED = 3


@dataclass(frozen=True)
class Finding:
    """What the check made of one sentence. `problem` is empty if it holds."""

    line: int
    sentence: str
    problem: str


class Verifier:
    def __init__(self, archive: Archive, claims: list[Claim], checker: Checker, language: str) -> None:
        self._archive, self._checker, self._language = archive, checker, language
        self._claims = claims
        self._recorded: dict[str, list[Claim]] = {}
        for claim in claims:
            self._recorded.setdefault(escape(claim.text), []).append(claim)
        self._statements: dict[str, list[tuple[set[str], Evidence]]] = {}

    def verify(self, report: str) -> list[Finding]:
        lines = report.split("\n")
        references = {found[1]: found[2] for line in lines if (found := _REFERENCE.match(line))}
        findings = []
        for number, prose in _prose(lines):
            for text, marks in self._sentences(prose):
                findings.append(Finding(number, unescape(text), self._problem(text, marks, references)))
        return findings

    def _sentences(self, prose: str) -> Iterator[tuple[str, list[str]]]:
        """Each sentence with the numbers that it cites. A recorded claim stays whole, however it reads."""
        pieces = _MARKS.split(prose)
        unknown = ""
        for text, marks in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
            if text.strip() in self._recorded and marks:
                yield from self._split(unknown)
                unknown = ""
                yield text.strip(), re.findall(r"\d+", marks)
            else:
                unknown += f"{text} {marks}" if marks else text
        yield from self._split(unknown)

    def _split(self, prose: str) -> Iterator[tuple[str, list[str]]]:
        # Marks that follow a full stop belong to the sentence before it.
        inside = re.sub(rf"([.!?。！？][\"”)]*)\s*((?:{_MARK}\s*)+)", r" \2\1 ", prose)
        for sentence in sentences(inside, self._language):
            if re.search(r"\w", text := one_line(re.sub(rf"\s*(?:{_MARK}\s*)+(?=\W)|{_MARK}", "", sentence))):
                yield text, re.findall(r"\d+", "".join(re.findall(_MARK, sentence)))

    def _problem(self, text: str, marks: list[str], references: dict[str, str]) -> str:
        if not marks:
            return "it cites no source"
        cited: dict[str, Copy] = {}
        for mark in marks:
            if mark not in references:
                return f"[{mark}] is not among the references"
            if (path := references[mark]) not in self._archive.copies:
                return f"{path} is missing or was changed"
            cited[path] = self._archive.copies[path]
        plain = unescape(text)
        problem = ""
        for evidence, conclusion in self._grounds(text, list(cited.values())):
            verdict = judge(self._checker, plain, evidence, conclusion=conclusion)
            if verdict.ok:
                return ""
            problem = problem or verdict.reason
        return problem or "the cited source says nothing like it"

    def _grounds(self, text: str, cited: list[Copy]) -> Iterator[tuple[tuple[Evidence, ...], bool]]:
        """What the sentence might rest on: the evidence on record, then the likeliest in what it cites."""
        said = set(terms(text, self._language))
        hashes = {copy.source.hash for copy in cited}

        def likeness(claim: Claim) -> float:
            old = set(terms(claim.text, self._language))
            return len(said & old) / (len(said | old) or 1)

        recorded = self._recorded.get(text) or sorted(self._claims, key=likeness)[-1:]
        for claim in recorded:
            evidence = tuple(e for e in claim.evidence if hashes & {span.source.hash for span in e.spans})
            known = {span.source.hash for item in evidence for span in item.spans}
            if known >= hashes and (text in self._recorded or likeness(claim) >= 0.5):
                yield evidence, claim.kind == "conclusion"
        closest = [self._closest(copy, said) for copy in cited]
        if all(closest):
            yield from ((together, False) for together in zip(*closest, strict=False))
            yield tuple(item for best in closest for item in best[:2]), False

    def _closest(self, copy: Copy, said: set[str]) -> list[Evidence]:
        source = copy.source
        if copy.path not in self._statements:
            every = evidence_in(source, 0, len(source.text))
            self._statements[copy.path] = [(set(terms(item.text, source.language)), item) for item in every]
        ranked = sorted(self._statements[copy.path], key=lambda pair: (-len(said & pair[0]), len(pair[0])))
        return [item for its_terms, item in ranked[:_TRIED] if len(said & its_terms) >= min(2, len(said))]


def _prose(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each paragraph, list item and table cell that makes claims, with the number of its first line."""
    start, heading = 0, ""
    parts: list[str] = []
    for number, (line, following) in enumerate(zip([*lines, ""], [*lines[1:], "", ""], strict=True), 1):
        line = line.strip()
        item = re.match(r"(?:[-*+]|\d+\.) +", line)
        apart = not line or line[0] in "#|" or _REFERENCE.match(line) or line in _NOT_FOUND
        if parts and (apart or item):
            yield start, " ".join(parts)
            parts = []
        if line.startswith("#"):
            heading = line.lstrip("# ")
        elif line.startswith("|") and not any(_TABLE_RULE.fullmatch(row) for row in (line, following)):
            yield from ((number, cell) for cell in re.split(r"(?<!\\)\|", line)[2:])
        elif not apart and not (item and heading in _OPEN):
            start = start if parts else number
            parts.append(line[item.end() if item else 0 :])
