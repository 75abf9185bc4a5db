"""Reads files in other processes, so that a parser which hangs or crashes costs one file.

These are plain subprocesses: multiprocessing's pools cannot lose one member and go on, and they run the
caller's main module again.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue
from typing import IO, Any, NamedTuple, cast

from fsr_local.errors import LibraryError
from fsr_local.library.readers.document import Document
from fsr_local.library.store import Reading

Reader = Callable[[Path, Any], Document]

# Generous, because a scan of 100 kB a page takes seconds a page to recognise.
SECONDS_PER_FILE = 120.0
SECONDS_PER_MEGABYTE = 60.0
# Starting a process costs as much as reading some dozens of small files.
_BYTES_PER_PROCESS = 200_000
# How far reading may run ahead, so that it goes on while a batch is written.
_FILES_AHEAD = 500
_BYTES_AHEAD = 200_000_000


class Job(NamedTuple):
    path: str
    size: int
    stamp: str = ""


ReadAll = Callable[[Sequence[Job], Reader, Sequence[str]], Generator[tuple[Job, Reading], None, None]]


def read_all(
    jobs: Sequence[Job], read: Reader, passwords: Sequence[str]
) -> Generator[tuple[Job, Reading], None, None]:
    """Each job with its result, as they finish."""
    count = min(os.cpu_count() or 1, len(jobs), 1 + sum(job.size for job in jobs) // _BYTES_PER_PROCESS)
    workers = [Worker(read, passwords) for _ in range(count)]
    waiting = deque(jobs)
    largest = max((job.size for job in jobs), default=0)
    results: Queue[tuple[Job, Reading] | None] = Queue(min(_FILES_AHEAD, 2 + _BYTES_AHEAD // (largest + 1)))

    def serve(worker: Worker) -> None:
        try:
            with contextlib.suppress(IndexError):
                while job := waiting.popleft():
                    results.put((job, worker.read(job)))
        finally:
            worker.close()
            results.put(None)

    with ThreadPoolExecutor(count or 1) as threads:
        serving = [threads.submit(serve, worker) for worker in workers]
        try:
            while count:
                if result := results.get():
                    yield result
                else:
                    count -= 1
        finally:
            waiting.clear()
            while not all(thread.done() for thread in serving):
                for worker in workers:
                    worker.kill()
                while not results.empty():
                    results.get()
                time.sleep(0.001)
    for thread in serving:
        thread.result()


class Worker:
    """One reading process, started again whenever it dies."""

    def __init__(self, read: Reader, passwords: Sequence[str]) -> None:
        self._settings = (read, tuple(passwords))
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, job: Job, seconds: float = 0) -> Reading:
        if not self._process:
            self._start()
        seconds = seconds or SECONDS_PER_FILE + SECONDS_PER_MEGABYTE * job.size / 1e6
        began = time.monotonic()
        if reading := self._ask((job.path, seconds)):
            return reading
        self.close()
        if time.monotonic() - began >= seconds:
            return Reading(f"still unread after {seconds:.0f} seconds; `fsr index --retry` tries again")
        return Reading("its reader crashed; `fsr index --retry` tries again")

    def _start(self) -> None:
        self._process = subprocess.Popen(
            # -P: a random.py among the user's documents must not be imported.
            [sys.executable, "-P", "-m", "fsr_local.library.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is the parent's to handle; here it would look like a crash.
        )
        if not self._ask(self._settings):
            raise LibraryError("The process that reads files did not start. Install fsr-local again.")

    def _ask(self, message: object) -> Reading | None:
        assert self._process
        jobs, answers = cast(tuple[IO[bytes], IO[bytes]], (self._process.stdin, self._process.stdout))
        try:
            pickle.dump(message, jobs)
            jobs.flush()
            return cast(Reading, pickle.load(answers))
        except (EOFError, OSError, pickle.UnpicklingError):
            return None

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            with contextlib.suppress(OSError), process:
                process.kill()
        self._process = None
