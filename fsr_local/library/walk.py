"""Finds the files of a folder that may become sources."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from fsr_local.errors import UsageError
from fsr_local.library.records import Skipped
from fsr_local.library.store import FILE_NAME

# Lock files, and what operating systems and tools leave behind. Names that start with a dot go too.
_CLUTTER_STARTS = (".", "~$")
_CLUTTER = frozenset(
    {"$recycle.bin", "__macosx", "__pycache__", "_darcs", "desktop.ini", "node_modules", "thumbs.db"}
    | {"system volume information"}
)

# Patterns, with the length of the path of the folder that they start from.
Rule = tuple[int, GitIgnoreSpec]


class Walk:
    """Yields each file's path and status, in a fixed order, and keeps account of the rest."""

    def __init__(self, folder: Path, exclude: Iterable[str], own: Path) -> None:
        self.left_out = 0
        self.skipped: list[Skipped] = []
        self.unreachable: list[Path] = []
        self._folder = folder
        self._own = str(own)
        try:
            self._exclude = [(_length(folder), GitIgnoreSpec.from_lines(exclude, backend="simple"))]
            self._inherited = _inherited(folder)
        except OSError as error:
            raise UsageError(
                f"{error.filename} says what to leave out, but cannot be read. Check your access."
            ) from error
        except ValueError as error:
            raise UsageError(f"{error}. Write --exclude patterns as in a .gitignore.") from error

    def __iter__(self) -> Iterator[tuple[str, os.stat_result]]:
        pending = [(self._folder, self._inherited)]
        while pending:
            folder, rules = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
                if folder != self._folder and ".fsr" in entries and is_workspace(folder):
                    self.left_out += 1
                    continue
                if ".gitignore" in entries:
                    rules = _gitignore(folder) + rules
            except OSError as error:
                self.unreachable.append(folder)
                self.skipped.append(Skipped(folder, f"cannot be listed: {error.strerror}"))
                continue
            for _, entry in sorted(entries.items()):
                try:
                    status = entry.stat(follow_symlinks=False)
                except OSError as error:
                    self.skipped.append(Skipped(Path(entry.path), f"cannot be opened: {error.strerror}"))
                    continue
                is_folder = stat.S_ISDIR(status.st_mode)
                if self._is_left_out(entry, is_folder, rules):
                    self.left_out += 1
                elif stat.S_ISREG(status.st_mode):
                    yield entry.path, status
                elif is_folder and os.path.realpath(entry.path) == entry.path:  # Else a Windows junction.
                    pending.append((Path(entry.path), rules))
                elif is_folder or entry.is_symlink():
                    self._pass_link(Path(entry.path))
                else:
                    self.skipped.append(Skipped(Path(entry.path), "a pipe, socket or device, not a file"))

    def _is_left_out(self, entry: os.DirEntry[str], is_folder: bool, rules: list[Rule]) -> bool:
        if (
            entry.name.startswith(_CLUTTER_STARTS)
            or entry.name.lower() in _CLUTTER
            or entry.path == self._own
        ):
            return True
        path = entry.path + "/" * is_folder
        return _ignored(path, self._exclude) or _ignored(path, rules)

    def _pass_link(self, link: Path) -> None:
        """Links are never followed: what lies inside is met anyway, and the rest was not given to us."""
        target = Path(os.path.realpath(link))
        if not os.path.exists(target):  # noqa: PTH110 - Path.exists raises where permission is lacking.
            self.skipped.append(Skipped(link, "a link that leads nowhere"))
        elif target.is_relative_to(self._folder):
            self.left_out += 1
        else:
            self.skipped.append(Skipped(link, f"a link out of the folder; to use it, index {target}"))


def is_workspace(folder: Path) -> bool:
    # The user's home holds a .fsr too, with the library in it.
    return os.path.lexists(folder / ".fsr") and not os.path.lexists(folder / ".fsr" / FILE_NAME)


def _length(folder: Path) -> int:
    return len(str(folder).rstrip(os.sep)) + 1


def _ignored(path: str, rules: list[Rule]) -> bool:
    """As in git, the nearest file with a pattern that matches decides."""
    for length, patterns in rules:
        if patterns and (verdict := patterns.check_file(path[length:]).include) is not None:
            return verdict
    return False


def _gitignore(folder: Path) -> list[Rule]:
    file = folder / ".gitignore"
    if not file.is_file():
        return []
    lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
    return [(_length(folder), GitIgnoreSpec.from_lines(filter(_is_pattern, lines), backend="simple"))]


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line."""
    try:
        GitIgnoreSpec.from_lines([line], backend="simple")
    except ValueError:
        return False
    return True


def _inherited(folder: Path) -> list[Rule]:
    """The rules of the enclosing repository, but for any that would hide the whole folder."""
    chain = [folder, *folder.parents]
    depth = next((n for n, above in enumerate(chain) if os.path.lexists(above / ".git")), 0)
    rules = [rule for above in chain[1 : depth + 1] for rule in _gitignore(above)]
    return [rule for rule in rules if not _ignored(str(folder / "any file"), [rule])]
