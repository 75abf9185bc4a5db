"""JSON Schemas for the arguments of tools."""

import re
from collections.abc import Iterable, Sequence

from fsr_local.llm.engine import Schema

# No tag such as <think>, no citation mark, no escape and no second line can be written.
_BANNED = r"\x00-\x1f<\[\]\\"


def words(most: int, not_opening: Sequence[str] = ()) -> Schema:
    """A line of at most so many characters."""
    start = _none_of(not_opening, r" \"") if not_opening else f"[^{_BANNED} ]"
    return {"type": "string", "pattern": f"^{start}[^{_BANNED}]{{0,{most}}}$"}


def question(most: int) -> Schema:
    """One question, which ends at its first question mark."""
    return {"type": "string", "pattern": f"^[^{_BANNED}?？؟ ][^{_BANNED}?？؟]{{0,{most}}}[?？؟]?$"}


def sentence(opening: str, most: int) -> Schema:
    """One sentence, which ends at its first full stop."""
    start = _literal(opening)
    return {"type": "string", "pattern": rf"^{start}([^{_BANNED}.。]|\.[0-9a-zA-Z_]){{1,{most}}}[.。]?$"}


def one_of(values: Iterable[int | str]) -> Schema:
    return {"enum": list(values)}


def number(least: int, most: int) -> Schema:
    return {"type": "integer", "minimum": least, "maximum": most}


def several(item: Schema, fewest: int, most: int) -> Schema:
    return {"type": "array", "items": item, "minItems": fewest, "maxItems": most}


def _literal(text: str) -> str:
    """An escaped space crashes Ollama's grammar."""
    return re.escape(text).replace("\\ ", " ")


def _none_of(openings: Sequence[str], also: str = "") -> str:
    """A pattern for a start that is none of these. Grammars have no negative lookahead."""
    firsts = sorted({opening[0] for opening in openings})
    choices = [f"[^{_BANNED}{also}{''.join(firsts)}]"]
    for first in firsts:
        rests = [opening[1:] for opening in openings if opening[0] == first]
        if all(rests):
            choices.append(_literal(first) + _none_of(rests))
    return f"({'|'.join(choices)})"
