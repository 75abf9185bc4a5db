"""The tools for looking around, which both agents have: search, ls, grep and read_file, and line edits."""

from collections.abc import Callable
from itertools import islice

from fsr_local.agents.loop import RefusedError, Tool
from fsr_local.agents.pool import labelled
from fsr_local.agents.schemas import number, one_of, several, words
from fsr_local.agents.sifting import informative
from fsr_local.agents.study import Study
from fsr_local.errors import UsageError
from fsr_local.library import Source
from fsr_local.llm.engine import Schema
from fsr_local.workspace.evidence import Evidence, evidence_in
from fsr_local.workspace.files import INDEX, KNOWLEDGE, LOGS, SOURCES, TODOS

# About 250 tokens of English. The loop cuts what is still too long for the context.
_PAGE_CHARACTERS = 1000
_LISTED = 6
_PLACEHOLDERS = frozenset({"string", "query", "text", "search", "example", "none", "null", "todo", "pattern"})


def is_placeholder(text: str) -> bool:
    return not any(map(str.isalnum, text)) or text.strip(" .?<>[]_").lower() in _PLACEHOLDERS


class Desk:
    """One episode's view of the workspace, and the evidence that lies before the model.

    A path can be opened once it has been shown, and a line edited once it has been read. `find` gives a
    query's evidence, beside what was shown before. `edit` saves a file's new text, or refuses it.
    """

    def __init__(
        self,
        study: Study,
        find: Callable[[str, list[Evidence]], list[Evidence]],
        edit: Callable[[str, str], None] | None = None,
    ) -> None:
        self._study, self._find, self._save = study, find, edit
        self.shown: list[Evidence] = []
        self._seen: list[Evidence] = []
        self._queries: list[frozenset[str]] = []
        self._left = study.budget.steps
        self._paths = dict.fromkeys(path for path in (INDEX, TODOS, LOGS) if study.workspace.exists(path))
        self._open: tuple[str, int, int] | None = None

    def look_up(self, query: str) -> str:
        self._queries.append(self._study.meaning.terms(query))
        return self._show(self._find(query, self._seen))

    def choice(self, fewest: int, most: int) -> Schema:
        """The schema for a choice among the evidence shown."""
        count = len(self.shown)
        return several(one_of(range(1, count + 1)), max(1, min(fewest, count - 1)), min(most, count))

    def take(self, numbers: list[int]) -> list[Evidence]:
        shown, self.shown = self.shown, []
        return [shown[number - 1] for number in sorted(set(numbers))]

    def tools(self) -> list[Tool]:
        if self._left <= 0 or not self._study.fluent:
            return []
        tools = [Tool(self.search, {"query": words(100)})]
        if self._study.knowledge.notes:
            tools += [
                Tool(self.ls, {"folder": one_of([SOURCES, *self._study.knowledge.topics])}),
                Tool(self.grep, {"pattern": words(60)}),
                Tool(self.read_file, {"path": one_of(self._paths), "line": number(1, 9_999_999)}),
            ]
        if self._save and self._open and (self._open[0] == TODOS or self._open[0].startswith(KNOWLEDGE)):
            line = {"line": number(*self._open[1:])}
            written = line | {"text": words(300)}
            tools += [Tool(self.insert, written), Tool(self.replace, written), Tool(self.delete, line)]
        return tools

    def search(self, query: str) -> str:
        self._left -= 1
        asked = self._study.meaning.terms(query)
        if is_placeholder(query) or not asked:
            raise RefusedError("Search for words that a source might use.")
        if asked in self._queries:
            raise RefusedError("That search was already made. Try other words, or finish.")
        return self.look_up(query)

    def ls(self, folder: str) -> str:
        self._left -= 1
        paths = self._study.workspace.list(folder)[-2 * _LISTED :]
        self._paths |= dict.fromkeys(paths)
        return "\n".join(paths) or "No files."

    def grep(self, pattern: str) -> str:
        self._left -= 1
        if is_placeholder(pattern):
            raise RefusedError("Give words that a source might use.")
        self._study.files.refresh()
        try:
            lines = list(
                islice(self._study.files.grep(pattern, self._study.archive.copies, ignore_case=True), _LISTED)
            )
        except UsageError as error:
            raise RefusedError(str(error)) from error
        self._paths |= dict.fromkeys(line.path for line in lines)
        width = _PAGE_CHARACTERS // _LISTED
        return "\n".join(f"{line.path}:{line.number}: {line.text[:width]}" for line in lines) or "No match."

    def read_file(self, path: str, line: int) -> str:
        self._left -= 1
        page = self._study.files.read(path, line, chars=_PAGE_CHARACTERS)
        if not page.lines:
            raise RefusedError(f"The file has only {page.total_lines} lines.")
        self._open = (path, line, page.lines[-1].number)
        where = f"{path}, lines {line} to {page.lines[-1].number} of {page.total_lines}:\n"
        if copy := self._study.archive.copies.get(path):
            return where + self._show_page(copy.source, copy.offset_of(line))
        return where + "\n".join(f"{each.number}: {each.text}" for each in page.lines if each.text)

    def insert(self, line: int, text: str) -> str:
        return self._edit(line, line, [text])

    def replace(self, line: int, text: str) -> str:
        return self._edit(line - 1, line, [text])

    def delete(self, line: int) -> str:
        return self._edit(line - 1, line, [])

    def _show_page(self, source: Source, start: int) -> str:
        every, kept = evidence_in(source, start, start + _PAGE_CHARACTERS), self._study.knowledge.evidence
        return self._show(
            [e for e in every if informative(e, frozenset()) and not any(map(e.overlaps, kept))]
        )

    def _show(self, evidence: list[Evidence]) -> str:
        lines = [f"{number}. {labelled(item)}" for number, item in enumerate(evidence, len(self.shown) + 1)]
        self.shown += evidence
        self._seen += evidence
        return "\n".join(lines) or "Nothing new was found."

    def _edit(self, start: int, end: int, new: list[str]) -> str:
        assert self._open and self._save
        self._left -= 1
        path = self._open[0]
        lines = self._study.workspace.read(path).split("\n")
        lines[start:end] = new
        self._save(path, "\n".join(lines))
        self._open = None
        return "Done."


class WebDesk(Desk):
    """The view of an episode whose words go to a search engine: web pages, and no other file.

    A page can be opened only if evidence from it was shown, so no text can name an address to visit.
    """

    def tools(self) -> list[Tool]:
        if self._left <= 0 or not self._study.fluent:
            return []
        tools = [Tool(self.search_web, {"query": words(100)})]
        if self.shown:
            place = {"item": number(1, len(self.shown)), "page": number(1, 9999)}
            tools.append(Tool(self.read_webpage, place))
        return tools

    def search_web(self, query: str) -> str:
        return self.search(query)

    def read_webpage(self, item: int, page: int) -> str:
        self._left -= 1
        source = self.shown[item - 1].spans[0].source
        pages = -(-len(source.text) // _PAGE_CHARACTERS)
        if page > pages:
            raise RefusedError(f"It has only {pages} pages.")
        self._study.archive.keep(source, "web")
        return f"{source.title}, page {page} of {pages}:\n" + self._show_page(
            source, (page - 1) * _PAGE_CHARACTERS
        )
