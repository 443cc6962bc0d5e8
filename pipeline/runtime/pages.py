"""Advice to Linux on the pages that hold weights. It changes no byte, and elsewhere does nothing.

ONNX Runtime and oneDNN allocate and map their weights themselves, and have no settings for this.
"""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

_MADV_DONTNEED, _MADV_COLLAPSE = 4, 25
# Smaller regions hold no weights, and one with gaps would grow as they were filled.
_LEAST_BYTES, _LEAST_IN_USE = 2**24, 0.9
_SECONDS_BEFORE_MOVING = 10
# So that new mappings of a file are known to be the caller's own.
_MAPPING = threading.Lock()


def move_to_huge_pages_later() -> None:
    """It takes seconds, which a first answer must not wait for and a short program never repays."""
    timer = threading.Timer(_SECONDS_BEFORE_MOVING, move_to_huge_pages)
    timer.daemon = True
    timer.start()


def move_to_huge_pages() -> None:
    """On pages of 2 MB, each of a decoder's tokens is quicker. A kernel before 6.1 declines."""
    for region in _regions():
        if region.anonymous >= max(_LEAST_BYTES, _LEAST_IN_USE * region.size):
            _advise(region, _MADV_COLLAPSE)


@contextmanager
def letting_go_of(file: Path) -> Iterator[None]:
    """Give back the pages of the file that were mapped and read meanwhile.

    Any that is used again is read again. The caller must keep those mappings alive to the end,
    since the same advice would wipe whatever took their place.
    """
    with _MAPPING:
        path, earlier = str(file.resolve()), {region.addr for region in _regions()}
        yield
        for region in _regions():
            is_unchanged = not (region.anonymous or region.swap)
            if region.path == path and region.addr not in earlier and is_unchanged:
                _advise(region, _MADV_DONTNEED)


def _regions() -> list[Any]:
    return psutil.Process().memory_maps(grouped=False) if sys.platform == "linux" else []


def _advise(region: Any, advice: int) -> None:
    start = int(region.addr.partition("-")[0], 16)
    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(region.size), advice)
