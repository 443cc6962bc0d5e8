"""How much memory a model may take, and giving back what loading it used."""

import ctypes
import gc
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil


def release_freed_memory(generation: int = 2) -> None:
    """glibc would keep the gigabytes of fp32 weights that int8 ones have replaced."""
    gc.collect(generation)
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)


@contextmanager
def collecting_afterwards() -> Iterator[None]:
    """Imports and loads make a million objects that last, which Python would scan many times."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # All that was made meanwhile is young. This takes it past both young generations at once.
        release_freed_memory(generation=1)
        if was_collecting:
            gc.enable()


def available_memory() -> int:
    """In bytes."""
    unused = _container_limit() - psutil.Process().memory_info().rss
    return min(psutil.virtual_memory().available, max(0, unused))


def total_memory() -> int:
    return min(psutil.virtual_memory().total, _container_limit())


def _container_limit() -> int:
    """psutil doesn't see it."""
    path = Path("/sys/fs/cgroup/memory.max")
    limit = path.read_text().strip() if path.is_file() else ""
    return int(limit) if limit.isdigit() else sys.maxsize
