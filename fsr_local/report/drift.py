"""Rules for a sentence that claims more than its evidence. Each yields a reason for every fault."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from fsr_local.report.alignment import Alignment, any_has, following, phrase

# The cues that a sentence may not drop, and the cues that may stand in for each.
_QUALIFIERS = {
    "hedge": ("hedge", "soft", "limit", "opinion"),
    "limit": ("hedge", "soft", "limit"),
    "opinion": ("opinion", "speech"),
}


def qualifiers(pair: Alignment) -> Iterator[str]:
    """Finds `does` for `may`, `parents` for `some parents`, and a belief given as a fact."""
    for to, word in enumerate(pair.source):
        for cue, substitutes in _QUALIFIERS.items():
            if not word.has(cue):
                continue
            scope = following(pair.source, to)[: 8 if cue == "opinion" else 4]
            if not scope:  # As in "X, critics argue."
                scope = [at for at in range(to) if pair.source[at].sentence == word.sentence][-8:]
                scope = [at for at in scope if pair.source[at].content]
            if _states(pair, scope) and not _keeps(pair, to, substitutes):
                yield f'the source qualifies this with "{word.text}"'


def _states(pair: Alignment, places: Sequence[int]) -> bool:
    return bool(places) and 2 * sum(to in pair.taken for to in places) >= len(places)


def _keeps(pair: Alignment, to: int, substitutes: Sequence[str]) -> bool:
    """Whether the sentence has `source[to]`, or a substitute that is not just copied from another place."""
    stem = pair.source[to].stem
    copied = {word.stem for word in pair.source if word.sentence == pair.source[to].sentence}
    return any(
        word.stem == stem
        or (word.has(*substitutes) and (word.stem not in copied or word.has(substitutes[0])))
        for word in pair.said
    )


def conditions(pair: Alignment) -> Iterator[str]:
    for to, word in enumerate(pair.source):
        if not word.has("condition") or any_has(pair.said, "condition"):
            continue
        scope = following(pair.source, to)[:6]
        # What a condition governs is the rest of its clause, or else the clause after it.
        near = [
            at for at, other in enumerate(pair.source) if other.content and other.sentence == word.sentence
        ]
        governed = [at for at in near if at < to and pair.source[at].clause >= word.clause - 1][-5:]
        governed = governed or [at for at in near if pair.source[at].clause > word.clause][:5] or near
        if scope and _states(pair, governed) and not any(at in pair.taken for at in scope[-3:]):
            yield f'the source adds the condition "{phrase(pair.source[to : scope[-1] + 1])}"'


def causes(pair: Alignment) -> Iterator[str]:
    for at, word in enumerate(pair.said):
        if not word.has("cause"):
            continue
        sides = [
            [pair.source[to].sentence for place, to in pair.origin.items() if (place < at) == before]
            for before in (True, False)
        ]
        homes = {max(side, key=side.count) for side in sides if side}
        home = [other for other in pair.source if other.sentence == max(homes, default=0)]
        if len(homes) == 2:  # Two sentences are fused, so the later one must open with the link.
            given = any_has(home[:4], "cause") or (
                home[0].has("anaphor") and any_has(home, "cause", "reason")
            )
        else:
            unused = [other for other in home if not pair.in_sentence(other)]
            given = any_has(home, "cause") or any_has(unused, "reason")
        if not given:
            yield f'the source gives no cause, so "{word.text.strip(", ")}" is not backed'


def absolutes(pair: Alignment) -> Iterator[str]:
    for word in pair.said:
        if word.has("absolute") and not any_has(pair.drawn_on, "absolute", "total"):
            yield f'the source does not say "{word.text}"'


def additions(pair: Alignment) -> Iterator[str]:
    """Finds new words that replace nothing: a paraphrase spends about as many words as it brings."""
    spare = sum(word.content and not pair.in_sentence(word) for word in pair.drawn_on)
    for _, group in groupby(range(len(pair.said)), key=lambda at: pair.said[at].clause):
        clause = list(group)
        new = [at for at in clause if at in pair.new]
        if len(new) >= spare + 2:
            yield f'"{phrase(pair.said[new[0] : new[-1] + 1])}" is not in the source'
