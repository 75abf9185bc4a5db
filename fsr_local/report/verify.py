"""Checks report.md as it stands, after whatever a person did to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fsr_local.report.check import Checker
from fsr_local.report.claims import Claim, Kind, judge
from fsr_local.report.layout import MARK
from fsr_local.report.lines import lines_of
from fsr_local.text.markdown import escape, plain, unescape
from fsr_local.text.sentences import one_line, sentences
from fsr_local.text.terms import terms
from fsr_local.workspace.evidence import Evidence, evidence_in
from fsr_local.workspace.sources import Archive, Copy

_MARKS = re.compile(rf"\s*((?:{MARK}\s*){{1,50}})")
_TRIED = 3


@dataclass(frozen=True)
class Finding:
    """What the check made of one sentence of report.md. `problem` is empty if it holds."""

    line: int
    sentence: str
    problem: str


@dataclass(frozen=True)
class Judged:
    """A sentence, in Markdown, with the numbers that it cites and the evidence that bears it out."""

    text: str
    marks: list[int]
    problem: str
    evidence: tuple[Evidence, ...] = ()
    kind: Kind = "finding"


class Verifier:
    """Without `again`, a sentence that passed when it was written is not put through the check once more."""

    def __init__(
        self, report: str, claims: list[Claim], archive: Archive, checker: Checker, *, again: bool
    ) -> None:
        self.archive, self.claims, self.lines = archive, claims, lines_of(report)
        self._checker, self._language, self._again = checker, checker.language, again
        self._references = {line.mark: line.path for line in self.lines if line.kind == "reference"}
        self._recorded: dict[str, list[Claim]] = {}
        for claim in self.claims:
            self._recorded.setdefault(escape(claim.text), []).append(claim)
        self._statements: dict[str, list[tuple[set[str], Evidence]]] = {}

    def verify(self) -> list[Finding]:
        return [
            Finding(line.number, unescape(judged.text), judged.problem)
            for line in self.lines
            for prose in line.claiming
            for judged in self.judge(prose)
        ]

    def judge(self, prose: str) -> list[Judged]:
        return [self._judged(text, list(map(int, marks))) for text, marks in self._sentences(prose)]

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
        inside = re.sub(rf"([.!?。！？][\"”)]*)\s*((?:{MARK}\s*){{1,50}})", r" \2\1 ", prose)
        for sentence in sentences(inside, self._language):
            if re.search(
                r"\w", text := one_line(re.sub(rf"\s*(?:{MARK}\s*){{1,50}}(?=\W)|{MARK}", "", sentence))
            ):
                yield text, re.findall(r"\d+", "".join(re.findall(MARK, sentence)))

    def _judged(self, text: str, marks: list[int]) -> Judged:
        cited: dict[str, Copy] = {}
        for mark in marks:
            if not (path := self._references.get(mark)):
                return Judged(text, marks, f"[{mark}] is not among the references")
            if path not in self.archive.copies:
                return Judged(text, marks, f"{path} is missing or was changed")
            cited[path] = self.archive.copies[path]
        if not cited:
            return Judged(text, marks, "it cites no source")
        problem = ""
        for evidence, kind, recorded in self._grounds(text, list(cited.values())):
            if recorded and not self._again:
                return Judged(text, marks, "", evidence, kind)
            verdict = judge(self._checker, plain(text), evidence, conclusion=kind == "conclusion")
            if verdict.ok:
                return Judged(text, marks, "", evidence, kind)
            problem = problem or verdict.reason
        return Judged(text, marks, problem or "the cited source says nothing like it")

    def _grounds(self, text: str, cited: list[Copy]) -> Iterator[tuple[tuple[Evidence, ...], Kind, bool]]:
        """What the sentence might rest on: the evidence on record, then the likeliest in what it cites."""
        said = set(terms(text, self._language))
        hashes = {copy.source.hash for copy in cited}

        def likeness(claim: Claim) -> float:
            old = set(terms(claim.text, self._language))
            return len(said & old) / (len(said | old) or 1)

        recorded = text in self._recorded
        for claim in self._recorded.get(text) or sorted(self.claims, key=likeness)[-1:]:
            evidence = tuple(e for e in claim.evidence if hashes & {span.source.hash for span in e.spans})
            known = {span.source.hash for item in evidence for span in item.spans}
            if known >= hashes and (recorded or likeness(claim) >= 0.5):
                kind = claim.kind if recorded or claim.kind == "conclusion" else "finding"
                yield evidence, kind, recorded and len(evidence) == len(claim.evidence)
        closest = [self._closest(copy, said) for copy in cited]
        if all(closest):
            yield from ((together, "finding", False) for together in zip(*closest, strict=False))
            yield tuple(item for best in closest for item in best[:2]), "finding", False

    def _closest(self, copy: Copy, said: set[str]) -> list[Evidence]:
        source = copy.source
        if copy.path not in self._statements:
            every = evidence_in(source, 0, len(source.text))
            self._statements[copy.path] = [(set(terms(item.text, source.language)), item) for item in every]
        ranked = sorted(self._statements[copy.path], key=lambda pair: (-len(said & pair[0]), len(pair[0])))
        return [item for its_terms, item in ranked[:_TRIED] if len(said & its_terms) >= min(2, len(said))]
