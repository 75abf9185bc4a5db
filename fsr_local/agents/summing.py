"""The Writer's episodes that look at several findings at once: for a heading, a conclusion or the answer."""

import re
from collections.abc import Sequence

from fsr_local.agents.drafting import repeats
from fsr_local.agents.loop import Episode, RefusedError, Tool
from fsr_local.agents.schemas import sentence, words
from fsr_local.agents.sentence import summary
from fsr_local.agents.study import Study
from fsr_local.report.claims import Claim
from fsr_local.text.sentences import one_line
from fsr_local.workspace.notes import Note

_SHOWN = 4
# What rests on one finding alone sums nothing up.
_FEWEST = 2
_SHORTFALL = 3
_OPENINGS = ("Overall, ", "In short, ")
_AFTERTHOUGHT = re.compile(r",? (?:including|such as) |, (?:and the|with|which|making|allowing|ensuring) ")


class Heading(Episode):
    """Names a section. `heading` stays the section's question unless the model finds a sound one."""

    prompt = "outline"
    steps = 1
    reply_tokens = 30

    def __init__(self, study: Study, notes: Sequence[Note], taken: list[str]) -> None:
        """It adds its heading to those `taken`."""
        self._study, self._notes, self._taken = study, notes, taken
        self.question = notes[0].question
        # A part of the user's question has the words that it leans on before a colon.
        lead, _, part = self.question.rpartition(": ")
        self._part = part if lead and lead.lower() in study.settings.question.lower() else ""
        self.heading = self._part[:1].upper() + self._part[1:] or self.question

    def opening(self) -> str:
        return self.question[:400]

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
        # A word with a capital or a digit may be a name, which must not be invented.
        names = terms(" ".join(re.findall(r"(?<=.)\b\w*[A-Z\d]\w*|^(?:\d|\w+[A-Z\d])\w*", heading)))
        if not said or len(heading) > 78 or 3 * len(new) > len(said) or new & names:
            raise RefusedError("The notes do not bear that out.")
        own = terms(self._part) or terms(self.opening()) - terms(self._study.settings.question)
        if own and not own & said:
            raise RefusedError("That does not say what sets this section apart.")
        if said in map(terms, self._taken):
            raise RefusedError("Another section has that heading.")
        self.heading = one_line(heading).rstrip(".:")
        self._taken.append(self.heading)
        return "Done."


class Concluding(Episode):
    """Says what some findings mean together. `claim` stays None if nothing passes the check.

    Only for the `whole` report is the question shown.
    """

    prompt = "conclude"

    def __init__(
        self,
        study: Study,
        findings: Sequence[Claim],
        said: Sequence[Claim],
        question: str,
        *,
        whole: bool = False,
    ) -> None:
        self._study, self._question, self._said = study, question, said
        self._findings = [claim for claim in findings if all(map(study.may_restate, claim.evidence))][:_SHOWN]
        self._whole, self.reply_tokens = whole, 75 if study.budget.large else 45
        self.steps = 1 + study.budget.rewrites
        self.claim: Claim | None = None
        self._tries = 0

    def opening(self) -> str:
        asked = [f"Question: {self._question[:400]}"] * self._whole
        return "\n".join([*asked, *(f"- {claim.text}" for claim in self._findings)])

    def tools(self) -> list[Tool]:
        provable = self._study.budget.large or self._study.settings.language == "en"
        if self.claim or len(self._findings) < _FEWEST or not provable:
            return []
        opening = _OPENINGS[(self._tries + self._whole) % 2] * (self._study.settings.language == "en")
        return [Tool(self.insert, {"text": sentence(opening, 280)})]

    def insert(self, text: str) -> str:
        self._tries += 1
        evidence = [item for claim in self._findings for item in claim.evidence]
        # A small model overreaches at the end of its sentence, so the start alone may still hold.
        versions = [*(text[: cut.start()] + "." for cut in _AFTERTHOUGHT.finditer(text)), text]
        for version in versions[:: -1 if self._study.budget.large else 1]:
            backing = summary(self._study, version, evidence)
            if (
                len(backing) >= _FEWEST
                and self._answers(version)
                and not repeats(self._study, version, self._said)
            ):
                untouched = self._tries == 1 and version == text
                self.claim = Claim(version, "conclusion", "passed" if untouched else "rewritten", backing)
                return "Done."
        raise RefusedError("Say less, and only what the findings say.")

    def _answers(self, text: str) -> bool:
        """Whether it answers the question nearly as plainly as the findings do."""
        texts = [text, *(claim.text for claim in self._findings)]
        own, *others = self._study.meaning.answers(self._question, texts)
        return bool(own >= sum(others) / len(others) - _SHORTFALL)
