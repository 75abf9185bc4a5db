"""The names and phrases that the sources keep coming back to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from fsr_local.agents.pool import Pool
from fsr_local.text.terms import terms
from fsr_local.workspace.evidence import Evidence

_TOKEN = re.compile(r"\w+(?:[-.']\w+)*|\S")
_LONGEST = 3
_WEIGHED = 120
# Words that carry meaning in a search but make no theme.
_PLAIN = frozenset(
    terms(
        """also often many much more most other several various different common new use used using include
        including based help make need well however example one two may like way important provide show such
        specific large high approach method technique study result research work paper propose first even
        get take good best able allow significant significantly recent typically some any all each not no
        only very just between through without"""
    )
)


def themes(pool: Pool, known: str, among: Sequence[Evidence], count: int) -> list[str]:
    """The weightiest phrases in some evidence that bring terms which the `known` text lacks, all distinct."""
    meaning = pool.meaning
    seen = old = meaning.terms(known)
    weights: dict[frozenset[str], dict[str, float]] = defaultdict(dict)
    spellings: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    uses: dict[frozenset[str], list[str]] = defaultdict(list)
    chosen = {item.text for item in among}
    present = set[frozenset[str]]()
    for find, weight in pool.weighed():
        evidence = find.evidence
        place = evidence.spans[0].source.hash + evidence.subject
        for phrase in _phrases(evidence.text, meaning.language):
            if not (key := meaning.terms(phrase)) <= seen:
                weights[key][place] = max(weight + 2 * (evidence.text in chosen), weights[key].get(place, 0))
                spellings[key][phrase] += 1
                uses[key].append(find.text)
                present.update([key] * (evidence.text in chosen))

    mass = {
        key: sum(places.values()) for key, places in weights.items() if len(places) > 1 and key in present
    }
    worth = {}
    for key in sorted(mass, key=lambda key: -mass[key] * len(key))[: _WEIGHED + 4 * count]:
        # A theme is what its sentences are about, as "Since" and "et al" are not.
        about = meaning.closeness(uses[key], [spellings[key].most_common(1)[0][0]]).mean()
        worth[key] = mass[key] * about**2 * len(key - seen) / len(key)
    found: list[str] = []
    for key in sorted(worth, key=lambda key: -worth[key]):
        if len(found) < count and 2 * len(key - seen) >= len(key) and not (key - old) & seen:
            found.append(spellings[key].most_common(1)[0][0])
            seen |= key
    return found


def _phrases(text: str, language: str) -> Iterator[str]:
    run: list[str] = []
    for token in _TOKEN.findall(text):
        said = terms(token, language)
        run = (
            [*run[1 - _LONGEST :], token] if said and not _PLAIN.issuperset(said) and len(token) < 30 else []
        )
        if run and not token[0].isdigit():
            yield from (" ".join(run[start:]) for start in range(len(run)))
