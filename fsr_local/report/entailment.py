"""Puts an English sentence and its evidence to the entailment model in the form that it reads best."""

import re
from collections.abc import Sequence

from fsr_local.llm.encoders import Entailer
from fsr_local.report.wording import tidy
from fsr_local.text.terms import terms

# The model takes a connective or a frame for a claim: with "In addition," before them, it passed only
# 63 of 213 sentences against themselves.
_CONNECTIVE = (
    "however|moreover|further(?:more)?|additionally|also|meanwhile|similarly|likewise|finally|specifically|"
    "notably|indeed|nevertheless|nonetheless|still|yet|conversely|overall|therefore|thus|hence|consequently|"
    "first|second|third|next|lastly|importantly|besides|instead|as a result|"
    "on the other hand|at the same time|by (?:contrast|comparison)|"
    "in (?:addition|contrast|particular|fact|turn|short|sum|summary|practice|comparison)|"
    "for (?:example|instance)|(?:taken )?together|in (?:this|one|another) (?:paper|work|study)"
)
_WRITERS = (
    "(?:(?:the|this|one|a|another|other|some) )?(?:stud(?:y|ies)|authors?|researchers|research|paper|work|"
    "sources?|documentation|evidence)"
)
_REPORTS = (
    "(?:note|show|find|report|state|say|observe|explain|add|indicate|suggest|mean)(?:s|e?d)?|found|said"
)
_OPENING = re.compile(
    rf"^(?:(?:{_CONNECTIVE}|according to {_WRITERS}), "
    rf"|(?:{_WRITERS}|we|this) (?:also )?(?:{_REPORTS}) that )+",
    re.I,
)
_SPEAKER = re.compile(
    rf"^{_WRITERS}(?= (?:also )?(?:propose|present|introduce|describe|use|develop))|\bwe\b", re.I
)
_MARKUP = re.compile(r"[`*]|(?<= )also | \([^()]*[a-z.],? (?:19|20)\d\d[a-z]?\)")

# Five pieces scored no better than three on WiCE and SciFact.
_PREMISE_PIECES = 3


def claim(text: str) -> str:
    """What the text asserts, without its connective, its frame or its markup."""
    text = _OPENING.sub("", _MARKUP.sub("", tidy(text)))
    text = re.sub(r"\b[Oo]ur\b", "their", _SPEAKER.sub("the authors", text))
    return text[:1].upper() + text[1:]


def judge(
    entailer: Entailer, sentence: str, evidence: Sequence[str], context: str = ""
) -> tuple[float, float]:
    """The probabilities that the evidence entails the sentence, and that it contradicts it."""
    premise = " ".join(map(claim, evidence))
    if context:
        premise = f"{tidy(context)[-400:].rstrip('.')}. {premise}"
    entailed, _, contradicted = entailer.judge([(premise, claim(sentence))])[0]
    return float(entailed), float(contradicted)


def closest(sentence: str, evidence: Sequence[str], language: str) -> tuple[list[str], float]:
    """The few pieces of evidence that together hold most of the sentence's terms, and the share they hold."""
    wanted = set(terms(sentence, language))
    missing = set(wanted)
    held = {at: set(terms(piece, language)) for at, piece in enumerate(evidence)}
    chosen: list[int] = []
    while held and len(chosen) < _PREMISE_PIECES:
        best = max(held, key=lambda at: len(held[at] & missing))
        if chosen and not held[best] & missing:
            break
        chosen.append(best)
        missing -= held.pop(best)
    return [evidence[at] for at in sorted(chosen)], 1 - len(missing) / max(1, len(wanted))
