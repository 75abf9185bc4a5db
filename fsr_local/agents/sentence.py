"""What a sentence from the model must be, beyond faithful, to stand in a note or a report."""

import re
from collections.abc import Sequence

from fsr_local.agents.study import Study
from fsr_local.report.claims import judge
from fsr_local.text.sentences import sentences
from fsr_local.workspace.evidence import Evidence

# The grammar bars these openings: they would point at whatever sentence happens to stand before.
STANDALONE = [
    f"{word} " for word in "It It's Its They Their He She This These Those That I We Our And But".split()
]  # noqa: SIM905

_WHOLE = re.compile(r"""[.!。！][”"')]*$""")
_OWN_VOICE = re.compile(
    r"\b(?:[Ww]e|[Oo]ur|[Tt]his (?:paper|article|work)|[Tt]he (?:source|text|passage)(?! [a-z]*[^s\W]\b))\b"
)
_BACKING = 3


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
    return judge(study.checker, text, tuple(evidence), conclusion=conclusion).reason


def summary(study: Study, text: str, evidence: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """The few pieces of the evidence that a summing-up rests on. None if it does not hold."""
    missing = study.meaning.terms(text)
    backing: list[Evidence] = []
    while evidence and len(backing) < _BACKING + 1:
        best = max(evidence, key=lambda item: len(missing & study.meaning.terms(item.text)))
        if not missing & study.meaning.terms(best.text):
            break
        backing.append(best)
        missing -= study.meaning.terms(best.text)
    return tuple(backing) if backing and not fault(study, text, backing, conclusion=True) else ()
