"""The Writer's episode that turns evidence into checked sentences."""

from collections.abc import Sequence
from dataclasses import replace

from fsr_local.agents.finds import differ
from fsr_local.agents.loop import Episode, Tool
from fsr_local.agents.schemas import one_of, several, words
from fsr_local.agents.sentence import STANDALONE, fault
from fsr_local.agents.study import Study
from fsr_local.report.claims import Claim, Outcome, alone, quotation, unlabelled, with_subject
from fsr_local.text.sentences import one_line, sentences
from fsr_local.text.statements import detached
from fsr_local.workspace.evidence import Evidence

_REPEATED = 0.65


class Drafting(Episode):
    """Shows the evidence piece by piece. A sentence that fails is cut short, rewritten or quoted.

    The section's question is not shown: a small model weaves it into the sentence, as if the source had said
    it.
    """

    prompt = "draft"
    reply_tokens = 110

    def __init__(self, study: Study, evidence: Sequence[Evidence]) -> None:
        self._study, self._waiting = study, list(evidence)
        self.remembers = study.budget.large
        self.steps = 2 * len(evidence)
        self._claims: list[Claim] = []
        self._failed: tuple[Evidence, ...] = ()

    @property
    def claims(self) -> list[Claim]:
        """What the model left unwritten is quoted."""
        return self._claims + [_quoted(item, "replaced") for item in (*self._failed, *self._waiting)]

    def opening(self) -> str:
        return self._next()

    def tools(self) -> list[Tool]:
        text = {"text": words(420, STANDALONE)}
        if self._failed:
            return [Tool(self.replace, text, repeatable=True)]
        if not (shown := self._shown):
            return []
        cite = {"cite": several(one_of(range(1, len(shown) + 1)), 1, len(shown))} if len(shown) > 1 else {}
        return [Tool(self.insert, cite | text, repeatable=True)]

    def insert(self, text: str, cite: Sequence[int] = (1,)) -> str:
        evidence = tuple(self._shown[number - 1] for number in sorted(set(cite)))
        self._waiting = [item for item in self._waiting if item not in evidence]
        if problem := self._try(text, evidence, "passed"):
            if self._study.budget.rewrites:
                self._failed = evidence
                return f"Refused: {problem}. Write it again, closer to the source."
            self._quote(evidence)
        return self._next()

    def replace(self, text: str) -> str:
        evidence, self._failed = self._failed, ()
        if self._try(text, evidence, "rewritten"):
            self._quote(evidence)
        return self._next()

    def _quote(self, evidence: Sequence[Evidence]) -> None:
        self._claims += [_quoted(item, "replaced") for item in evidence]

    @property
    def _shown(self) -> list[Evidence]:
        return [item for item in self._waiting[: self._study.budget.at_once] if self._study.may_restate(item)]

    def _next(self) -> str:
        while self._waiting and not self._study.may_restate(self._waiting[0]):
            self._claims.append(_quoted(self._waiting.pop(0), "passed"))
        shown = self._shown
        lines = []
        for number, item in enumerate(shown, 1):
            lines += [f"Heading: {item.subject}"] * bool(item.subject)
            lines += [f"Source{f' {number}' * (len(shown) > 1)}: {detached(item.text)}"]
        return "\n".join(lines)

    def _try(self, text: str, evidence: tuple[Evidence, ...], outcome: Outcome) -> str:
        text = one_line(text)
        problem = fault(self._study, text, evidence)
        if problem:
            # What the model adds of its own, it mostly adds as a second sentence.
            first = sentences(text, self._study.settings.language)[0]
            if first == text or fault(self._study, first, evidence):
                return problem
            text, outcome = first, "rewritten"
        if text in (evidence[0].text, detached(evidence[0].text)):
            self._claims.append(_quoted(evidence[0], outcome))
        else:
            self._claims.append(Claim(with_subject(text, evidence[0]), "finding", outcome, evidence))
        return ""


def _quoted(evidence: Evidence, outcome: Outcome) -> Claim:
    return Claim(quotation(evidence), "quotation", outcome, (evidence,))


def draft(
    study: Study,
    paragraphs: Sequence[Sequence[Evidence]],
    earlier: Sequence[Claim],
    old: Sequence[Claim] = (),
) -> list[Claim]:
    """A checked sentence for each piece, unless it repeats an `earlier` one. `old` ones are used again."""
    known = {c.evidence[0].text: alone(c) for c in old if len(c.evidence) == 1 and c.kind != "conclusion"}
    steps: list[tuple[int, Claim | Drafting]] = []
    for number, paragraph in enumerate(paragraphs):
        if study.budget.at_once > 1 and not all(item.text in known for item in paragraph):
            steps.append((number, Drafting(study, paragraph)))
        else:
            steps += [(number, known.get(item.text) or Drafting(study, [item])) for item in paragraph]
    study.loop.run_all([step for _, step in steps if isinstance(step, Drafting)])
    claims: list[Claim] = []
    for number, step in steps:
        for claim in step.claims if isinstance(step, Drafting) else [step]:
            first = claim.evidence[0]
            follows = claims and claims[-1].paragraph == number and claims[-1].evidence[0].stands_with(first)
            text = unlabelled(claim.text, first) if follows else claim.text
            if not repeats(study, text, [*earlier, *claims]):
                claims.append(replace(claim, text=text, paragraph=number))
    return claims


def repeats(study: Study, text: str, claims: Sequence[Claim]) -> bool:
    """Whether it says again what one of the claims says. Another number or a negation is news."""
    said = study.meaning.terms(text)
    return any(
        len(said & (old := study.meaning.terms(claim.text))) >= _REPEATED * len(said | old)
        and not differ(text, claim.text)
        for claim in claims
    )
