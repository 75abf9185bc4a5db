"""File names that every system accepts."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

# Three such names deep, a workspace still fits Windows' 260-character paths.
_LONGEST = 48
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)")


def slug(title: str) -> str:
    letters = unicodedata.normalize("NFKC", title[:400]).casefold()
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split()
    name = "-".join(words)
    if len(name) > _LONGEST:
        name = name[: _LONGEST + 1].rpartition("-")[0] or name[:_LONGEST]
    return f"{name}-file" if _RESERVED.fullmatch(name) else name or "untitled"


def free_name(title: str, taken: Callable[[str], bool]) -> str:
    """The title's slug, numbered if it is taken."""
    name = slug(title)
    return next(n for i in count(1) if not taken(n := name if i == 1 else f"{name}-{i}"))
