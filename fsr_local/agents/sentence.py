"""What a sentence from the model must be, beyond faithful, to stand in a note or a report."""

import re
from collections.abc import Sequence

from fsr_local.agents.liberties import liberty
from fsr_local.agents.study import Study
from fsr_local.report.claims import judge
from fsr_local.text.sentences import sentences
from fsr_local.text.terms import terms
from fsr_local.workspace.evidence import Evidence

# The grammar bars these openings: they would point at whatever sentence happens to stand before. A long word
# is barred with any ending, or else the model glues the next word to it.
STANDALONE = [
    *("This", "These", "Those", "That", "They", "Their", "Also", "Thus", "Then", "Finally", "Similarly"),
    *("However", "Therefore", "Moreover", "Furthermore", "Additionally", "Instead,", "In addition,"),
    *("It ", "It'", "Its ", "He ", "She ", "I ", "I'", "We ", "We'", "Our ", "And ", "And,", "But ", "So "),
    *("So,", "For example", "For instance"),
]

_WHOLE = re.compile(r"""[^\s.,][.!。！][”"')]*$""")
_OWN_VOICE = re.compile(
    r"\b(?:[Ww]e|[Oo]ur|[Tt]his (?:paper|article|work)|[Tt]he (?:source|text|passage)(?! [a-z]*[^s\W]\b))\b"
)
_BACKING = 4


def fault(study: Study, text: str, evidence: Sequence[Evidence], *, conclusion: bool = False) -> str:
    """Why the text cannot ship, or nothing."""
    if not _WHOLE.search(text) or len(study.meaning.terms(text)) < 3:
        return "it is not a whole sentence"
    words = text.lower().split()
    if len({*zip(words, words[1:], words[2:], strict=False)}) < 0.8 * (len(words) - 2):
        return "it repeats itself"
    if "://" in text or "www." in text:
        return "it holds a web address"
    if _OWN_VOICE.search(text):
        return "it does not say who"
    if len(sentences(text, study.settings.language)) > (1 if conclusion else 2):
        return "it is more than one sentence"
    reason = judge(study.checker, text, tuple(evidence), conclusion=conclusion).reason
    return reason or ("" if conclusion or study.budget.large else _liberty(study, text, evidence))


def _liberty(study: Study, text: str, evidence: Sequence[Evidence]) -> str:
    source = " ".join(item.text for item in evidence)
    first, known = text.split()[0], source.lower().split()
    if first.lower() not in known and any(first.removeprefix(bar.strip()) in known for bar in STANDALONE):
        return "it glues two words together"
    return liberty(text, source, evidence[0].subject, lambda words: terms(words, study.settings.language))


def summary(study: Study, text: str, evidence: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """The few pieces of the evidence that a summing-up rests on. None if it does not hold."""
    missing = study.meaning.terms(text)
    backing: list[Evidence] = []
    while evidence and len(backing) < _BACKING:
        best = max(evidence, key=lambda item: len(missing & study.meaning.terms(item.text)))
        if not missing & study.meaning.terms(best.text):
            break
        backing.append(best)
        missing -= study.meaning.terms(best.text)
    if not backing or fault(study, text, backing, conclusion=True):
        return ()
    return tuple(backing) if study.budget.large or _is_proven(study, text, backing) else ()


def _is_proven(study: Study, text: str, backing: Sequence[Evidence]) -> bool:
    """Of the reference model's conclusions that broke no rule but failed this, about half were false."""
    if (len(backing) == 1 or re.search(r"\d", text)) and fault(study, text, backing):
        return False
    # Names from code that it strings together are not thereby related.
    return "_" not in text and study.checker.entails(text, [item.text for item in backing])
