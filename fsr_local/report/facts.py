"""Rules for numbers, names and who does what. Each yields a reason for every fault that it finds."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from fsr_local.report.alignment import MARGIN, Alignment, any_has, clause_of, phrase
from fsr_local.report.wording import Word

_BOUNDS = ("over", "under", "about", "step", "goal")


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
            and _is_year(word) == _is_year(pair.source[rival])
            and fits[rival] > max(fits[to] for to in same) + MARGIN
        ):
            yield f"the source has {pair.source[rival].text} there, not {word.text}"


def _equal(ours: Word, theirs: Word, rounded: bool) -> bool:
    if ours.value == theirs.value or not rounded or max(ours.value.count("."), theirs.value.count(".")) > 1:
        return ours.value == theirs.value
    value, exact = Decimal(ours.value), Decimal(theirs.value)
    last_digit = Decimal(10) ** int(value.normalize().as_tuple().exponent)
    return abs(value - exact) <= min(last_digit / 2, abs(exact) / 10)


def _is_year(word: Word) -> bool:
    return len(word.text) == 4 and "1000" <= word.text <= "2100" and word.text.isdigit()


def _unit_differs(ours: Word, theirs: Word) -> bool:
    return ours.unit != theirs.unit and bool(theirs.unit)


def _bound(words: Sequence[Word], at: int) -> str:
    before = [word for word in words[max(0, at - 2) : at] if word.text not in "$€£"][-1:]
    return next((cue for cue in _BOUNDS for word in before if word.has(cue)), "")


def _bound_differs(ours: str, theirs: str) -> bool:
    return {ours, theirs} in ({"over", "under"}, {"step", "goal"}) or (theirs == "under" and not ours)


def _names_subject(pair: Alignment, at: int) -> bool:
    """Whether the number belongs to a name in the context, as in `Python 3.11` or `三峡`."""
    spelled = bool(pair.said[at].tags) and not pair.said[at].unit
    wanted = [
        word.text for word in (pair.said[at : at + 2] if spelled else pair.said[max(0, at - 1) : at + 1])
    ]
    return any([a.text, b.text] == wanted and not a.text.islower() for a, b in pairwise(pair.context))


def names(pair: Alignment) -> Iterator[str]:
    known = [*pair.source, *pair.context]
    spellings = {spelling for word in known for spelling in _spellings(word)}
    initials = "".join(word.text[0] for word in known if word.content).upper()
    for at, word in enumerate(pair.said):
        if not word.name:
            continue
        short = word.text.removesuffix("s")
        abbreviates = short.isupper() and len(short) > 1 and short in initials
        if spellings.isdisjoint(_spellings(word)) and not abbreviates and not word.tagged("unit"):
            yield f"the name {word.text} is not in the source"
        elif not abbreviates and (other := _displaced_name(pair, at)):
            yield f"the source says this of {other.text}, not of {word.text}"
    opener = pair.said[0]
    if opener.content and opener.text.istitle() and (other := _displaced_name(pair, 0)):
        yield f"the source says this of {other.text}, not of {opener.text}"


def _spellings(word: Word) -> set[str]:
    """Forms under which a plural, `Bavarian` or `Nov` meets its name."""
    bare = {re.sub(r"s$|(?<=ia)n$", "", form.lower()) for form in (word.stem, word.text)}
    return bare | word.tagged("sense")


def _displaced_name(pair: Alignment, at: int) -> Word | None:
    """A name that the sentence lacks, and that stands in the evidence where `said[at]` stands."""
    origin = pair.origin.get(at)
    known = origin is not None and pair.source[origin].name
    for to, other in enumerate(pair.source):
        named = other.name or (known and other.content and other.text.istitle())
        if named and not pair.in_sentence(other) and not other.tagged("unit"):
            if origin is not None and 0 < to - origin <= 3 and pair.source[origin].clause == other.clause:
                continue  # The sentence shortens a long name.
            if _same_run(pair, at, to, 1) + _same_run(pair, at, to, -1) >= 2 and (
                origin is None or pair.fit(at, to) > pair.fit(at, origin) + MARGIN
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
        if word.text != pair.source[to].text or word.value or word.name or word.tagged("unit"):
            continue
        if _joints(pair.said, at) != _joints(pair.source, to) or any_has(
            clause_of(pair.said, at), "symmetric"
        ):
            continue
        left, right = _side(pair.said, at, -1), _side(pair.said, at, 1)
        was_left, was_right = _side(pair.source, to, -1), _side(pair.source, to, 1)
        went_left = (left & was_right) - was_left - right
        went_right = (right & was_left) - was_right - left
        if went_left and went_right and not pair.turned:
            yield f'the two sides of "{word.text}" are exchanged'


def places(pair: Alignment) -> Iterator[str]:
    """Finds `from 9 to 5` for `from 5 to 9`: two words, each led in by what led in the other."""
    leads = {
        (_lead(pair.said, at), _lead(pair.source, to)): pair.said[at]
        for at, to in pair.origin.items()
        if not any_has(clause_of(pair.said, at), "symmetric", "comparison")
    }
    for (now, was), word in leads.items():
        if now and was and now != was and (other := leads.get((was, now))):
            yield f'"{word.text}" and "{other.text}" have changed places'


def _lead(words: Sequence[Word], at: int) -> str:
    """The word before, or `^` at the start, or nothing where the order is free, as in a list."""
    if not at or words[at - 1].sentence != words[at].sentence:
        return "^"
    before = words[at - 1]
    free = before.has("coordinator", "passive", "article") and not before.has("goal")
    return "" if free or before.clause != words[at].clause else before.text.lower()


def _joints(words: Sequence[Word], at: int) -> list[str]:
    """The small words on either side. Where they change, as in a passive, the sides may rightly turn."""
    beside = [words[to] if 0 <= to < len(words) else words[at] for to in (at - 1, at + 1)]
    return ["" if word.content or word.has("article") else word.text.lower() for word in beside]


def _side(words: Sequence[Word], at: int, step: int) -> set[str]:
    """The stems of the nearest content words on one side, up to the end of the clause or an `and`."""
    stems: list[str] = []
    at += step
    while 0 <= at < len(words) and words[at].clause == words[at - step].clause and len(stems) < 4:
        if words[at].has("coordinator") and not words[at].has("goal"):
            break
        if words[at].content:
            stems.append(words[at].stem)
        at += step
    return set(stems)
