"""How the time and memory of `explain --input` grow with the file, and the start-up times."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd
import psutil

from benchmarks import machine
from benchmarks.harness.statements import distinct_statements


def watch(*arguments):
    """Seconds and peak megabytes."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.02)
    assert child.returncode == 0
    return time.perf_counter() - started, peak / 1e6


def measure(folder, system, sizes):
    print(machine())
    for arguments in (["-c", "import commonwhy"], ["-m", "commonwhy", "--help"]):
        print(f"{' '.join(arguments[1:])}: {median(watch(*arguments)[0] for _ in range(5)):.2f} s")
    for size in sizes:
        rows = pd.DataFrame({"statement": distinct_statements(size)})
        rows.to_csv(folder / "in.csv", index=False)
        files = ["--input", folder / "in.csv", "--output", folder / "out.csv"]
        seconds, megabytes = watch("-m", "commonwhy", "explain", "--system", system, *files)
        print(f"{size:,} statements: {seconds:.0f} s, {megabytes:,.0f} MB at the peak")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", default="paper-t5")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 1000, 10_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), options.system, options.sizes)
