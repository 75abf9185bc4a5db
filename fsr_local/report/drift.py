"""Rules for a sentence that claims more than its evidence. Each yields a reason for every fault."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from fsr_local.report.alignment import Alignment, any_has, following, phrase
from fsr_local.report.wording import Word

# The cues that a sentence may not drop, and the cues that may stand in for each.
_QUALIFIERS = {
    "hedge": ("hedge", "soft", "limit", "opinion"),
    "limit": ("hedge", "soft", "limit"),
    "opinion": ("opinion", "speech"),
    "association": ("symmetric", "hedge", "limit"),
}


def qualifiers(pair: Alignment) -> Iterator[str]:
    """Finds `does` for `may`, `parents` for `some parents`, and a belief given as a fact."""
    for to, word in enumerate(pair.source):
        for cue, substitutes in _QUALIFIERS.items():
            # "Is associated with" is a claim; "the costs associated with" is not.
            if not word.has(cue) or (cue == "association" and not any_has(pair.source[:to][-2:], "passive")):
                continue
            scope = following(pair.source, to)[: 8 if cue == "opinion" else 4]
            if not scope:  # As in "X, critics argue."
                scope = [at for at in range(to) if pair.source[at].sentence == word.sentence][-8:]
                scope = [at for at in scope if pair.source[at].content]
            if _states(pair, scope) and not _keeps(pair, to, scope, substitutes):
                yield f'the source qualifies this with "{word.text}"'


def _states(pair: Alignment, places: Sequence[int]) -> bool:
    return bool(places) and 2 * sum(to in pair.taken for to in places) >= len(places)


def _keeps(pair: Alignment, to: int, scope: Sequence[int], substitutes: Sequence[str]) -> bool:
    """Whether the sentence has `source[to]`, or a substitute that is not copied from some other place."""
    cue = pair.source[to]
    others = {word.stem for at, word in enumerate(pair.source) if word.sentence == cue.sentence and at != to}
    start = min(at for at, origin in pair.origin.items() if origin in scope)
    for at, word in enumerate(pair.said):
        near = -2 <= start - at <= 4 if word.stem == cue.stem else 0 < start - at <= 2
        if (word.stem == cue.stem or word.has(*substitutes)) and (near or word.stem not in others):
            return True
    return False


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


def groups(pair: Alignment) -> Iterator[str]:
    """Finds `children` for `children who snore`."""
    for to, word in enumerate(pair.source):
        if word.has("restriction") and to - 1 in pair.taken and pair.source[to - 1].clause == word.clause:
            rest = following(pair.source, to)
            if pair.taken.isdisjoint(rest[:3]) and not pair.taken.isdisjoint(rest[3:]):
                yield f'the source says this only of "{phrase(pair.source[to - 1 : rest[2] + 1])}"'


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


def subjects(pair: Alignment) -> Iterator[str]:
    """Finds a claim moved to a new subject, to that of another sentence, or across a contrast."""
    content = [at for at, word in enumerate(pair.said) if word.content and not word.has("frame")]
    if content and pair.in_context(pair.said[content[0]]):  # "cells" in "Lithium cells" is no new seam.
        content = [
            at for at in content if at in pair.borrowed or not pair.in_context(pair.said[at])
        ] or content
    home = [pair.source[pair.origin[at]].clause if at in pair.origin else None for at in content]
    seam = next((step for step, clause in enumerate(home) if clause != home[0]), None)
    if seam is None or home[seam] is None or pair.said[content[seam]].clause != pair.said[content[0]].clause:
        return
    to = pair.origin[content[seam]]
    before = [word for word in pair.source[:to] if word.clause == home[seam]]
    own = [word for word in before if word.content and not word.has("frame")]
    dropped = own and not any(map(pair.in_sentence, own))
    if home[0] is None:
        general = any_has(before, "anaphor", "article")
        moved = dropped and not general and (content[seam - 1] in pair.borrowed or len(own) == seam == 1)
        # A pronoun may only give way to a subject that the context names.
        moved = moved or (not own and any_has(before, "anaphor") and set(content[:seam]) <= set(pair.new))
    elif pair.source[pair.origin[content[0]]].sentence != pair.source[to].sentence:
        theirs = [word for word in pair.source if word.sentence == pair.source[to].sentence]
        subject = {pair.said[at].stem for at in content[:seam]}
        moved = not (
            any_has(theirs, "anaphor")
            or theirs[0].has("article")
            or any(word.stem in subject for word in theirs)
            or any_has(pair.said[content[seam - 1] : content[seam]], "coordinator")
        )
    else:
        first = pair.origin[content[0]]
        opening = [word for word in pair.source[:first] if word.clause == home[0]]
        pronoun = first > to and all(map(pair.in_sentence, own)) and any_has(before, "anaphor")
        moved = (dropped or pronoun) and any_has(before + opening, "contrast") and home[0] not in home[seam:]
    if moved:
        yield f'the source does not say this of "{phrase(pair.said[content[0] : content[seam - 1] + 1])}"'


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
        if len(new) >= spare + 2 or (new and not spare and pair.said[clause[0]].has("joint")):
            yield f'"{phrase(pair.said[new[0] : new[-1] + 1])}" is not in the source'


def borrowings(pair: Alignment) -> Iterator[str]:
    """Finds a further clause that rests on the context alone."""
    parts = accumulate(word.has("coordinator") for word in pair.said)
    keys = [(word.clause, part) for word, part in zip(pair.said, parts, strict=True)]
    for _, group in groupby(range(len(keys)), key=keys.__getitem__):
        part = [at for at in group if pair.said[at].content]
        if len(part) > 2 and part[0] > min(pair.origin) and all(at in pair.borrowed for at in part):
            yield f'"{phrase(pair.said[part[0] : part[-1] + 1])}" is not in the cited sentence'


def substitutions(pair: Alignment) -> Iterator[str]:
    """Finds a new word in the very place of another. Only a model can tell whether they mean the same."""
    for at in pair.new:
        for to, other in enumerate(pair.source):
            if (
                other.content
                and not pair.in_sentence(other)
                and _frame(pair.said, at) == _frame(pair.source, to)
            ):
                yield f'the source says "{other.text}", not "{pair.said[at].text}"'


def _frame(words: Sequence[Word], at: int) -> list[str]:
    return [words[to].stem if 0 <= to < len(words) else "" for to in (at - 1, at + 1)]
