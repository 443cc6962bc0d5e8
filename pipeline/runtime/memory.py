"""How much memory a model may take, and giving back what loading it used."""

import ctypes
import gc
import platform
import sys
from pathlib import Path

import psutil


def release_freed_memory() -> None:
    """glibc would keep the gigabytes of fp32 weights that int8 ones have replaced."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)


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
