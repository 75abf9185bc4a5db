"""Ranks passages: BM25 over everything, then the encoder over the best."""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fsr_local.library import store
from fsr_local.library.records import Hit, is_address
from fsr_local.text.language import language_of, mostly_ascii
from fsr_local.text.terms import PAIRED, terms

if TYPE_CHECKING:
    from sqlite_utils import Database

    from fsr_local.llm.encoders import Encoder, Floats

# On SciFact, shortlists of 20 to 40 give the same nDCG@10, and so do weights of 0.6 and 0.7: 0.74.
SHORTLIST = 30
ENCODER_WEIGHT = 0.6
# Bounds the time of a search for a whole pasted document.
_MOST_TERMS = 200
_FEWEST_SOURCES = 5


class _Candidate(NamedTuple):
    id: int
    language: str
    hit: Hit


class Scope:
    """The sources of some folders and some pages, each text once, as the temporary table `scope`.

    `pages` gives each address its kind.
    """

    def __init__(self, db: "Database", folders: Sequence[Path], pages: Mapping[str, str]) -> None:
        db.conn.executescript(
            "DROP TABLE IF EXISTS temp.scope; CREATE TEMP TABLE scope (id INTEGER PRIMARY KEY)"
        )
        chosen: dict[str, tuple[int, str]] = {}
        for folder in folders:
            # Of copies the shortest path stands for all: "report" rather than "backup/report (1)".
            for digest, source, language in db.execute(
                """SELECT hash, sources.id, language FROM folders JOIN members ON folder = folders.id
                JOIN sources ON source = sources.id WHERE path = ? AND present AND problem = ''
                ORDER BY length(origin), origin""",
                [os.fsencode(folder)],
            ):
                chosen.setdefault(digest, (source, language))
        self.reprints = {url for url, kind in pages.items() if kind == "reprint"}
        for url in sorted(pages, key=self.reprints.__contains__):
            finding = "SELECT hash, id, language FROM sources WHERE origin = ?"
            for digest, source, language in db.execute(finding, [os.fsencode(url)]):
                chosen.setdefault(digest, (source, language))
        ids = json.dumps(sorted(source for source, _ in chosen.values()))
        db.execute("INSERT INTO scope SELECT value FROM json_each(?)", [ids])
        self.size = len(chosen)
        counts = Counter(language for _, language in chosen.values())
        self.languages = [language for language, _ in counts.most_common()]


def search(
    db: "Database", scope: Scope, query: str, limit: int, language: str | None, fuse: bool
) -> list[Hit]:
    if not language:
        plain = query.isascii() and scope.languages == ["en"]  # Spares loading the classifier.
        language = "en" if plain else language_of(query, scope.languages)
    wanted = _query_terms(query, language, scope.languages)
    if not wanted or limit < 1:
        return []
    candidates = _matches(db, scope, wanted, max(limit, SHORTLIST) if fuse else limit)
    hits = _fused(db, query, language, candidates) if fuse else [candidate.hit for candidate in candidates]
    return hits[:limit]


def pervades(db: "Database", scope: Scope, word: str) -> bool:
    if scope.size < _FEWEST_SOURCES or not (wanted := _query_terms(word, "en", scope.languages)):
        return False
    source = f"rowid >> {store.PASSAGE_BITS}"
    counting = f"SELECT count(DISTINCT {source}) FROM ranking WHERE ranking MATCH ? AND {source} IN scope"
    return bool(2 * db.execute(counting, [_any_of(wanted)]).fetchone()[0] > scope.size)


def _any_of(wanted: Sequence[str]) -> str:
    return " OR ".join(f'"{term}"' + "*" * _is_lone(term) for term in wanted)


def _query_terms(query: str, language: str, held: Sequence[str]) -> list[str]:
    """A document is stemmed in its own language, so the query is stemmed in each that the folders hold."""
    meaningful = " ".join(word for word in query.split() if terms(word, language))
    found = [term for each in dict.fromkeys([language, *held]) for term in terms(meaningful, each)]
    # The last character of a run adds nothing to the pair that ends in it.
    found = [term for last, term in pairwise(["", *found]) if not (_is_lone(term) and last.endswith(term))]
    return list(dict.fromkeys(found))[:_MOST_TERMS]


