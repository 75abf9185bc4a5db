"""The commands that fill, search and carry the library."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fsr_local as fsr
from fsr_local.cli import options
from fsr_local.cli.terminal import emit, emit_json, watching
from fsr_local.errors import NoEvidenceError

if TYPE_CHECKING:
    from fsr_local.library.records import Packed

_PATH = click.Path(readable=False, path_type=Path)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@click.command()
@click.argument("folders", nargs=-1, required=True, type=_PATH)
@click.option("--retry", is_flag=True, help="Try again the files that could not be read before.")
@options.together(options.EXCLUDE, options.PASSWORD, options.SCHEDULER, options.JSON)
def index(folders: tuple[Path, ...], exclude: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Read folders into the library, and name each file that cannot be read."""
    for folder in folders:
        with watching() as listener:
            done = fsr.index(folder, exclude=options.excluded(exclude), listener=listener, **given)
        if as_json:
            emit_json(done)
            continue
        for skipped in done.skipped:
            emit(f"Skipped {skipped.path}: {skipped.reason}")
        for partial in done.partial:
            emit(f"Read only part of {partial.path}: {partial.reason}")
        emit(
            f"{done.folder}: {done.read:,} read, {done.unchanged:,} unchanged, {done.removed:,} removed, "
            f"{len(done.skipped):,} skipped, {done.left_out:,} hidden or excluded"
        )


@click.command()
@click.argument("query")
@click.option("--docs", metavar="DIR", multiple=True, type=_PATH, help="Update and search only this folder.")
@click.option("--limit", default=10, show_default=True, type=click.IntRange(1), help="How many passages.")
@options.together(options.EXCLUDE, options.JSON)
def search(query: str, docs: tuple[Path, ...], exclude: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show the passages of the library that best match a query."""
    rules = options.excluded(exclude) if docs else exclude
    with watching() as listener:
        hits = fsr.search(query, docs, limit=limit, exclude=rules, listener=listener)
    if not hits:
        raise NoEvidenceError("No passage matches. Try other words.")
    for hit in hits:
        if as_json:
            emit_json({key: value for key, value in vars(hit).items() if value is not None})
        else:
            emit(" · ".join(filter(None, [str(hit.url or hit.path), hit.page, " > ".join(hit.headings)])))
            emit(f"    {' '.join(hit.text.split())}\n")


@click.command()
@click.argument("sources", metavar="[URL|FILE]...", nargs=-1, type=click.Path(readable=False))
@click.option("--question", "questions", multiple=True, help="Search for this, and keep what is found.")
@click.option(
    "--site", "sites", multiple=True, metavar="URL", help="Keep this page and those linked below it."
)
@click.option("--pages", default=100, show_default=True, help="The most pages of each site.")
@options.together(options.WEB, options.JSON)
def cache(
    sources: tuple[str, ...],
    questions: tuple[str, ...],
    sites: tuple[str, ...],
    pages: int,
    as_json: bool,
    **given: Any,
) -> None:
    """Keep web pages for research offline.

    A FILE is a list of addresses, or bookmarks exported as HTML. Exits 1 if no page could be kept.
    """
    settings = options.settings_from(given)
    with watching() as listener:
        done = fsr.cache(
            sources, questions=questions, sites=sites, pages=pages, settings=settings, listener=listener
        )
    if as_json:
        emit_json(done)
    else:
        emit(f"{_count(len(done.pages), 'page')} in the cache, {len(done.unread):,} not read.")
    if not done.pages:
        raise SystemExit(1)


@click.group()
def library() -> None:
    """See, erase or carry what the library holds."""


@library.command("list")
@click.option("--pages", is_flag=True, help="List the cached pages instead.")
@options.JSON
def list_folders(pages: bool, as_json: bool) -> None:
    """Show the folders in the library."""
    held = fsr.holdings()
    if not (held.folders or held.pages):
        emit("The library is empty. Add a folder with `fsr index DIR`.", err=True)
    if pages:
        for url in held.pages:
            emit_json({"url": url}) if as_json else emit(url)
        return
    for folder in held.folders:
        rules = f", excluding {' '.join(folder.exclude)}" if folder.exclude else ""
        line = f"{folder.path}: {_count(folder.documents, 'document')}, {folder.skipped:,} skipped{rules}"
        emit_json(folder) if as_json else emit(line)
    if held.pages and not as_json:
        emit(f"{_count(len(held.pages), 'cached page')}; --pages lists them")


@library.command()
@click.argument("places", metavar="PATH|URL...", nargs=-1, required=True, type=click.Path(readable=False))
@options.JSON
def forget(places: tuple[str, ...], as_json: bool) -> None:
    """Erase folders, files, or the pages whose address starts so. The originals are not touched."""
    for place in places:
        gone = fsr.forget(place)
        if as_json:
            emit_json({"path": place, **vars(gone)})
            continue
        emit(f"Forgot {_count(gone.documents, 'document')} from {place}.")
        for workspace in gone.workspaces:
            emit(f"This workspace still holds copies; delete it to remove them: {workspace}")
        if gone.within and gone.documents:
            emit(f"The next run on {gone.within} reads it again, unless you give --exclude.")


@library.command()
@click.argument("file", type=_PATH)
@click.argument("prefixes", metavar="[URL]...", nargs=-1)
@click.option("--models", is_flag=True, help="Add the models on disk.")
@click.option("--docs", metavar="DIR", multiple=True, type=_PATH, help="Add this private folder.")
@options.JSON
def pack(file: Path, prefixes: tuple[str, ...], models: bool, docs: tuple[Path, ...], as_json: bool) -> None:
    """Put the cached pages, or those whose address starts with a URL, into one file."""
    packed = fsr.pack(file, prefixes, models=models, docs=docs, exclude=options.excluded(()))
    _show(packed, "Packed", as_json)


@library.command()
@click.argument("file", type=_PATH)
@options.JSON
def unpack(file: Path, as_json: bool) -> None:
    """Add what a pack holds to this machine."""
    _show(fsr.unpack(file), "Unpacked", as_json)


def _show(packed: "Packed", verb: str, as_json: bool) -> None:
    parts = [
        _count(packed.pages, "page"),
        *packed.models,
        *(f"the folder {folder}" for folder in packed.folders),
    ]
    emit_json(packed) if as_json else emit(f"{verb} {', '.join(parts)}.")
