"""Put weights on pages of 2 MB, on Linux. That makes each of a decoder's tokens quicker.

ONNX Runtime and oneDNN allocate their own copies, and give no way to ask for such pages. So the
kernel is asked to move them afterwards.
"""

import ctypes
import sys

import psutil

_MADV_COLLAPSE = 25
_HUGE_PAGE = 2 * 2**20
# Smaller regions hold no weights, and one with gaps would grow as they were filled.
_LEAST_BYTES, _LEAST_IN_USE = 8 * _HUGE_PAGE, 0.9


def move_to_huge_pages() -> None:
    """It changes no byte. A kernel that can't do it, as before 6.1, leaves all as it is."""
    if sys.platform != "linux":
        return
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = (ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int)
    for region in psutil.Process().memory_maps(grouped=False):
        in_use = region.anonymous >= max(_LEAST_BYTES, _LEAST_IN_USE * region.size)
        if in_use:
            start = int(region.addr.partition("-")[0], 16)
            madvise(start, region.size, _MADV_COLLAPSE)
