"""`fsr index`, `fsr search` and `fsr library`."""

import json
from pathlib import Path

import click

from fsr_local.cli.terminal import emit, watching
from fsr_local.errors import NoEvidenceError, UsageError

_PATH = click.Path(readable=False, path_type=Path)
_JSON = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
_EXCLUDE = click.option(
    "--exclude",
    metavar="PATTERN",
    multiple=True,
    help="Leave out what this .gitignore pattern names, now and in later runs.",
)


def _emit_json(record: dict[str, object]) -> None:
    emit(json.dumps(record, default=str))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@click.command()
@click.argument("folders", nargs=-1, required=True, type=_PATH)
@_EXCLUDE
@click.option("--password", "passwords", metavar="TEXT", multiple=True, help="Try this on locked files.")
@click.option("--retry", is_flag=True, help="Try again the files that could not be read before.")
@_JSON
def index(
    folders: tuple[Path, ...],
    exclude: tuple[str, ...],
    passwords: tuple[str, ...],
    retry: bool,
    as_json: bool,
) -> None:
    """Read folders into the library, and name each file that cannot be read."""
    from dataclasses import asdict

    from fsr_local.library import Library

    with Library() as store:
        for folder in folders:
            with watching() as listener:
                done = store.update(
                    folder, exclude=exclude, passwords=passwords, retry=retry, listener=listener
                )
            if as_json:
                _emit_json(asdict(done))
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
@click.option(
    "--docs", "folders", metavar="DIR", multiple=True, type=_PATH, help="Update and search only this folder."
)
@_EXCLUDE
@click.option("--limit", default=10, show_default=True, type=click.IntRange(1), help="How many passages.")
@_JSON
def search(
    query: str, folders: tuple[Path, ...], exclude: tuple[str, ...], limit: int, as_json: bool
) -> None:
    """Show the passages of the library that best match a query."""
    from dataclasses import asdict

    from fsr_local.library import Library

    if not query.strip():
        raise UsageError("The query is empty. Give some words to look for.")
    if exclude and not folders:
        raise UsageError("--exclude belongs to a folder. Name it with --docs.")
    with Library() as store:
        for folder in folders:
            with watching() as listener:
                done = store.update(folder, exclude=exclude, listener=listener)
            if done.skipped:
                skipped = _count(len(done.skipped), "file")
                emit(f"Skipped {skipped} in {folder}; `fsr index` gives the reasons.", err=True)
        searched = folders or [folder.path for folder in store.folders()]
        if not searched:
            raise UsageError("The library is empty. Give --docs DIR, or run `fsr index DIR` first.")
        hits = store.search(query, searched, limit)
    if not hits:
        raise NoEvidenceError("No passage matches. Try other words.")
    for hit in hits:
        if as_json:
            _emit_json(asdict(hit))
        else:
            emit(" · ".join(filter(None, [str(hit.path), hit.page, " > ".join(hit.headings)])))
            emit(f"    {' '.join(hit.text.split())}\n")


@click.group()
def library() -> None:
    """See or erase what the library holds."""


@library.command("list")
@_JSON
def list_folders(as_json: bool) -> None:
    """Show the folders in the library."""
    from dataclasses import asdict

    from fsr_local.library import Library

    with Library() as store:
        folders = store.folders()
    if not folders:
        emit("The library is empty. Add a folder with `fsr index DIR`.", err=True)
    for folder in folders:
        if as_json:
            _emit_json(asdict(folder))
        else:
            rules = f", excluding {' '.join(folder.exclude)}" if folder.exclude else ""
            emit(f"{folder.path}: {_count(folder.documents, 'document')}, {folder.skipped:,} skipped{rules}")


@library.command()
@click.argument("paths", nargs=-1, required=True, type=_PATH)
@_JSON
def forget(paths: tuple[Path, ...], as_json: bool) -> None:
    """Erase folders or files from the library. The originals are not touched."""
    from fsr_local.library import Library

    with Library() as store:
        for path in paths:
            gone = store.forget(path)
            if as_json:
                _emit_json({"path": path, **vars(gone)})
                continue
            emit(f"Forgot {_count(gone.documents, 'document')} from {path}.")
            for workspace in gone.workspaces:
                emit(f"This workspace still holds copies; delete it to remove them: {workspace}")
            if gone.within and gone.documents:
                emit(f"The next run on {gone.within} reads it again, unless you give --exclude.")
