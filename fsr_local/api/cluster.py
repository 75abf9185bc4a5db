"""Hands work to a Dask cluster. Its workers run the same functions that one machine would."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urlsplit

from fsr_local.errors import FsrError, UsageError
from fsr_local.events import Listener, Notice, Waiting
from fsr_local.extras import require
from fsr_local.library.pool import Job, Reader, read_all
from fsr_local.library.store import Reading

_A = TypeVar("_A")
_R = TypeVar("_R")
# A share of the files is worth starting a reader for, and small enough to be held in memory.
_SMALLEST_SHARE, _LARGEST_SHARE = 1_000_000, 20_000_000


class Cluster:
    def __init__(self, client: Any, listener: Listener) -> None:
        self._client, self._listener = client, listener

    def map(
        self, function: Callable[..., _R], items: Sequence[_A], *shared: object
    ) -> Iterator[tuple[_A, _R | FsrError]]:
        """Each item with its result, as they finish. Dask runs the work of a lost worker again."""
        from distributed import KilledWorker, wait

        waiting, running, workers = iter(items), dict[Any, _A](), 1
        while True:
            had, workers = workers, len(self._client.nthreads())
            if had and not workers:
                self._listener(
                    Notice("The cluster has no worker. Waiting for one: start it with `dask worker`.")
                )
            for item in islice(waiting, max(0, 2 * max(1, workers) - len(running))):
                running[self._client.submit(function, item, *shared, pure=False)] = item
            if not running:
                return
            with suppress(TimeoutError):
                wait(list(running), timeout=1, return_when="FIRST_COMPLETED")  # type: ignore[no-untyped-call]
            self._listener(Waiting())
            for future in [future for future in running if future.done()]:
                item = running.pop(future)
                try:
                    yield item, future.result()
                except KilledWorker:
                    yield item, FsrError("Every worker that tried this died. They may need more memory.")

    def read_all(
        self, jobs: Sequence[Job], read: Reader, passwords: Sequence[str]
    ) -> Generator[tuple[Job, Reading], None, None]:
        even = sum(job.size for job in jobs) // (2 * max(1, len(self._client.nthreads())))
        shares: list[list[Job]] = []
        room = 0
        for job in jobs:
            if room <= 0:
                shares.append([])
                room = min(max(even, _SMALLEST_SHARE), _LARGEST_SHARE)
            shares[-1].append(job)
            room -= job.size
        for _, readings in self.map(_read, shares, read, passwords):
            if isinstance(readings, FsrError):
                raise readings
            yield from readings


def _read(jobs: list[Job], read: Reader, passwords: Sequence[str]) -> list[tuple[Job, Reading]]:
    return list(read_all(jobs, read, passwords))


@contextmanager
def connected(scheduler: str, offline: bool, listener: Listener) -> Iterator[Cluster | None]:
    """The cluster at that address, or None without one."""
    if not scheduler:
        yield None
        return
    require("cluster")
    from distributed import Client
    from distributed.comm.core import CommClosedError

    from fsr_local.llm.server import is_this_machine

    def disclose(addresses: list[str]) -> None:
        for address in addresses:
            if not is_this_machine(urlsplit(address if "://" in address else f"//{address}").hostname or ""):
                if offline:
                    raise UsageError(f"{address} is not this machine, and the run is offline.")
                listener(
                    Notice(f"Questions, passwords and the text of your documents pass through {address}.")
                )

    try:
        disclose([scheduler])
        client = Client(scheduler, timeout=10, set_as_default=True)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise FsrError(
            f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`."
        ) from error
    with client:
        disclose(list(client.nthreads()))  # type: ignore[no-untyped-call]
        try:
            yield Cluster(client, listener)
        except (CancelledError, CommClosedError) as error:
            raise FsrError(
                f"The scheduler at {scheduler} is gone. Run the command again: finished work is kept."
            ) from error
