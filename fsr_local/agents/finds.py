"""The evidence that searches have turned up, with repeats merged and disputes kept apart."""

import re
from dataclasses import dataclass

from fsr_local.workspace.evidence import Evidence, Span

_SAME_WORDS, _SAME_POINT = 0.8, 0.5
# With fewer terms than this a statement takes its meaning from its heading.
_SELF_SUFFICIENT = 9
_MOST_SOURCES = 3
_TELLING = re.compile(r"\d+(?:[.,]\d+)*|\b(?:not|no|never|cannot|without|не|нет)\b|n't|[不没未无]", re.I)


@dataclass(eq=False)
class Find:
    """`passages` are those that hold the evidence; `text` is its words with their subject."""

    evidence: Evidence
    text: str
    terms: frozenset[str]
    passages: list[str]
    specificity: float
    clarity: float


class Finds:
    def __init__(self) -> None:
        self.all: list[Find] = []
        self._holding: dict[str, list[Find]] = {}

    def mention(self, term: str) -> bool:
        return term in self._holding

    def add(self, new: Find) -> None:
        """A near-duplicate joins the evidence that it repeats, as one more source."""
        for old in self._alike(new, _SAME_WORDS):
            same_subject = old.evidence.subject == new.evidence.subject or len(old.terms) >= _SELF_SUFFICIENT
            if same_subject and _telling(old.evidence.text) == _telling(new.evidence.text):
                spans = old.evidence.spans
                if all(span.source != new.evidence.spans[0].source for span in spans):
                    spans = (*sorted(spans + new.evidence.spans, key=_is_second_hand),)[:_MOST_SOURCES]
                    old.evidence = Evidence(spans[0].text, spans)
                old.passages += new.passages
                return
        self.all.append(new)
        for term in new.terms:
            self._holding.setdefault(term, []).append(new)

    def rivals(self, find: Find) -> list[Find]:
        """Other sources that say much the same, but with another number or with a negation."""
        source = find.evidence.spans[0].source
        others = [old for old in self._alike(find, _SAME_POINT) if old.evidence.spans[0].source != source]
        return [old for old in others if differ(old.evidence.text, find.evidence.text)]

    def _alike(self, find: Find, share: float) -> list[Find]:
        """Those that have this share of their terms in common with it. Any such has one of its rarest."""
        rarest = sorted(find.terms, key=lambda term: (len(self._holding.get(term, ())), term))
        probes = rarest[: int(len(rarest) * (1 - share)) + 1]
        near = dict.fromkeys(old for term in probes for old in self._holding.get(term, ()))
        return [old for old in near if len(old.terms & find.terms) >= share * len(old.terms | find.terms)]


def _is_second_hand(span: Span) -> bool:
    return span.source.kind == "reprint"


def differ(one: str, other: str) -> bool:
    """Whether their numbers or negations conflict."""
    mine, theirs = _telling(one), _telling(other)
    return "not" in mine ^ theirs or bool(mine - theirs and theirs - mine)


def _telling(text: str) -> set[str]:
    return {word if word[0].isdigit() else "not" for word in _TELLING.findall(text)}
