"""How close two texts are, and how well a text answers a query, by the best models on disk."""

import copy
import re
import zlib
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from fsr_local.llm.encoders import Encoder, Floats, Reranker
from fsr_local.text.terms import terms

_BUCKETS = 1024
# The reranker's logits run from -11 to 11. Without it, other signs are brought to the same scale.
_LOWEST, _RANGE = -11.0, 22.0


class Meaning:
    def __init__(self, language: str) -> None:
        self.language = language
        self.terms = cache(lambda text: frozenset(terms(text, language)))
        self._encoder = Encoder.load(language)
        self._reranker = Reranker.load() if language == "en" else None
        self.usual_closeness = 0.5 if self._encoder else 0.1
        """Of two texts on one subject."""
        self._blinded: Callable[[str], str] = str
        self._vectors: dict[str, Floats] = {}
        self._scores: dict[tuple[str, str], float] = {}

    def ignoring(self, names: Sequence[str]) -> "Meaning":
        """The same, but blind to some names: what every source is about tells none of them apart."""
        blind = copy.copy(self)
        if names:
            named = "|".join(map(re.escape, names))
            pattern = re.compile(rf"(?: (?:in|of|for|by))?(?:^| )(?:{named})(?:'s)?(?![\w/-]| \d)", re.I)
            blind._blinded = cache(lambda t: rest if len(self.terms(rest := pattern.sub("", t))) > 1 else t)
        return blind

    def vectors(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text: from the encoder, or else from its terms."""
        texts = [*map(self._blinded, texts)]
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        self._vectors.update(
            zip(new, (self._encoder.embed if self._encoder else self._bags)(new), strict=True)
        )
        width = Encoder.DIMENSIONS if self._encoder else _BUCKETS
        return np.array([self._vectors[text] for text in texts], dtype=np.float32).reshape(-1, width)

    def closeness(self, texts: Sequence[str], others: Sequence[str]) -> Floats:
        """A row for each text, and a column for each of the others."""
        return _products(self.vectors(texts), self.vectors(others))

    def likeness(self, texts: Sequence[str], others: Sequence[str], beyond: str) -> Floats:
        """As `closeness`, leaving aside what they share with a third text, such as the question."""
        common = self.vectors([beyond])

        def rest(some: Sequence[str]) -> Floats:
            vectors = self.vectors(some)
            vectors -= _products(vectors, common) * common
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
            return vectors

        return _products(rest(texts), rest(others))

    def answers(self, query: str, texts: Sequence[str]) -> Floats:
        """For each text a logit from -11 to 11. Above 0 it plainly answers the query."""
        query = self._blinded(query)
        if not self._reranker:
            asked = self.terms(query)
            share = np.array(
                [len(asked & self.terms(text)) / (len(asked) or 1) for text in texts], np.float32
            )
            if self._encoder:
                share = (share + self.closeness(texts, [query])[:, 0]) / 2
            return _LOWEST + _RANGE * share
        new = [text for text in dict.fromkeys(texts) if (query, text) not in self._scores]
        self._scores.update(
            zip(((query, text) for text in new), self._reranker.score(query, new), strict=True)
        )
        return np.array([self._scores[query, text] for text in texts], dtype=np.float32)

    def _bags(self, texts: Sequence[str]) -> Floats:
        bags = np.zeros((len(texts), _BUCKETS), dtype=np.float32)
        for bag, text in zip(bags, texts, strict=True):
            bag[[zlib.crc32(term.encode()) % _BUCKETS for term in self.terms(text)]] = 1
            bag /= np.linalg.norm(bag) or 1
        return bags


def _products(rows: Floats, columns: Floats) -> Floats:
    # Not `@`: the threads of a matrix product would spin on, and slow the language model.
    products: Floats = np.einsum("id,jd->ij", rows, columns)
    return products
