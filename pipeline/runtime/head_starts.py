"""Work that is begun on another core before it is asked for."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any


class HeadStarts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._begun: dict[Hashable, Future[Any] | None] = {}

    def begin(self, key: Hashable, work: Callable[[], object]) -> None:
        """Unless it has been begun or asked for before."""
        with self._lock:
            if key not in self._begun:
                # The program's exit waits for this thread. Native code crashes if it is cut short.
                self._begun[key] = ThreadPoolExecutor(1).submit(work)

    def take(self, key: Hashable) -> Future[Any] | None:
        """The work is handed over once, so that one that failed is done afresh the next time."""
        with self._lock:
            begun, self._begun[key] = self._begun.get(key), None
        return begun
