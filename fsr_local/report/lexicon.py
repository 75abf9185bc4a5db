"""The words that the check knows in each language, read from `lexicons/<language>.toml`."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

HAN = "\u3007\u3400-\u9fff"
_FOLDER = files("fsr_local.report") / "lexicons"
_PIECE = re.compile(f"[{HAN}]|[^_{HAN}]+")

LANGUAGES = frozenset(file.name.removesuffix(".toml") for file in _FOLDER.iterdir())


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Tags by entry: a cue such as `hedge`, or `pole:3+`, `sense:7`, `unit:%`, `value:2`, `scale:100`."""

    entries: dict[str, frozenset[str]]
    decimal_comma: bool

    def phrase(self, pieces: list[str]) -> frozenset[str]:
        return self.entries.get(" ".join(pieces), frozenset())

    def word(self, word: str) -> frozenset[str]:
        exact = self.phrase([word])
        if "plain" in exact:
            return exact
        for end in range(len(word), 2, -1):
            found = self.phrase([word[:end] + "*"])
            exact |= found
            if "plain" in found:
                break
        return exact


@cache
def lexicon(language: str) -> Lexicon:
    data = tomllib.loads((_FOLDER / f"{language}.toml").read_text(encoding="utf-8"))
    numbers = data["numbers"]
    lists: list[tuple[str, str]] = list(data["cues"].items())
    for axis, (up, down) in enumerate(data["opposites"]):
        lists += [(f"pole:{axis}+", up), (f"pole:{axis}-", down)]
    lists += [(f"sense:{index}", group) for index, group in enumerate(data["synonyms"])]
    lists += [(f"unit:{group.split()[0]}", group) for group in numbers["units"]]
    for kind in ("value", "scale"):
        pairs = (entry.split("=") for entry in numbers[kind + "s"].split())
        lists += [(f"{kind}:{value}", word) for word, value in pairs]

    tags = defaultdict(set)
    for tag, entries in lists:
        for entry in entries.split():
            tags[" ".join(_PIECE.findall(entry))].add(tag)
    return Lexicon({entry: frozenset(found) for entry, found in tags.items()}, "decimal_comma" in numbers)
