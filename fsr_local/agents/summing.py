"""The Writer's episodes that look at several findings at once: for a heading, a conclusion or the answer."""

from collections.abc import Sequence

from fsr_local.agents.drafting import repeats
from fsr_local.agents.loop import Episode, RefusedError, Tool
from fsr_local.agents.schemas import words
from fsr_local.agents.sentence import STANDALONE, summary
from fsr_local.agents.study import Study
from fsr_local.report.claims import Claim
from fsr_local.text.sentences import one_line, sentences
from fsr_local.workspace.notes import Note

_SHOWN = 6


class Heading(Episode):
    """Names a section. `heading` stays the section's question unless the model finds a sound one."""

    prompt = "outline"
    steps = 1
    reply_tokens = 30

    def __init__(self, study: Study, notes: Sequence[Note], taken: Sequence[str]) -> None:
        self._study, self._notes, self._taken = study, notes, taken
        self.heading = notes[0].question

    def opening(self) -> str:
        return "\n".join(f"{note.question[:300]} {note.headline}".strip() for note in self._notes[:3])

    def tools(self) -> list[Tool]:
        return [Tool(self.insert, {"heading": words(80)})] if self._study.fluent else []

    def insert(self, heading: str) -> str:
        terms = self._study.meaning.terms
        held = [
            self._study.settings.question,
            self.opening(),
            *(e.text for n in self._notes for e in n.evidence),
        ]
        said = terms(heading)
        new = said - terms(" ".join(held))
        if (
            not said
            or len(heading) > 78
            or 3 * len(new) > len(said)
            or any(term[0].isdigit() for term in new)
        ):
            raise RefusedError("The notes do not bear that out.")
        if said in map(terms, self._taken):
            raise RefusedError("Another section has that heading.")
        self.heading = one_line(heading).rstrip(".:")
        return "Done."


class Concluding(Episode):
    """Says what some findings mean for a question. `claim` stays None if nothing passes the check."""

    prompt = "conclude"
    steps = 2
    reply_tokens = 70

    def __init__(self, study: Study, question: str, findings: Sequence[Claim], said: Sequence[Claim]) -> None:
        self._study, self._question, self._said = study, question, said
        self._findings = [claim for claim in findings if all(map(study.may_restate, claim.evidence))][:_SHOWN]
        self.claim: Claim | None = None
        self._tried = False

    def opening(self) -> str:
        return "".join(f"- {claim.text}\n" for claim in self._findings) + f"Question: {self._question[:400]}"

    def tools(self) -> list[Tool]:
        if self.claim or len(self._findings) < 2:
            return []
        return [Tool(self.insert, {"text": words(300, STANDALONE)})]

    def insert(self, text: str) -> str:
        text = sentences(text, self._study.settings.language)[0]
        backing = summary(self._study, text, [item for claim in self._findings for item in claim.evidence])
        outcome, self._tried = "rewritten" if self._tried else "passed", True
        if not backing:
            raise RefusedError("Use only what the findings say.")
        if repeats(self._study, text, self._said):
            raise RefusedError("That repeats one finding. Sum them all up.")
        self.claim = Claim(text, "conclusion", outcome, backing)
        return "Done."
