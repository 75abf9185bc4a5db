"""Which word of the evidence each word of a sentence comes from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial

from fsr_local.report.wording import Word

# A rival must fit a word's place better than the word's own origin by this much, about one close neighbour.
MARGIN = 0.7
# How many content words on each side make up a word's surroundings.
_REACH = 4
# Stems that share this many first letters are taken for forms of one word: `analysi`, `analyz`.
_ROOT = 5


class Alignment:
    """A sentence (`said`), its evidence (`source`) and the evidence's `context`, word by word."""

    def __init__(self, said: list[Word], source: list[Word], context: list[Word]) -> None:
        self.said, self.source, self.context = said, source, context
        self._ours = [_surroundings(said, at) for at in range(len(said))]
        self._theirs = cache(partial(_surroundings, source))
        places = defaultdict(list)
        for at, word in enumerate(source):
            for key in _keys(word):
                places[key].append(at)
        self.origin: dict[int, int] = {}
        for at, word in enumerate(said):
            found = sorted({place for key in _keys(word) for place in places[key]})
            if found and word.content:
                self.origin[at] = max(found, key=lambda to: self.fit(at, to) + (source[to].stem == word.stem))
        self.taken = set(self.origin.values())
        self._said_keys = _all_keys(said)
        self._context_keys = _all_keys(context)
        unmatched = [at for at, word in enumerate(said) if word.content and at not in self.origin]
        self.borrowed = [at for at in unmatched if self.in_context(said[at])]
        self.new = [at for at in unmatched if at not in self.borrowed and not _is_free(said[at])]

    def in_context(self, word: Word) -> bool:
        return not self._context_keys.isdisjoint(_keys(word))

    def in_sentence(self, word: Word) -> bool:
        return not self._said_keys.isdisjoint(_keys(word))

    def fit(self, at: int, to: int) -> float:
        """How alike the surroundings of `said[at]` and `source[to]` are; near words count most."""
        ours, theirs = self._ours[at], self._theirs(to)
        return sum(min(weight, theirs.get(stem, 0)) for stem, weight in ours.items())

    @property
    def coverage(self) -> float:
        """The share of the sentence's content that the evidence or its context holds."""
        return 1 - len(self.new) / max(1, len(self.new) + len(self.origin) + len(self.borrowed))

    @cached_property
    def turned(self) -> bool:
        """Whether the two sides of a comparison with `than` have changed places."""
        ours, theirs = _compared(self.said), _compared(self.source)
        return any(
            (was_right - right) & left and (right - was_right) & (was_left | self._context_keys)
            for left, right in ours
            for was_left, was_right in theirs
        )

    @property
    def drawn_on(self) -> list[Word]:
        """The words of the evidence sentences from which the sentence takes anything."""
        used = {self.source[to].sentence for to in self.taken}
        return [word for word in self.source if word.sentence in used]


def clause_of(words: Sequence[Word], at: int) -> list[Word]:
    return [word for word in words if word.clause == words[at].clause]


def following(words: Sequence[Word], at: int) -> list[int]:
    """The content words after `words[at]` in its clause."""
    found = []
    for to in range(at + 1, len(words)):
        if words[to].clause != words[at].clause:
            break
        if words[to].content:
            found.append(to)
    return found


def any_has(words: Iterable[Word], *cues: str) -> bool:
    return any(word.has(*cues) for word in words)


def phrase(words: Iterable[Word]) -> str:
    """Words as a reason quotes them."""
    texts = [word.text for word in words]
    return ("" if all(text >= "\u3007" for text in texts) else " ").join(texts)


def _compared(words: Sequence[Word]) -> list[tuple[set[str], set[str]]]:
    """For each `than`, the stems before it and just after it."""
    return [
        ({word.stem for word in words[:at]}, {words[to].stem for to in following(words, at)[:3]})
        for at, than in enumerate(words)
        if than.has("comparison")
    ]


def _is_free(word: Word) -> bool:
    return not word.name and (word.has("frame") or (word.value == "1" and bool(word.tags)))


def _keys(word: Word) -> set[str]:
    if word.value:
        return {word.value}
    if len(word.stem) >= _ROOT and word.stem.isalpha() and not word.name:
        return word.meanings | {word.stem[:_ROOT] + "*"}
    return word.meanings


def _all_keys(words: Iterable[Word]) -> set[str]:
    return {key for word in words for key in _keys(word)}


def _surroundings(words: Sequence[Word], at: int) -> dict[str, float]:
    weights: dict[str, float] = {}
    for step in (-1, 1):
        rank = 0
        for to in range(at + step, at + step * 3 * _REACH, step):
            if rank == _REACH or not 0 <= to < len(words) or words[to].sentence != words[at].sentence:
                break
            if words[to].content:
                rank += 1
                weight = 1 / rank if words[to].clause == words[at].clause else 0.4 / rank
                weights[words[to].stem] = max(weight, weights.get(words[to].stem, 0))
    return weights
