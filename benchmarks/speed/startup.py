"""The CPU time that `serve --no-models` takes to deliver its first page, and then to stand idle."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks import machine
from benchmarks.harness.server import ROOT, Server

IDLE_SECONDS = 5


def one_start(checkout, database, page):
    with Server(database, "--no-models", checkout=checkout) as server:
        process = psutil.Process(server.process.pid)
        answering = sum(process.cpu_times()[:2])
        httpx.get(server.url + page, timeout=120).raise_for_status()
        delivered = sum(process.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        idle = (sum(process.cpu_times()[:2]) - delivered) / IDLE_SECONDS
        return answering, delivered, idle, process.memory_info().rss / 1e6


def measure(checkouts, folder, page, starts):
    print(machine())
    # In turns, so that a change in the machine's load falls on all alike.
    rounds = [
        [one_start(checkout, folder / f"{n}.db", page) for n, checkout in enumerate(checkouts)]
        for _ in range(starts)
    ]
    for checkout, runs in zip(checkouts, zip(*rounds, strict=True), strict=True):
        answering, delivered, idle, megabytes = map(median, zip(*runs, strict=True))
        print(
            f"{checkout}: {answering:.1f} s of CPU to the first answer, {delivered:.1f} s to "
            f"{page}, then {idle:.1%} of a core and {megabytes:.0f} MB while idle"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="Another checkout to measure beside this one.")
    parser.add_argument("--page", default="/evaluate/")
    parser.add_argument("--starts", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        checkouts = [ROOT, *filter(None, [options.against])]
        measure(checkouts, Path(folder), options.page, options.starts)
