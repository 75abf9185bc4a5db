"""How many threads the model should use right now."""

import time

import psutil

_LOOK_EVERY = 0.5


class Cores:
    """Leaves a core to each other busy program.

    llama.cpp's threads wait for each other many times a token. When one of them shares a core, all run
    several times slower than they would without it.
    """

    def __init__(self) -> None:
        self._logical = psutil.cpu_count() or 1
        process = psutil.Process()
        allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else self._logical
        # Hyperthreads help only where cores are few.
        self.most = min(allowed, max(psutil.cpu_count(logical=False) or allowed, 4))
        self._free = self.most
        self._last = self._sample()

    def free(self) -> int:
        then, idle_then, own_then = self._last
        if time.monotonic() - then >= _LOOK_EVERY:
            now, idle, own = self._last = self._sample()
            spare = (idle - idle_then + own - own_then) / (now - then)
            self._free = max(1, min(self.most, int(spare + 0.35)))
        return self._free

    def _sample(self) -> tuple[float, float, float]:
        return time.monotonic(), psutil.cpu_times().idle, time.process_time()
