"""Brings the library in step with one folder."""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fsr_local.errors import UsageError
from fsr_local.events import Counted, Listener, Notice
from fsr_local.library import readers, store
from fsr_local.library.pool import Job, ReadAll, read_all
from fsr_local.library.records import Indexed, Skipped
from fsr_local.library.store import Reading
from fsr_local.library.walk import Walk, is_workspace

if TYPE_CHECKING:
    from sqlite_utils import Database

# A batch bounds memory, the work that an interruption loses, and how long other runs wait to write.
_BATCH_PASSAGES = 5000
_BATCH_SECONDS = 5


def update(
    db: "Database",
    home: Path,
    folder: Path,
    exclude: Sequence[str],
    passwords: Sequence[str],
    retry: bool,
    listener: Listener,
    reading_all: ReadAll | None,
) -> Indexed:
    _check(folder)
    key = os.fsencode(folder)
    row = db.execute("SELECT exclude FROM folders WHERE path = ?", [key]).fetchone()
    exclude = list(dict.fromkeys([*(json.loads(row[0]) if row else ()), *exclude]))
    walk = Walk(folder, exclude, home)
    db.execute(
        "INSERT INTO folders VALUES (NULL, ?1, ?2) ON CONFLICT (path) DO UPDATE SET exclude = ?2",
        [key, json.dumps(exclude)],
    )
    store.copy_rules(db, home)
    known = {
        os.fsdecode(origin): rest
        for origin, *rest in db.execute(
            """SELECT origin, id, stamp, problem, gaps, present FROM sources
            LEFT JOIN members ON source = id AND folder = (SELECT id FROM folders WHERE path = ?1)
            WHERE origin BETWEEN ?2 AND ?3""",
            store.within(folder),
        )
    }

    jobs, joining, skipped, partial = [], [], [], []
    unchanged = read = 0
    for path, status in walk:
        stamp = f"{readers.VERSION}/{store.RECIPE} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        source, old_stamp, problem, gaps, present = known.pop(path, (0, "", "", "", 0))
        if stamp != old_stamp or ((problem or gaps) and (retry or passwords)):
            jobs.append(Job(path, status.st_size, stamp))
            continue
        if not present:
            joining.append(source)
        if problem:
            skipped.append(Skipped(Path(path), problem))
        else:
            unchanged += 1
            partial += [Skipped(Path(path), gaps)] if gaps else []

    if known and not any(folder.iterdir()):
        walk.unreachable.append(folder)
        listener(
            Notice(
                f"{folder} is empty. In case its drive is unplugged, its index is kept but not searched; "
                "`fsr library forget` removes it."
            )
        )
    with store.writing(db):
        for source in joining:
            _join(db, key, source)
        removed = sum(
            _leave(db, key, Path(path), source, walk.unreachable) and not problem
            for path, (source, _, problem, _, present) in known.items()
            if present is not None
        )
    with contextlib.closing((reading_all or read_all)(jobs, readers.read, passwords)) as results:
        for batch in _batches(results, jobs, f"Reading {folder.name}", listener):
            with store.writing(db):
                for job, reading in batch:
                    stamp = job.stamp if reading.lasting else "unread"
                    _join(db, key, store.put(db, os.fsencode(job.path), stamp, reading))
                    if reading.problem:
                        skipped.append(Skipped(Path(job.path), reading.problem))
                    else:
                        read += 1
                        partial += [Skipped(Path(job.path), reading.gaps)] if reading.gaps else []
    skipped = sorted(skipped + walk.skipped, key=lambda skip: str(skip.path))
    return Indexed(folder, read, unchanged, removed, walk.left_out, tuple(skipped), tuple(partial))


def _check(folder: Path) -> None:
    try:
        os.scandir(folder).close()
    except FileNotFoundError as error:
        raise UsageError(f"There is no folder {folder}. Check the name, or plug its drive in.") from error
    except NotADirectoryError as error:
        raise UsageError(f"{folder} is a file. Give the folder that holds it.") from error
    except OSError as error:
        raise UsageError(f"{folder} cannot be listed ({error.strerror}). Check your access to it.") from error
    if is_workspace(folder):
        raise UsageError(f"{folder} is a workspace, and reports are not sources. Give a folder of documents.")


def _batches(
    results: Iterator[tuple[Job, Reading]], jobs: Sequence[Job], label: str, listener: Listener
) -> Iterator[list[tuple[Job, Reading]]]:
    batch, passages, began = [], 0, time.monotonic()
    if jobs:
        listener(Counted(label, 0, len(jobs)))
    for done, (job, reading) in enumerate(results, 1):
        batch.append((job, reading))
        passages += len(reading.passages)
        if done == len(jobs) or passages >= _BATCH_PASSAGES or time.monotonic() - began >= _BATCH_SECONDS:
            yield batch
            batch, passages, began = [], 0, time.monotonic()
        listener(Counted(label, done, len(jobs)))


def _join(db: "Database", folder: bytes, source: int) -> None:
    # Selected, not given: another run may have forgotten either of them by now.
    db.conn.execute(
        """INSERT OR REPLACE INTO members (folder, source)
        SELECT folders.id, sources.id FROM folders, sources WHERE path = ? AND sources.id = ?""",
        [folder, source],
    )


def _leave(db: "Database", folder: bytes, path: Path, source: int, unreachable: list[Path]) -> bool:
    """Deal with a member that the walk did not meet. True if it left the folder for good."""
    member = "folder = (SELECT id FROM folders WHERE path = ?) AND source = ?"
    if any(map(path.is_relative_to, unreachable)):
        db.conn.execute(f"UPDATE members SET present = 0 WHERE {member}", [folder, source])
        return False
    db.conn.execute(f"DELETE FROM members WHERE {member}", [folder, source])
    shared = db.conn.execute("SELECT 1 FROM members WHERE source = ?", [source]).fetchone()
    if not (shared and os.path.lexists(path)):
        store.drop(db, source)
    return True
