"""What a good writer may do in a paraphrase, and a small model does only by mistake.

The check lets these through. See "Restatements" in docs/figures.md for the drift that they caused.
"""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from fsr_local.report.entailment import claim

# Words that change a sentence's force, each with the words that give leave to use them.
_FORCES = [
    (r"\b(?:should|must)\b", r"\b(?:need|requir|recommend|advis|ha(?:ve|s) to|necessary)"),
    (r"\b(?:although|despite)\b", r"\b(?:but|while|whereas|though|yet|spite)\b"),
]
_HEDGE = re.compile(
    r"\b(?:may|might|could|possibly|potentially|suggest\w*|in (?:most|many|some) cases)\b", re.I
)
_CODE = re.compile(r"\w+(?:(?:_|\)?->|\+)\w+)+")
_BOUND = re.compile(
    r"\b(?:only|most|some|all|another|rather|if|unless|except|without|until|after|before|when)\b"
)
_ASIDE = re.compile(r"\([^()]*\)")
# Words that may come or go.
_IDLE = """also very just even already itself really quite particularly highly absolutely actually simply
    different various new now finally remember note notably example instance such including using used kind
    type there more importantly brief however while although great vast can propose proposed paper authors
    study found show"""
_LEAST_IN_ORDER = 0.8


def liberty(text: str, source: str, subject: str, terms: Callable[[str], list[str]]) -> str:
    """The first liberty that the text takes with its source, or nothing. It may name the `subject`."""
    for force, leave in _FORCES:
        if (word := re.search(force, text, re.I)) and not re.search(f"{force}|{leave}", source, re.I):
            return f'the source has no "{word[0]}"'
    if _HEDGE.search(source) and not _HEDGE.search(text):
        return "it drops a hedge"
    if missing := [name for name in _CODE.findall(source) if name not in text]:
        return f"it leaves out {missing[0]}"
    said, held = terms(claim(text)), terms(claim(source))
    shared = [term for term in said if term in held]
    if said and said[0] not in held[: len(held) // 2 + 1] and not set(held[:2]) & set(said[:3]):
        return "it has another subject"
    in_order = sum(run.size for run in SequenceMatcher(None, shared, held).get_matching_blocks())
    if in_order < _LEAST_IN_ORDER * len(shared):
        return "it rearranges the source"
    core = _ASIDE.sub("", claim(source))
    if sorted(_BOUND.findall(_ASIDE.sub("", text).lower())) != sorted(_BOUND.findall(core.lower())):
        return "it changes a condition or an extent"
    return _edit(terms(core), said, {*terms(f"{source} {subject}")}, {*terms(_IDLE)})


def _edit(held: list[str], said: list[str], known: set[str], idle: set[str]) -> str:
    """Words may move, and one may be swapped for another in its place. None may simply come or go."""
    for _, start, end, first, last in SequenceMatcher(None, held, said, autojunk=False).get_opcodes():
        lost = [term for term in held[start:end] if term not in said and term not in idle]
        new = [term for term in said[first:last] if term not in known and term not in idle]
        if len(lost) > (first < last):
            return "it leaves something out"
        if len(new) > (start < end):
            return "it adds something"
    return ""
