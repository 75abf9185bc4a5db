"""Rules for direction and negation. Each yields a reason for every fault that it finds."""

from collections.abc import Iterator, Sequence

from fsr_local.report.alignment import MARGIN, Alignment, any_has, following, phrase
from fsr_local.report.wording import Word

_NEGATIVE_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "не", "без", "бес")


def direction(pair: Alignment) -> Iterator[str]:
    """`B is slower than A` says the same as `A is faster than B`; either change alone does not."""
    opposed = [(word, other) for at, word in enumerate(pair.said) if (other := _opposite_in_place(pair, at))]
    if not pair.turned:
        yield from (f'the source says "{other.text}", not "{word.text}"' for word, other in opposed)
    elif not opposed:
        yield "the two sides of the comparison are exchanged"


def _opposite_in_place(pair: Alignment, at: int) -> Word | None:
    poles = pair.said[at].tagged("pole")
    if not poles:
        return None
    opposites = {f"pole:{pole[:-1]}{'-' if pole[-1] == '+' else '+'}" for pole in poles}
    own = pair.fit(at, pair.origin[at]) if at in pair.origin else 0
    for to, other in enumerate(pair.source):
        if other.has(*opposites) and _is_negated(pair.said, at) == _is_negated(pair.source, to):
            margin = MARGIN if to in pair.taken else 0.2
            if pair.fit(at, to) > own + margin:
                return other
    return None


def negation(pair: Alignment) -> Iterator[str]:
    for at, word in enumerate(pair.said):
        if word.has("negation"):
            origins = [pair.origin[to] for to in _scope(pair.said, at)[:2] if to in pair.origin]
            denies = _denies(pair.source, pair.said, at)
            if origins and not any(denies & _around(pair.source, to) for to in origins):
                yield f'the source has no "{word.text}" there'
    for to, word in enumerate(pair.source):
        if word.has("negation"):
            scope = _scope(pair.source, to)
            uses = [at for at, origin in pair.origin.items() if origin in scope]
            denies = _denies(pair.said, pair.source, to)
            stated = len(uses) >= 2 or any(
                pair.origin[at] == scope[0] and pair.fit(at, scope[0]) > 0 for at in uses
            )
            if stated and not any(denies & _around(pair.said, at) for at in uses):
                yield f'the source says "{phrase(pair.source[to : scope[0] + 1])}"'


def prefixes(pair: Alignment) -> Iterator[str]:
    """Finds `effective` for `ineffective`, and the reverse."""
    for at, word in enumerate(pair.said):
        for to, other in enumerate(pair.source):
            if (
                (_negates(word, other) or _negates(other, word))
                and _is_negated(pair.said, at) == _is_negated(pair.source, to)
                and pair.fit(at, to) > (pair.fit(at, pair.origin[at]) if at in pair.origin else 0)
            ):
                yield f'the source says "{other.text}", not "{word.text}"'


def _negates(word: Word, other: Word) -> bool:
    """Whether `word` is `other` with a negative prefix."""
    text, base = word.text.lower(), other.text.lower()
    return len(base) > 3 and text.endswith(base) and text.removesuffix(base) in _NEGATIVE_PREFIXES


def _denies(words: Sequence[Word], others: Sequence[Word], negation_at: int) -> set[int]:
    """The places in `words` that could answer to the negation `others[negation_at]`."""
    shared = {word.stem for word in others}
    spoken_for = {_target(others, at) for at, word in enumerate(others) if word.has("negation")}
    spoken_for.discard(_target(others, negation_at))
    return {
        at
        for at, word in enumerate(words)
        if (word.has("negation") and _target(words, at) not in spoken_for)
        or (word.stem not in shared and word.has("negative"))
        or (word.stem not in shared and any(_negates(word, other) for other in others))
    }


def _target(words: Sequence[Word], at: int) -> str:
    return next((words[to].stem for to in following(words, at)), "")


def _around(words: Sequence[Word], at: int) -> set[int]:
    """The places from which a negation reaches `words[at]`: near it, in its clause, with no `and` between."""
    return {
        to
        for to in range(max(0, at - 9), min(len(words), at + 4))
        if words[to].clause == words[at].clause
        and not any_has(words[min(at, to) : max(at, to)], "conjunction")
    }


def _scope(words: Sequence[Word], at: int) -> list[int]:
    return [to for to in following(words, at)[:3] if at in _around(words, to)]


def _is_negated(words: Sequence[Word], at: int) -> bool:
    before = [word for word in words[max(0, at - 4) : at] if word.clause == words[at].clause]
    return any_has(before, "negation") or any_has(before[-1:], "lessening")
