"""Speed and memory targets. Run one with `python -m benchmarks.NAME`, on an idle machine."""

import os
import platform

import numpy as np
import psutil


def machine():
    memory = psutil.virtual_memory().total / 2**30
    return f"{platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"


def milliseconds(seconds):
    median, high, most = 1000 * np.quantile(seconds, [0.5, 0.95, 1])
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms, longest {most:.0f} ms"
