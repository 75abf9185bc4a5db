"""Opens the folders and the web to the Builder."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from fsr_local.agents.pool import Passage, Retrieve, Shelf
from fsr_local.agents.study import Study
from fsr_local.errors import NoEvidenceError
from fsr_local.events import Listener, Notice
from fsr_local.library import Hit, Library
from fsr_local.settings import Settings
from fsr_local.text.markdown import escape
from fsr_local.workspace.files import NETWORK, Origin, Workspace

if TYPE_CHECKING:
    from fsr_local.web.client import Web

_NAMED_SKIPS = 10


def update_folders(
    library: Library, settings: Settings, passwords: Sequence[str], listener: Listener
) -> None:
    documents = 0
    for folder in map(Path, settings.docs):
        indexed = library.update(folder, exclude=settings.exclude, passwords=passwords, listener=listener)
        documents += indexed.documents
        lines = [f"Skipped {file.path}: {file.reason}" for file in indexed.skipped]
        lines += [f"Read only part of {file.path}: {file.reason}" for file in indexed.partial]
        for line in lines[:_NAMED_SKIPS]:
            listener(Notice(line))
        if (more := len(lines) - _NAMED_SKIPS) > 0:
            listener(Notice(f"{more} more files were not wholly read. `fsr index` names them all."))
    if not (documents or settings.uses_web):
        raise NoEvidenceError("There is no readable document in those folders. Give another --docs folder.")
    if settings.offline and not (documents or settings.search.endswith(".zim") or library.pages.kinds()):
        raise NoEvidenceError(
            "The run is offline and no page is cached. Fill the cache with `fsr cache`, or give --docs."
        )


def folder_shelf(study: Study, library: Library) -> Shelf:
    folders, language = [Path(folder) for folder in study.settings.docs], study.meaning.language
    retrieve = _retrieving(
        study, library, "private", lambda q, n: library.search(q, folders, n, language=language)
    )
    return Shelf("private", retrieve, pervades=lambda word: library.pervades(word, folders))


def web_shelf(study: Study, library: Library, web: "Web") -> Shelf:
    retrieve = _retrieving(study, library, "web", lambda q, n: web.search(q, n, study.meaning.language))
    return Shelf("web", retrieve, web.expect)


def disclosure(settings: Settings, service: str) -> str:
    """What a run may send out, beside what a model server gets."""
    if not service:
        return "No search is sent and no page is fetched."
    through = f", through {settings.without_secrets().proxy}" * bool(settings.proxy)
    private = " Nothing from your folders goes into a query or an address." * bool(settings.docs)
    return (
        f"The question, and queries made from it and from web pages, go to {service}; the pages that "
        f"it lists are fetched{through}.{private} {NETWORK} in the workspace lists each."
    )


def recorder(workspace: Workspace) -> Callable[[str], None]:
    turn = threading.Lock()

    def record(line: str) -> None:
        with turn:
            if not workspace.exists(NETWORK):
                workspace.append(NETWORK, "# What left this machine\n")
            workspace.append(NETWORK, f"- {time.strftime('%Y-%m-%d %H:%M:%S')} {escape(line)}")

    return record


def _retrieving(
    study: Study, library: Library, origin: Origin, search: Callable[[str, int], list[Hit]]
) -> Retrieve:
    source = cache(library.source)
    ids: dict[str, int] = {}

    def retrieve(query: str, limit: int) -> list[Passage]:
        hits = search(query, limit)
        ids.update({source(hit.source).hash: hit.source for hit in hits})
        return [(source(hit.source), hit.start, hit.end) for hit in hits]

    study.archive.on_keep[origin] = lambda kept: library.lend(ids[kept.hash], study.workspace.root)
    return retrieve
