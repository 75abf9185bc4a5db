"""What a good writer may do in a paraphrase, and a small model does only by mistake.

The check lets these through. In the reference model's reports they were behind half of the drift.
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
_LEAST_KEPT, _LEAST_IN_ORDER = 0.5, 0.8


def liberty(text: str, source: str, terms: Callable[[str], list[str]]) -> str:
    """The first liberty that the text takes with its source, or nothing."""
    for force, leave in _FORCES:
        if (word := re.search(force, text, re.I)) and not re.search(f"{force}|{leave}", source, re.I):
            return f'the source has no "{word[0]}"'
    if _HEDGE.search(source) and not _HEDGE.search(text):
        return "it drops a hedge"
    if missing := [name for name in _CODE.findall(source) if name not in text]:
        return f"it leaves out {missing[0]}"
    said, held = terms(claim(text)), terms(claim(source))
    shared = [term for term in said if term in held]
    if len(set(shared)) < _LEAST_KEPT * len(set(held)):
        return "it leaves too much out"
    if said and said[0] not in held[: len(held) // 2 + 1] and not set(held[:2]) & set(said[:3]):
        return "it has another subject"
    in_order = sum(run.size for run in SequenceMatcher(None, shared, held).get_matching_blocks())
    return "it rearranges the source" * (in_order < _LEAST_IN_ORDER * len(shared))
