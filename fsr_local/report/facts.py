"""Rules for the hard facts of a sentence. Each yields a reason for every fault that it finds."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from fsr_local.report.alignment import Alignment, any_has, clause_of, following, phrase
from fsr_local.report.wording import Word

# A rival must fit a word's place better than the word's own origin by this much, about one close neighbour.
_MARGIN = 0.7
_BOUNDS = ("over", "under", "about")
_NEGATIVE_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "не", "без", "бес")


def numbers(pair: Alignment) -> Iterator[str]:
    given = [to for to, word in enumerate(pair.source) if word.value]
    for at, word in enumerate(pair.said):
        if not word.value:
            continue
        bound = _bound(pair.said, at)
        same = [to for to in given if _equal(word, pair.source[to], rounded=bound == "about")]
        fits = {to: pair.fit(at, to) for to in given}
        rival = max((to for to in given if to not in same), key=fits.__getitem__, default=None)
        if not same:
            # A spelled "one" is mostly an article or a pronoun, unless it stands where a number stood.
            article = word.value == "1" and word.tags and (rival is None or fits[rival] < 2)
            if not article and not _names_subject(pair, at):
                yield f"the number {word.text} is not in the source"
        elif word.unit and all(_unit_differs(word, pair.source[to]) for to in same):
            yield f"the source gives {word.text} in another unit"
        elif all(_bound_differs(bound, _bound(pair.source, to)) for to in same):
            yield f'the source has "{phrase(pair.source[max(0, same[0] - 2) : same[0] + 1])}"'
        elif (
            rival is not None
            and pair.source[rival].unit in (word.unit, pair.source[same[0]].unit)
            and fits[rival] > max(fits[to] for to in same) + _MARGIN
        ):
            yield f"the source has {pair.source[rival].text} there, not {word.text}"


def _equal(ours: Word, theirs: Word, rounded: bool) -> bool:
    if ours.value == theirs.value or not rounded or max(ours.value.count("."), theirs.value.count(".")) > 1:
        return ours.value == theirs.value
    value, exact = Decimal(ours.value), Decimal(theirs.value)
    last_digit = Decimal(10) ** int(value.normalize().as_tuple().exponent)
    return abs(value - exact) <= min(last_digit / 2, abs(exact) / 20)


def _unit_differs(ours: Word, theirs: Word) -> bool:
    return ours.unit != theirs.unit and bool(theirs.unit)


def _bound(words: Sequence[Word], at: int) -> str:
    before = [word for word in words[max(0, at - 2) : at] if word.text not in "$€£"][-1:]
    return next((cue for cue in _BOUNDS for word in before if word.has(cue)), "")


def _bound_differs(ours: str, theirs: str) -> bool:
    return ours != theirs and ({ours, theirs} == {"over", "under"} or (theirs == "under" and not ours))


def _names_subject(pair: Alignment, at: int) -> bool:
    """Whether the number belongs to a name in the context, as in `Python 3.11`."""
    wanted = [word.stem for word in pair.said[max(0, at - 1) : at + 1]]
    return any([a.stem, b.stem] == wanted and a.text[0].isupper() for a, b in pairwise(pair.context))


def names(pair: Alignment) -> Iterator[str]:
    known = [*pair.source, *pair.context]
    stems = {word.stem.lower().removesuffix("s") for word in known}
    initials = "".join(word.text[0] for word in known if word.content).upper()
    for at, word in enumerate(pair.said):
        if not word.name:
            continue
        short = word.text.removesuffix("s")
        abbreviates = short.isupper() and len(short) > 1 and short in initials
        if word.stem.lower().removesuffix("s") not in stems and not abbreviates and not word.tagged("unit"):
            yield f"the name {word.text} is not in the source"
        elif not abbreviates and (other := _displaced_name(pair, at)):
            yield f"the source says this of {other.text}, not of {word.text}"
    opener = pair.said[0]
    if opener.content and opener.text.istitle() and (other := _displaced_name(pair, 0)):
        yield f"the source says this of {other.text}, not of {opener.text}"


def _displaced_name(pair: Alignment, at: int) -> Word | None:
    """A name that the sentence lacks, and that stands in the evidence where `said[at]` stands."""
    for to, other in enumerate(pair.source):
        if other.name and not pair.in_sentence(other) and not other.tagged("unit"):
            origin = pair.origin.get(at)
            if origin is not None and 0 < to - origin <= 3 and pair.source[origin].clause == other.clause:
                continue  # The sentence shortens a long name.
            if _same_run(pair, at, to, 1) + _same_run(pair, at, to, -1) >= 2 and (
                origin is None or pair.fit(at, to) > pair.fit(at, origin) + _MARGIN
            ):
                return other
    return None


def _same_run(pair: Alignment, at: int, to: int, step: int) -> int:
    """How many words in a row are the same on one side of `said[at]` and `source[to]`, within the clause."""
    run = 0
    while 0 <= (a := at + step * (run + 1)) < len(pair.said) and 0 <= (b := a - at + to) < len(pair.source):
        if pair.said[a].stem != pair.source[b].stem or pair.source[b].clause != pair.source[to].clause:
            break
        run += 1
    return run


def roles(pair: Alignment) -> Iterator[str]:
    """Finds `B beats A` for `A beats B`: the same words in the middle, and their two sides exchanged."""
    for at, to in pair.origin.items():
        word = pair.said[at]
        if word.text != pair.source[to].text or word.value or word.name:
            continue
        if _voice(pair.said, at) != _voice(pair.source, to) or any_has(clause_of(pair.said, at), "symmetric"):
            continue
        left, right = _side(pair.said, at, -1), _side(pair.said, at, 1)
        was_left, was_right = _side(pair.source, to, -1), _side(pair.source, to, 1)
        went_left = (left & was_right) - was_left - right
        went_right = (right & was_left) - was_right - left
        if went_left and went_right and not _comparison_turned(pair):
            yield f'the two sides of "{word.text}" are exchanged'


def _voice(words: Sequence[Word], at: int) -> list[str]:
    return [
        side
        for side, to in (("before", at - 1), ("after", at + 1))
        if 0 <= to < len(words) and words[to].has("passive")
    ]


def _side(words: Sequence[Word], at: int, step: int) -> set[str]:
    """The stems of the nearest content words on one side, up to the end of the clause or an `and`."""
    stems: list[str] = []
    at += step
    while 0 <= at < len(words) and words[at].clause == words[at - step].clause and len(stems) < 4:
        if words[at].has("coordinator") and words[at].text != "to":
            break
        if words[at].content:
            stems.append(words[at].stem)
        at += step
    return set(stems)


def _comparison_turned(pair: Alignment) -> bool:
    """Whether the sentence says `B is slower than A` for `A is faster than B`."""
    ours, theirs = (
        next((at for at, word in enumerate(words) if word.text in ("than", "чем", "比")), None)
        for words in (pair.said, pair.source)
    )
    if ours is None or theirs is None:
        return False
    moved = [pair.origin[at] < theirs for at in following(pair.said, ours)[:2] if at in pair.origin]
    return any(moved) and any(_opposite_in_place(pair, at) for at in range(ours))


def direction(pair: Alignment) -> Iterator[str]:
    for at, word in enumerate(pair.said):
        if (other := _opposite_in_place(pair, at)) and not _comparison_turned(pair):
            yield f'the source says "{other.text}", not "{word.text}"'


def _opposite_in_place(pair: Alignment, at: int) -> Word | None:
    poles = pair.said[at].tagged("pole")
    if not poles:
        return None
    opposites = {f"pole:{pole[:-1]}{'-' if pole[-1] == '+' else '+'}" for pole in poles}
    own = pair.fit(at, pair.origin[at]) if at in pair.origin else 0
    for to, other in enumerate(pair.source):
        if other.has(*opposites) and _is_negated(pair.said, at) == _is_negated(pair.source, to):
            margin = _MARGIN if to in pair.taken else 0.2
            if pair.fit(at, to) > own + margin:
                return other
    return None


def negation(pair: Alignment) -> Iterator[str]:
    for at, word in enumerate(pair.said):
        if word.has("negation"):
            origins = [pair.origin[to] for to in following(pair.said, at)[:2] if to in pair.origin]
            denies = _denies(pair.source, pair.said)
            if origins and not any(denies & _around(pair.source, to) for to in origins):
                yield f'the source has no "{word.text}" there'
    for to, word in enumerate(pair.source):
        if word.has("negation"):
            scope = following(pair.source, to)[:3]
            uses = [at for at, origin in pair.origin.items() if origin in scope]
            denies = _denies(pair.said, pair.source)
            stated = len(uses) >= 2 or (uses and pair.origin[uses[0]] == scope[0])
            if stated and not any(denies & _around(pair.said, at) for at in uses):
                yield f'the source says "{phrase(pair.source[to : scope[0] + 1])}"'
    for ours, theirs in ((pair.said, pair.source), (pair.source, pair.said)):
        spellings = {word.text.lower() for word in ours}
        for word in ours:
            for at, other in enumerate(theirs):
                if not _negates(word, other) or other.text.lower() in spellings or _is_negated(theirs, at):
                    continue
                if all(word.stem != third.stem for third in theirs):
                    source, said = (other, word) if ours is pair.said else (word, other)
                    yield f'the source says "{source.text}", not "{said.text}"'


def _negates(word: Word, other: Word) -> bool:
    """Whether `word` is `other` with a negative prefix."""
    text, base = word.text.lower(), other.text.lower()
    return len(base) > 3 and text.endswith(base) and text.removesuffix(base) in _NEGATIVE_PREFIXES


def _denies(words: Sequence[Word], others: Sequence[Word]) -> set[int]:
    """The places in `words` of negations, and of words that `others` may have turned into one."""
    shared = {word.stem for word in others}
    return {
        at
        for at, word in enumerate(words)
        if word.has("negation")
        or (word.stem not in shared and word.has("negative"))
        or (word.stem not in shared and any(_negates(word, other) for other in others))
        or word.text.lower() == "non"
    }


def _around(words: Sequence[Word], at: int) -> set[int]:
    """The places from which a negation reaches `words[at]`."""
    return {
        to for to in range(max(0, at - 9), min(len(words), at + 4)) if words[to].clause == words[at].clause
    }


def _is_negated(words: Sequence[Word], at: int) -> bool:
    return any(
        word.has("negation") and word.clause == words[at].clause for word in words[max(0, at - 4) : at]
    )
