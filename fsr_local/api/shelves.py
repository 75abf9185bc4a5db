"""Opens the folders and the web to the Builder."""

import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from fsr_local.agents.builder import Builder
from fsr_local.agents.pool import Passage, Retrieve, Shelf
from fsr_local.agents.study import Study
from fsr_local.errors import NoEvidenceError
from fsr_local.events import Listener, Notice
from fsr_local.library import Hit, Library, Skipped
from fsr_local.settings import Settings
from fsr_local.text.language import language_of
from fsr_local.text.markdown import escape
from fsr_local.workspace.files import NETWORK, Workspace

if TYPE_CHECKING:
    from fsr_local.web.client import Web

_NAMED_SKIPS = 10


class Shelves:
    """Brings the folders up to date and says what will leave the machine. `settings` gain their languages."""

    def __init__(
        self,
        stack: ExitStack,
        workspace: Workspace,
        settings: Settings,
        passwords: Sequence[str],
        listener: Listener,
    ) -> None:
        self._library, self._folders = stack.enter_context(Library()), [*map(Path, settings.docs)]
        self._update(settings, passwords, listener)
        # The language shapes web queries, so there the folders must have no say in it.
        asked_in = language_of(
            settings.question, [] if settings.uses_web else self._library.languages(self._folders)
        )
        self.settings = replace(settings, language=settings.language or asked_in, asked_in=asked_in)
        self._web: Web | None = None
        if settings.uses_web:
            from fsr_local.web import client

            # In a shared index, how rare a word is in private documents would sway what is asked next.
            index = None if settings.offline else Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self._pages = stack.enter_context(Library(index=index))
            self._web = stack.enter_context(
                client.Web(self._pages, self.settings, listener, _recorder(workspace))
            )
        listener(Notice(self._disclosure()))

    def gather(self, study: Study, review: Callable[[], None] | None) -> list[Skipped]:
        """Run the Builder, and give the pages that could not be read."""
        library, folders, web, language = self._library, self._folders, self._web, self.settings.asked_in
        study.archive.on_keep = lambda source: library.lend(source.location, study.workspace.root)
        shelves = []
        if web:
            shelves.append(Shelf("web", _retrieving(self._pages, web.search), web.expect))
        if folders:
            retrieve = _retrieving(
                library, lambda query, limit: library.search(query, folders, limit, language=language)
            )
            shelves.append(Shelf("private", retrieve, pervades=lambda word: library.pervades(word, folders)))
        try:
            Builder(study, shelves, review).run()
        except NoEvidenceError:
            if web:
                web.require_results()
            raise
        finally:
            if web:
                web.close()
        return web.unread if web else []

    def _update(self, settings: Settings, passwords: Sequence[str], listener: Listener) -> None:
        documents = 0
        for folder in self._folders:
            indexed = self._library.update(
                folder, exclude=settings.exclude, passwords=passwords, listener=listener
            )
            documents += indexed.documents
            lines = [f"Skipped {file.path}: {file.reason}" for file in indexed.skipped]
            lines += [f"Read only part of {file.path}: {file.reason}" for file in indexed.partial]
            for line in lines[:_NAMED_SKIPS]:
                listener(Notice(line))
            if (more := len(lines) - _NAMED_SKIPS) > 0:
                listener(Notice(f"{more} more files were not wholly read. `fsr index` names them all."))
        if not (documents or settings.uses_web):
            raise NoEvidenceError(
                "There is no readable document in those folders. Give another --docs folder."
            )
        if settings.offline and not (documents or settings.kiwix or self._library.pages.kinds()):
            raise NoEvidenceError(
                "The run is offline and no page is cached. Run `fsr cache` first, or give --docs."
            )

    def _disclosure(self) -> str:
        settings = self.settings
        if not self._web or settings.offline:
            return "No search is sent and no page is fetched."
        if settings.kiwix:
            return "No search is sent. Only addresses in the question are fetched."
        through = f", through {settings.without_secrets().proxy}" * bool(settings.proxy)
        private = " Nothing from your folders goes into a query or an address." * bool(settings.docs)
        return (
            f"The question, and queries made from it and from web pages, go to {self._web.service}; the "
            f"pages that it lists are fetched{through}.{private} {NETWORK} in the workspace lists each."
        )


def _recorder(workspace: Workspace) -> Callable[[str], None]:
    turn = threading.Lock()

    def record(line: str) -> None:
        with turn:
            if not workspace.exists(NETWORK):
                workspace.append(NETWORK, "# What left this machine\n")
            workspace.append(NETWORK, f"- {time.strftime('%Y-%m-%d %H:%M:%S')} {escape(line)}")

    return record


def _retrieving(library: Library, search: Callable[[str, int], list[Hit]]) -> Retrieve:
    source = cache(library.source)

    def retrieve(query: str, limit: int) -> list[Passage]:
        return [(source(hit.source), hit.start, hit.end) for hit in search(query, limit)]

    return retrieve
