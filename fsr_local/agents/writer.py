"""The Report Writer: an outline, then each section, then the takeaways."""

from dataclasses import replace

from fsr_local.agents import arranging
from fsr_local.agents.builder import SHARE
from fsr_local.agents.drafting import Drafting, repeats
from fsr_local.agents.question import asked_parts, compared
from fsr_local.agents.review import unanswered
from fsr_local.agents.searching import Searching, in_sources
from fsr_local.agents.sentence import summary
from fsr_local.agents.study import Study
from fsr_local.agents.summing import Concluding, Heading
from fsr_local.errors import NoEvidenceError
from fsr_local.report.claims import Claim
from fsr_local.report.layout import TABLE, TAKEAWAYS
from fsr_local.report.manuscript import Manuscript
from fsr_local.workspace.control import Section, Status, log, read_outline, read_todos, write_outline
from fsr_local.workspace.evidence import Evidence

# The sections' share of the report's words, and the takeaways'.
_BODY, _TAKEAWAYS = 0.95, 0.15
_CONCLUSION_WORDS = 20
_MOST_TAKEAWAYS = 7


class Writer:
    def __init__(self, study: Study) -> None:
        self._study, self._workspace = study, study.workspace
        self._manuscript = Manuscript(study.workspace, study.archive, study.listener)
        self._retrieve = in_sources(study)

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
        while section := next((s for s in read_outline(self._workspace) if s.status != "COMPLETE"), None):
            self._section(section)
        if not manuscript.part(TAKEAWAYS) or manuscript.is_stale(self._headings()):
            study.progress("Takeaways", "summing up", 0.96)
            manuscript.put(TAKEAWAYS, self._takeaways())
            self._save()
            log(self._workspace, "Report", self._checklist())
        return manuscript.claims

    def _outline(self) -> None:
        """A section for each topic that never had one. A section whose notes changed is written again."""
        study, manuscript = self._study, self._manuscript
        sections = read_outline(self._workspace)
        order = [todo.question for todo in read_todos(self._workspace)]
        topics = sorted(
            study.knowledge.topics.items(), key=lambda t: [*order, t[1][0].question].index(t[1][0].question)
        )
        for topic, notes in topics:
            if all(section.notes != topic for section in sections) and not (
                sections and topic in manuscript.seen
            ):
                study.progress("Outline", "naming the sections", SHARE)
                naming = Heading(study, notes, [section.heading for section in sections])
                study.loop.run(naming)
                sections.append(Section(naming.heading, notes[0].question, topic))
        changed = manuscript.changed(study.knowledge)
        for section in sections:
            if section.notes in changed or not manuscript.part(section.heading):
                section.status = "PENDING"
        write_outline(self._workspace, sections)
        manuscript.note(study.knowledge)

    def _table(self) -> None:
        study = self._study
        question = study.settings.question
        parts = asked_parts(question, study.settings.language)
        aspects = parts if len(parts) > 1 else [section.heading for section in read_outline(self._workspace)]
        claims: list[Claim] = []
        for side, aspect, item in arranging.cells(
            compared(question), aspects, study.knowledge.evidence, study.meaning
        ):
            study.progress("Table", "comparing", SHARE)
            place = {"row": side[0].upper() + side[1:], "column": aspect[0].upper() + aspect[1:]}
            claims += [
                replace(c, paragraph=aspects.index(aspect), **place) for c in self._draft([item], claims)
            ]
        self._manuscript.put(TABLE, claims)

    def _section(self, section: Section) -> None:
        study, manuscript = self._study, self._manuscript
        outline = read_outline(self._workspace)
        waiting = [other for other in outline if other.status != "COMPLETE"]
        done = SHARE + (0.96 - SHARE) * (1 - len(waiting) / len(outline))
        study.progress(f"Section {outline.index(section) + 1} of {len(outline)}", section.heading, done)
        self._mark(section, "IN-PROGRESS")
        kept = {TABLE, *(other.heading for other in outline if other.status == "COMPLETE")}
        earlier = [claim for claim in manuscript.claims if claim.section in kept]
        used = [item for claim in earlier if claim.kind != "conclusion" for item in claim.evidence]
        sizes = [sum(map(arranging.expected, self._notes(other, used))) or 100 for other in waiting]
        left = _BODY * study.settings.words - sum(arranging.length(claim.text) for claim in earlier)
        words = max(0, left - _CONCLUSION_WORDS * len(waiting)) * sizes[0] / sum(sizes)

        question = section.question or section.heading
        notes = self._notes(section, used)
        if sum(map(len, notes)) < 2:
            searching = Searching(
                study, question, self._retrieve, used + study.knowledge.evidence * bool(notes)
            )
            study.loop.run(searching)
            notes.append(searching.kept)
        claims: list[Claim] = []
        for number, evidence in enumerate(arranging.paragraphs(notes, words, study.meaning)):
            claims += [replace(claim, paragraph=number) for claim in self._draft(evidence, earlier + claims)]
        concluding = Concluding(study, question, claims, earlier + claims)
        study.loop.run(concluding)
        if concluding.claim:
            claims.append(replace(concluding.claim, paragraph=claims[-1].paragraph))
        manuscript.put(section.heading, claims)
        manuscript.put(TAKEAWAYS, [])
        self._save()
        self._mark(section, "COMPLETE")

    def _notes(self, section: Section, used: list[Evidence]) -> list[list[Evidence]]:
        notes = self._study.knowledge.topics.get(section.notes, [])
        return [[item for item in note.evidence if not any(map(item.overlaps, used))] for note in notes]

    def _draft(self, evidence: list[Evidence], earlier: list[Claim]) -> list[Claim]:
        drafting = Drafting(self._study, evidence, earlier)
        self._study.loop.run(drafting)
        return drafting.claims

    def _takeaways(self) -> list[Claim]:
        """The answer, then a point for each section: its note's headline, or else its first finding."""
        study = self._study
        points: list[Claim] = []
        for section in read_outline(self._workspace):
            notes = study.knowledge.topics.get(section.notes, [])
            backed = ((note.headline, summary(study, note.headline, note.evidence)) for note in notes)
            headlines = [Claim(text, "conclusion", "passed", backing) for text, backing in backed if backing]
            options = headlines + self._manuscript.part(section.heading)[:1]
            points += [claim for claim in options if not repeats(study, claim.text, points)][:1]
        answering = Concluding(study, study.settings.question, points, points)
        study.loop.run(answering)
        claims = [answering.claim] if answering.claim else []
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