def _is_lone(term: str) -> bool:
    """A single character of a script that is indexed in pairs."""
    return len(term) == 1 and bool(PAIRED.match(term))


def _matches(db: "Database", scope: Scope, wanted: Sequence[str], limit: int) -> list[_Candidate]:
    """The best passages by BM25. Of those with the same words, the first original stands for all."""
    found: dict[str, _Candidate] = {}
    depth = 2 * limit
    while True:
        rows = db.execute(
            f"""SELECT passages.id, language, sources.id, origin, title, start, text, headings, page, score
            FROM (
                SELECT rowid AS id, -bm25(ranking) AS score FROM ranking
                WHERE ranking MATCH ? AND rowid >> {store.PASSAGE_BITS} IN scope ORDER BY score DESC LIMIT ?
            ) AS best JOIN passages USING (id) JOIN sources ON sources.id = best.id >> {store.PASSAGE_BITS}
            ORDER BY score DESC, origin, start""",
            [_any_of(wanted), min(depth, 1 << 62)],
        ).fetchall()
        for passage, language, source, origin, title, start, text, headings, page, score in rows:
            location, above = os.fsdecode(origin), tuple(json.loads(headings))
            path, url = (None, location) if is_address(location) else (Path(location), None)
            hit = Hit(source, path, url, title, start, start + len(text), text, above, page, score)
            words = headings + " ".join(text.split())
            if words not in found or found[words].hit.url in scope.reprints:
                found[words] = _Candidate(passage, language, hit)
        if len(found) >= limit or len(rows) < depth:
            return list(found.values())[:limit]
        depth *= 8


def _fused(db: "Database", query: str, language: str, candidates: Sequence[_Candidate]) -> list[Hit]:
    """Orders by a blend of both scores. Passages that the encoder cannot read keep their places."""
    hits = [candidate.hit for candidate in candidates]
    encoder, places = _encoder(language, candidates)
    if not encoder or len(places) < 2:
        return hits
    closeness = _vectors(db, encoder, [candidates[place] for place in places]) @ encoder.embed([query])[0]
    best = hits[0].score
    scores = [
        (1 - ENCODER_WEIGHT) * hits[place].score / best + ENCODER_WEIGHT * float(close)
        for place, close in zip(places, closeness, strict=True)
    ]
    ranked = sorted(zip(scores, places, strict=True), key=lambda pair: -pair[0])
    moved = dict(zip(places, ranked, strict=True))
    fused = []
    score = ranked[0][0]
    for place in range(len(hits)):
        score, origin = moved.get(place, (score, place))
        fused.append(replace(hits[origin], score=score))
    return fused


def _encoder(language: str, candidates: Sequence[_Candidate]) -> tuple["Encoder | None", list[int]]:
    """The encoder for this search, and the places of the passages that it can read."""
    from fsr_local.llm.encoders import Encoder

    english = [
        n for n, each in enumerate(candidates) if each.language == "en" and mostly_ascii(each.hit.text)
    ]
    if language != "en" or 2 * len(english) < len(candidates):
        multilingual = Encoder.load("mul")
        if multilingual or language != "en":
            return multilingual, list(range(len(candidates)))
    return Encoder.load("en"), english


def _vectors(db: "Database", encoder: "Encoder", candidates: Sequence[_Candidate]) -> "Floats":
    """A vector for each passage, computed on first use and kept."""
    import numpy as np

    kept = dict(
        db.execute(
            """SELECT passage, vector FROM vectors
            WHERE encoder = ? AND passage IN (SELECT value FROM json_each(?))""",
            [encoder.name, json.dumps([candidate.id for candidate in candidates])],
        )
    )
    if new := {passage: hit for passage, _, hit in candidates if passage not in kept}:
        texts = [". ".join(dict.fromkeys([hit.title, *hit.headings[-1:], hit.text])) for hit in new.values()]
        kept |= {passage: vector.tobytes() for passage, vector in zip(new, encoder.embed(texts), strict=True)}
        with store.writing(db):
            db.conn.executemany(
                "INSERT OR IGNORE INTO vectors SELECT id, ?, ? FROM passages WHERE id = ?",
                [(encoder.name, kept[passage], passage) for passage in new],
            )
    return np.stack([np.frombuffer(kept[candidate.id], np.float32) for candidate in candidates])
