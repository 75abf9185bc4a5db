"""A Kiwix ZIM file, such as Wikipedia, in the place of a search engine and its sites."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

from fsr_local.errors import UsageError
from fsr_local.extras import require
from fsr_local.text.terms import terms

_MOST_WORDS = 12


class Kiwix:
    def __init__(self, file: Path, language: str) -> None:
        require("kiwix")
        from libzim.reader import Archive

        try:
            self._archive = Archive(file)
        except RuntimeError as error:
            raise UsageError(f"{file} is missing, or is not a whole ZIM file. Check --search.") from error
        if not self._archive.has_fulltext_index:
            raise UsageError(f"{file} has no full-text index. Get an edition that has one.")
        self._prefix, self._language = f"zim://{quote(file.stem)}/", language

    def search(self, query: str, count: int) -> list[str]:
        """Its search wants every word, so the commonest are left out until there are enough results."""
        words = [word for word in dict.fromkeys(re.findall(r"\w+", query)) if terms(word, self._language)]
        sizes = {word: self._find([word], 0)[0] for word in words[:_MOST_WORDS]}
        words = sorted(filter(sizes.__getitem__, sizes), key=sizes.__getitem__)
        paths: dict[str, None] = {}
        while words and len(paths) < count:
            paths |= dict.fromkeys(self._find(words, count)[1])
            words.pop()
        return [self._prefix + quote(path) for path in paths][:count]

    def article(self, url: str) -> tuple[str, bytes]:
        """Its content type and its bytes."""
        item = self._archive.get_entry_by_path(unquote(url.removeprefix(self._prefix))).get_item()
        return item.mimetype, bytes(item.content)

    def _find(self, words: list[str], count: int) -> tuple[int, list[str]]:
        from libzim.search import Query, Searcher

        search = Searcher(self._archive).search(Query().set_query(" ".join(words)))
        return search.getEstimatedMatches(), list(search.getResults(0, count))
