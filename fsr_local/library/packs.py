"""A pack: one zip file that carries cached pages, and on request models and folders, to another machine."""

import errno
import json
import re
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from fsr_local import paths
from fsr_local.errors import LibraryError, UsageError
from fsr_local.library.library import Library
from fsr_local.library.pages import Page
from fsr_local.library.records import Packed, is_address
from fsr_local.library.walk import Walk
from fsr_local.llm.catalogue import MODELS

FORMAT = 1
_MANIFEST, _PAGES = "pack.json", "pages.jsonl"
_LONGEST_PAGE = 64 << 20
# Text shrinks about fivefold. A file that claims to grow this much is meant to fill the disk.
_MOST_GROWTH = 200
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError)
_UNSAFE = re.compile(r'[\\:*?"<>|\x00-\x1f]|^\.*$')


def pack(
    library: Library,
    file: Path,
    prefixes: Sequence[str],
    models: bool,
    folders: Sequence[Path],
    exclude: Sequence[str],
) -> Packed:
    """Without `prefixes`, every page. Searches are never packed: they tell what was asked."""
    urls = [url for url in library.pages.kinds() if url.startswith(tuple(prefixes) or "")]
    for prefix in prefixes:
        if not any(url.startswith(prefix) for url in urls):
            raise UsageError(f"No cached page starts with {prefix}. See `fsr library list --pages`.")
    chosen = [model for model in MODELS.values() if models and model.on_disk]
    if not (urls or chosen or folders):
        raise UsageError(
            "There is nothing to pack. Cache pages with `fsr cache`, or give --models or --docs."
        )
    if file.exists():
        raise UsageError(f"{file} exists. Give another name, or delete it.")
    if len({folder.name for folder in folders}) < len(folders):
        raise UsageError("Two of those folders have the same name. Put them in separate packs.")
    rules = {folder.path: folder.exclude for folder in library.folders()}
    with (
        paths.replacing(file) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        archive.writestr(_MANIFEST, json.dumps({"format": FORMAT}))
        with archive.open(_PAGES, "w", force_zip64=True) as lines:
            for page in filter(None, map(library.pages.get, urls)):
                lines.write(json.dumps(page._asdict(), ensure_ascii=False).encode() + b"\n")
        for model in chosen:
            for path in sorted(model.path.iterdir()) if model.path.is_dir() else [model.path]:
                archive.write(
                    path, f"models/{path.relative_to(paths.models()).as_posix()}", zipfile.ZIP_STORED
                )
        for folder in folders:
            if not folder.is_dir():
                raise UsageError(f"There is no folder {folder}. Check the name.")
            for name, _ in Walk(folder, [*rules.get(folder, ()), *exclude], paths.home()):
                parts = (_UNSAFE.sub("_", part) for part in Path(name).relative_to(folder.parent).parts)
                archive.write(name, "/".join(["folders", *parts]))
    return Packed(len(urls), tuple(model.name for model in chosen), tuple(folders))


def unpack(library: Library, file: Path) -> Packed:
    """Nothing that is here already is replaced, but for a page by a later copy."""
    try:
        with zipfile.ZipFile(file) as archive:
            _check(archive, file)
            count = sum(1 for _ in _pages(archive))
            for page in _pages(archive):
                library.pages.put(page)
            models = [m for m in MODELS.values() if _extract(archive, f"models/{m.path.name}", m.path)]
            names = dict.fromkeys(n.split("/")[1] for n in archive.namelist() if n.startswith("folders/"))
            folders = [_folder(archive, name) for name in names if name]
    except (*_DAMAGE, OSError) as error:
        # A damaged offset makes zipfile seek before the file's start. Other errors are the system's.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise LibraryError(
            f"{file} is not a pack, or is damaged ({str(error)[:200]}). Copy it again."
        ) from error
    return Packed(count, tuple(model.name for model in models), tuple(folders))


def _check(archive: zipfile.ZipFile, file: Path) -> None:
    with archive.open(_MANIFEST) as manifest:
        if json.loads(manifest.read(1000))["format"] > FORMAT:
            raise LibraryError(f"{file} was made by a newer fsr. Upgrade fsr-local.")
    for name in archive.namelist():
        if any(map(_UNSAFE.search, name.removesuffix("/").split("/"))):
            raise ValueError(f"the name {name!r} is not allowed")
    size = sum(entry.file_size for entry in archive.infolist())
    if size > _LONGEST_PAGE + _MOST_GROWTH * file.stat().st_size:
        raise ValueError(f"it would grow more than {_MOST_GROWTH} times")
    if size > shutil.disk_usage(paths.home()).free:
        raise LibraryError(f"{file} needs {size / 1e9:.1f} GB of disk space. Free some, or move FSR_HOME.")


def _pages(archive: zipfile.ZipFile) -> Iterator[Page]:
    with archive.open(_PAGES) as lines:
        while line := lines.readline(_LONGEST_PAGE):
            page = Page(**json.loads(line))
            "".join([page.url, *page[2:]]).encode()  # Fails on a field that is not text.
            if not (is_address(page.url) and page.text.strip() and page.fetched > 0):
                raise ValueError("a page lacks its address, text or date")
            # A wrong clock must not make a copy fresh for ever.
            yield page._replace(fetched=min(page.fetched, time.time()))


def _folder(archive: zipfile.ZipFile, name: str) -> Path:
    """Each version of a folder gets a place of its own, so that unpacking twice does no harm."""
    entries = [(e.filename, e.CRC) for e in archive.infolist() if e.filename.startswith(f"folders/{name}/")]
    target = paths.home() / "folders" / f"{name}-{zlib.crc32(repr(entries).encode()):08x}"
    _extract(archive, f"folders/{name}", target)
    return target


def _extract(archive: zipfile.ZipFile, name: str, target: Path) -> bool:
    """Put a file or folder in its place, whole or not at all. False if the pack lacks it."""
    members = [member for member in archive.namelist() if PurePosixPath(member).is_relative_to(name)]
    if members and not target.exists():
        stage = target.with_name(f".{target.name}.unpacking")
        stage.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            archive.extractall(stage, members)
            (stage / name).replace(target)
        finally:
            shutil.rmtree(stage)
    return bool(members)
