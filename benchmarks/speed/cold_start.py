"""From a new process to its first explanation, by each interface, with every model cached.

The Python process then explains more dev statements, one at a time. Run each checkout once before
this, so that its conversions are done and its files are in the system's memory.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import psutil
from gradio_client import Client

from benchmarks import machine
from benchmarks.harness.server import ROOT, Server
from commonwhy.data.comve import Comve

# Only documented names, so that it runs in an earlier version too.
_PROGRAM = """
import json, sys, time, psutil, commonwhy
system, calls = commonwhy.load(sys.argv[1]), []
for text in sys.argv[2:]:
    system.explain(text)
    calls.append((time.time(), psutil.Process().memory_info().rss))
print(json.dumps(calls))
"""


def environment(checkout):
    return {**os.environ, "PYTHONPATH": str(checkout)}


def python(checkout, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=checkout, env=environment(checkout))


def by_command(checkout, system, texts):
    started = time.time()
    python(checkout, "-m", "commonwhy", "explain", texts[0], "--system", system)
    return f"ends after {time.time() - started:.1f} s"


def by_python(checkout, system, texts):
    started = time.time()
    ends, held = zip(*json.loads(python(checkout, "-c", _PROGRAM, system, *texts)), strict=True)
    first = f"first after {ends[0] - started:.1f} s, holding {held[0] / 1e9:.2f} GB"
    later = [end - start for start, end in itertools.pairwise(ends)]
    if not later:
        return first
    return (
        f"{first}; {len(later)} more take a median of {median(later):.2f} s and a mean of "
        f"{mean(later):.2f} s, and leave {held[-1] / 1e9:.2f} GB"
    )


def by_server(checkout, system, texts):
    started, options = time.time(), {"env": environment(checkout), "checkout": checkout}
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "studies.db"), "--system", system, **options) as server,
    ):
        client = Client(server.url, verbose=False, analytics_enabled=False)
        client.predict(texts[0], api_name="/explain")
        held = psutil.Process(server.process.pid).memory_info().rss
        return f"first after {time.time() - started:.1f} s, holding {held / 1e9:.2f} GB"


INTERFACES = {"command": by_command, "python": by_python, "server": by_server}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--against", type=Path, help="Another checkout to measure beside this one.")
    parser.add_argument("--system", default="best")
    parser.add_argument("--more", type=int, default=24, help="Statements after the first.")
    parser.add_argument("--interface", action="append", choices=INTERFACES)
    options = parser.parse_args()
    dev = Comve(options.data).statements("dev")
    sample = [one.text for one in random.Random(0).sample(dev, options.more + 1)]
    print(machine())
    for name in options.interface or INTERFACES:
        for place in (ROOT, *filter(None, [options.against])):
            print(f"{name}, {place}: {INTERFACES[name](place, options.system, sample)}", flush=True)
