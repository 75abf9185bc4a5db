"""The Report Writer: an outline, then each section, then the takeaways."""

import math
from dataclasses import replace

from fsr_local.agents import arranging
from fsr_local.agents.drafting import draft
from fsr_local.agents.question import asked_parts, compared
from fsr_local.agents.review import unanswered
from fsr_local.agents.searching import Searching, in_sources
from fsr_local.agents.study import GATHERING, Study
from fsr_local.agents.summing import Concluding, Heading
from fsr_local.errors import NoEvidenceError
from fsr_local.report.claims import Claim, alone
from fsr_local.report.layout import TABLE, TAKEAWAYS
from fsr_local.report.manuscript import Manuscript
from fsr_local.workspace.control import (
    Section,
    Status,
    is_deepened,
    log,
    read_outline,
    read_todos,
    write_outline,
)
from fsr_local.workspace.evidence import Evidence

# The sections' share of the report's words, and the takeaways'.
_BODY, _TAKEAWAYS = 0.97, 0.1
_CONCLUSION_WORDS = 6
_MOST_TAKEAWAYS = 7


class Writer:
    def __init__(self, study: Study) -> None:
        self._study, self._workspace = study, study.workspace
        self._manuscript = Manuscript(study.workspace, study.archive, study.listener)
        self._retrieve = in_sources(study.archive, study.meaning)

    def run(self) -> list[Claim]:
        """Write whatever is not yet written, and give all the report's claims."""
        study, manuscript = self._study, self._manuscript
        if not study.knowledge.evidence:
            raise NoEvidenceError(
                f"{self._workspace.root} holds no evidence, so there is no report. Try `fsr resume`."
            )
        self._outline()
        if not manuscript.claims:
            self._table()
        held = {item.text for item in study.knowledge.evidence}
        cells = manuscript.part(TABLE)
        if cells != (founded := [cell for cell in cells if cell.evidence[0].text in held]):
            manuscript.put(TABLE, founded)
            manuscript.put(TAKEAWAYS, [])
        while section := next((s for s in read_outline(self._workspace) if s.status != "COMPLETE"), None):
            self._section(section)
        if not manuscript.part(TAKEAWAYS) or manuscript.is_stale(self._headings()):
            study.progress("Takeaways", "summing up", 0.96)
            manuscript.put(TAKEAWAYS, self._takeaways())
            self._save()
            log(self._workspace, "Report", self._checklist())
        elif is_deepened(self._workspace):
            log(self._workspace, "Report", ["No section had new evidence."])
        return manuscript.claims

    def _outline(self) -> None:
        """A section for each topic that never had one. One whose notes changed is written again, or goes."""
        study, manuscript = self._study, self._manuscript
        emptied = manuscript.seen.keys() - study.knowledge.topics.keys()
        sections = [section for section in read_outline(self._workspace) if section.notes not in emptied]
        order = [todo.question for todo in read_todos(self._workspace)]
        topics = sorted(
            study.knowledge.topics.items(), key=lambda t: [*order, t[1][0].question].index(t[1][0].question)
        )
        used = {section.notes for section in sections} | (manuscript.seen.keys() if sections else set())
        taken = [section.heading for section in sections]
        namings = {topic: Heading(study, notes, taken) for topic, notes in topics if topic not in used}
        if namings:
            study.progress("Outline", "naming the sections", GATHERING)
        study.loop.run_all(list(namings.values()))
        sections += [Section(naming.heading, naming.question, topic) for topic, naming in namings.items()]
        changed = manuscript.changed(study.knowledge)
        for section in sections:
            if section.notes in changed or not manuscript.part(section.heading):
                section.status = "PENDING"
        write_outline(self._workspace, sections)
        manuscript.note(study.knowledge)

    def _table(self) -> None:
        study = self._study
        question = study.settings.question
        parts = asked_parts(question, study.meaning.language)
        aspects = parts if len(parts) > 1 else [section.heading for section in read_outline(self._workspace)]
        claims: list[Claim] = []
        for side, aspect, item in arranging.cells(
            compared(question), aspects, study.knowledge.evidence, study.meaning
        ):
            study.progress("Table", "comparing", GATHERING)
            row, column = (name[0].upper() + name[1:] for name in (side, aspect))
            for claim in draft(study, [[item]], claims):
                claims.append(replace(claim, paragraph=aspects.index(aspect), row=row, column=column))
        self._manuscript.put(TABLE, claims)

    def _section(self, section: Section) -> None:
        study, manuscript = self._study, self._manuscript
        outline = read_outline(self._workspace)
        waiting = [other for other in outline if other.status != "COMPLETE"]
        done = GATHERING + (0.96 - GATHERING) * (1 - len(waiting) / len(outline))
        study.progress(f"Section {outline.index(section) + 1} of {len(outline)}", section.heading, done)
        self._mark(section, "IN-PROGRESS")
        kept = {TABLE, *(other.heading for other in outline if other.status == "COMPLETE")}
        old = manuscript.part(section.heading)
        # What a person has edited stays as it is, and only new evidence is written after it.
        theirs = old if manuscript.is_edited(section.heading) else []
        earlier = [claim for claim in manuscript.claims if claim.section in kept] + theirs
        used = [item for claim in earlier if claim.kind != "conclusion" for item in claim.evidence]
        sizes = [arranging.expected(self._evidence(other, used)) or 100 for other in waiting]
        left = _BODY * study.settings.words - sum(arranging.length(claim.text) for claim in earlier)
        words = max(0, left - _CONCLUSION_WORDS * len(waiting)) * sizes[0] / sum(sizes)
        if is_deepened(self._workspace):
            words = math.inf

        question = section.question or section.heading
        evidence = self._evidence(section, used)
        if section.notes not in study.knowledge.topics:
            searching = Searching(study, question, self._retrieve, used)
            study.loop.run(searching)
            evidence = searching.kept
        claims = draft(study, arranging.paragraphs(evidence, words, study.meaning), earlier, old)
        best = arranging.answering(question, claims, study.meaning)
        concluding = Concluding(study, best, earlier + claims, question)
        if len(claims) > 2 and not theirs:
            study.loop.run(concluding)
        if concluding.claim:
            claims.append(replace(concluding.claim, paragraph=claims[-1].paragraph))
        manuscript.put(section.heading, theirs + claims)
        manuscript.put(TAKEAWAYS, [])
        self._save()
        self._mark(section, "COMPLETE")

    def _evidence(self, section: Section, used: list[Evidence]) -> list[Evidence]:
        notes = self._study.knowledge.topics.get(section.notes, [])
        return [item for note in notes for item in note.evidence if not any(map(item.overlaps, used))]

    def _takeaways(self) -> list[Claim]:
        """The answer, then the best finding of each section."""
        study, question = self._study, self._study.settings.question
        points: list[Claim] = []
        every: list[Claim] = []
        for section in read_outline(self._workspace):
            findings = [
                alone(c) for c in self._manuscript.standing(section.heading) if c.kind != "conclusion"
            ]
            points += arranging.answering(section.question or section.heading, findings, study.meaning)[:1]
            every += findings
        best = arranging.answering(question, every or self._manuscript.part(TABLE), study.meaning)
        answering = Concluding(study, best, points, question, whole=True)
        # Shown the question, a small model answers it from memory in the sources' words.
        if study.budget.large:
            study.loop.run(answering)
        claims = [answering.claim] if answering.claim else best[:1]
        points = [point for point in dict.fromkeys(points + best[:2]) if point not in claims]
        for point in points[:_MOST_TAKEAWAYS]:
            words = sum(arranging.length(claim.text) for claim in claims)
            claims += [point] * (len(claims) < 3 or words < _TAKEAWAYS * study.settings.words)
        return claims

    def _checklist(self) -> list[str]:
        lines = []
        for heading in self._headings():
            kinds = [claim.kind for claim in self._manuscript.part(heading)]
            ending = "ends on a conclusion" if "conclusion" in kinds else "no conclusion passed the check"
            lines.append(f"{heading}: {len(kinds)} checked sentences; {ending}")
        words = sum(arranging.length(claim.text) for claim in self._manuscript.claims)
        return [*lines, f"Length: {words:.0f} words of {self._study.settings.words}"]

    def _headings(self) -> list[str]:
        return [section.heading for section in read_outline(self._workspace)]

    def _mark(self, section: Section, status: Status) -> None:
        outline = read_outline(self._workspace)
        for other in outline:
            other.status = status if other.heading == section.heading else other.status
        write_outline(self._workspace, outline)

    def _save(self) -> None:
        outline = read_outline(self._workspace)
        empty = [
            s.question or s.heading
            for s in outline
            if s.status == "COMPLETE" and not self._manuscript.part(s.heading)
        ]
        self._manuscript.save(self._headings(), list(dict.fromkeys([*unanswered(self._study), *empty])))
