"""Regular expressions as ripgrep reads them, and the trigrams that a match must hold."""

import re
import time
from collections.abc import Callable

from pydantic_core import SchemaError, SchemaValidator, core_schema

from fsr_local.errors import UsageError

MAX_BRANCHES = 64  # A longer alternation rules out too few blocks to be worth asking the index.
MAX_TRIGRAMS = 24  # Keeps the query small when the pattern is a whole paragraph.
# Linear can still be slow: (.?){3000}\d{30} takes 50 s a megabyte, where usual patterns take under 5 ms.
MAX_SECONDS = 20

# One piece of a valid pattern. What is not listed (nested classes, verbose mode) ends the analysis.
_PIECE = re.compile(
    r"""
      (?P<literal> \\[^\w<>] | [^\\.^$|?*+(){\[] )
    | (?P<repeat>  [?*+] | \{[^}]*\} )
    | (?P<open>    \( (?: \?[imsuUR-]*: | \?P?<[^>]*> | (?!\?) ) )
    | (?P<close>   \) )
    | (?P<branch>  \| )
    | [.^$] | \(\?[imsuUR-]*\) | \\[dDsSwWbBAztr<>] | \\[pPxuU]\{[^}]*\}
    | \[ \^?+ (?: \\. | [^\\\[\]] )++ \]
    """,
    re.VERBOSE | re.DOTALL,
)
_EDGE_OF_TEXT = re.compile(r"\\[Az]|\(\?[^:)]*[-Rx]")


class Pattern:
    """A compiled pattern, matched against one line at a time in time linear in the line."""

    def __init__(self, source: str, *, ignore_case: bool = False, fixed: bool = False) -> None:
        if re.search(r"[\ud800-\udfff]", source):
            raise UsageError("Bad pattern: it is not valid Unicode. Check the terminal's encoding.")
        self._source = re.escape(source) if fixed else source
        _compile(self._source)  # Alone, because after our flags a stray "*" would be blamed on them.
        self._found_in = _compile(("(?mi)" if ignore_case else "(?m)") + self._source)
        # An anchor at the edge of the text may hold for a line and not for the block around it.
        self._test_blocks = not _EDGE_OF_TEXT.search(self._source)
        self._seconds = 0.0

    def matches(self, block: str) -> list[tuple[int, str]]:
        """The matching lines of a block, each with its position from 0."""
        if self._seconds > MAX_SECONDS:
            raise UsageError(f"The pattern is too slow: stopped after {MAX_SECONDS} s. Use smaller repeats.")
        start = time.perf_counter()
        lines = [] if self._test_blocks and not self._found_in(block) else block.split("\n")
        found = [(position, line) for position, line in enumerate(lines) if self._found_in(line)]
        self._seconds += time.perf_counter() - start
        return found

    def trigram_query(self) -> str | None:
        """An FTS5 query that every folded block with a match satisfies; None if any block may match."""
        branches = [_trigrams(literals) for literals in _required_literals(self._source)]
        if not all(branches) or len(branches) > MAX_BRANCHES:
            return None
        return " OR ".join(f"({' AND '.join(trigrams)})" for trigrams in branches)


def fold(text: str) -> str:
    """Text as the trigram index holds it. SQLite would stop reading at a NUL."""
    return text.casefold().replace("\0", " ")


def _compile(source: str) -> Callable[[str], bool]:
    # pydantic-core is the best-kept wheel of Rust's regex crate, which is ripgrep's engine. Python's re
    # backtracks without bound, and in RE2 \w and \b know only ASCII.
    try:
        schema = core_schema.str_schema(pattern=source, regex_engine="rust-regex")
        return SchemaValidator(schema).isinstance_python
    except SchemaError as error:
        cause = str(error).strip().splitlines()[-1].split("rror: ")[-1].strip(" .")
        raise UsageError(
            f"Bad pattern: {cause}. Simplify it, or put a backslash before special characters."
        ) from None


def _required_literals(source: str) -> list[list[str]]:
    """For each top-level branch, strings that all of its matches hold. Groups contribute none."""
    branches, depth, position = [[""]], 0, 0
    while position < len(source):
        piece = _PIECE.match(source, position)
        if piece is None:
            return [[]]
        position, kind, literals = piece.end(), piece.lastgroup, branches[-1]
        depth += (kind == "open") - (kind == "close")
        if kind == "literal" and not depth:
            literals[-1] += piece[0][-1]
        elif kind == "branch" and not depth:
            branches.append([""])
        else:
            if kind == "repeat":
                literals[-1] = literals[-1][:-1]
            literals.append("")
    return branches


def _trigrams(literals: list[str]) -> list[str]:
    found = list(dict.fromkeys(text[i : i + 3] for text in map(fold, literals) for i in range(len(text) - 2)))
    spread = found[:: len(found) // (MAX_TRIGRAMS + 1) + 1]
    return ['"' + trigram.replace('"', '""') + '"' for trigram in spread]
