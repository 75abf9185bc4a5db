"""Deals a round's best evidence out to the todos.

The user's question picks a slate, and each narrower question is dealt what is on its point. With equal quotas
and no slate, a small model's weaker questions cost a quarter of the coverage.
"""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from fsr_local.agents.pool import ON_POINT_ANSWER, Pool, labelled
from fsr_local.agents.question import about, compared
from fsr_local.workspace.evidence import Evidence

Slate = dict[str, list[Evidence]]
"""For each question its evidence, best first."""

# The likeness, beyond the whole question, at which a statement is on a narrower question's point.
_ON_POINT = 0.2
# The user's question keeps its best few, and whatever answers it better by this many logits.
_CORE, _NO_WORSE = 2, 1.0
_NEARER = 0.1
_PASSAGES, _PASSAGES_A_SIDE = 20, 16


def slate(pool: Pool, count: int, taken: Sequence[Evidence]) -> Slate:
    """The best new evidence, in equal shares for the parts that the user asked."""
    shares: Slate = {}
    for done, part in enumerate(pool.parts):
        picked = [item for share in shares.values() for item in share]
        wanted = -((len(picked) - count) // (len(pool.parts) - done))
        shares[part] = shortlist(pool, part, part, wanted, [*taken, *picked])
    return _sorted_out(pool, shares) if pool.parts[1:] else shares


def _sorted_out(pool: Pool, shares: Slate) -> Slate:
    """An earlier part picks first. What is plainly nearer another part then goes there."""
    parts, moved = list(shares), dict[str, list[Evidence]]()
    for own, share in enumerate(shares.values()):
        texts = [*map(labelled, share)]
        for item, text, row in zip(
            share, texts, pool.meaning.likeness(texts, parts, pool.question), strict=True
        ):
            nearest = parts[int(row.argmax())]
            if row.max() > row[own] + _NEARER:
                theirs, ours = (pool.meaning.answers(part, [text])[0] for part in (nearest, parts[own]))
                moved.setdefault(nearest, []).extend([item] * bool(theirs > ours - _NO_WORSE))
    gone = {item for items in moved.values() for item in items}
    kept = {part: [item for item in share if item not in gone] for part, share in shares.items()}
    return {
        part: [item for pair in zip_longest(kept[part], moved.get(part, [])) for item in pair if item]
        for part in parts
    }


def shortlist(pool: Pool, todo: str, query: str, count: int, taken: Sequence[Evidence]) -> list[Evidence]:
    """As `Pool.pick`, but a comparison hears each of its sides in turn."""
    lists: list[list[Evidence]] = []
    for side in (sides := compared(todo)):
        pool.search(narrowed := about(side, todo), _PASSAGES_A_SIDE)
        said = [*taken, *(item for found in lists for item in found)]
        lists.append(pool.pick(narrowed, query, -(-count // len(sides)), said, side))
    fair = [item for turn in zip_longest(*lists) for item in turn if item][:count]
    return fair + (pool.pick(todo, query, count - len(fair), [*taken, *fair]) if len(fair) < count else [])


def searched(pool: Pool, todo: str, query: str, count: int, taken: Sequence[Evidence]) -> list[Evidence]:
    """A shortlist, after a search of its own."""
    pool.search(query, _PASSAGES)
    return shortlist(pool, todo, query, count, taken)


def deal(pool: Pool, offered: Slate, questions: Sequence[str]) -> Slate:
    """Each piece goes to the narrower question whose point it is on, and else stays with the user's."""
    narrower = [question for question in questions if question not in offered]
    dealt: Slate = {question: [] for question in [*offered, *narrower]}
    for part, share in offered.items():
        texts = [*map(labelled, share)]
        likeness = pool.meaning.likeness(texts, narrower, pool.question)
        for column, question in enumerate(narrower):
            near = np.flatnonzero(likeness[:, column] >= _ON_POINT)
            own, wider = (pool.meaning.answers(q, [texts[i] for i in near]) for q in (question, part))
            likeness[near, column] *= own > np.maximum(wider - _NO_WORSE, ON_POINT_ANSWER)
        likeness[:_CORE] = 0
        for item, row in zip(share, likeness, strict=True):
            dealt[narrower[int(row.argmax())] if row.max(initial=0) >= _ON_POINT else part].append(item)
    return dealt
