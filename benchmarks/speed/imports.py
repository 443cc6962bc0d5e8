"""Saves while 900,000 judgments are imported, copied in as a study.json, and deleted."""

import argparse
import csv
import itertools
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks import machine, milliseconds
from benchmarks.harness.server import ROOT
from benchmarks.harness.studies import PAPER, Annotator, make_study, questions_of_an_output, system
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.studies import overview

SYSTEMS, RATERS, ANNOTATORS = ("one", "two", "three"), 3, 50
LONGEST_SAVE_SECONDS, MOST_BYTES = 5, 1e9


def write_judgments(path, statements):
    """Three systems with three concepts, and three of 50 raters: 90 rows a statement."""
    chooser, asked = random.Random(0), questions_of_an_output()
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "system", "annotator", "criterion", "concept", "value"])
        for number in range(statements):
            raters = chooser.sample(range(ANNOTATORS), RATERS)
            for rater, name, question in itertools.product(raters, SYSTEMS, asked):
                value = not PAPER.by_name[question.criterion].excludes and chooser.random() < 0.4
                writer.writerow([f"{number:03}", name, f"r{rater}", *question, int(value)])


def start(location, *arguments):
    command = [sys.executable, "-m", "commonwhy", "study", *map(str, arguments), "--db", location]
    return psutil.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL)


def save_during(label, annotators, process):
    """Each annotator in turn saves an item, four a second in all. Whether the targets held."""
    started, peak, times = time.perf_counter(), 0, []
    for annotator in itertools.cycle(annotators):
        if process.poll() is not None:
            break
        before = time.perf_counter()
        item = annotator.item()
        between = time.perf_counter()
        annotator.answer(True, item)
        times += [between - before, time.perf_counter() - between]
        for _ in range(10):
            if process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.025)
    assert process.returncode == 0
    print(
        f"{label}: {time.perf_counter() - started:.0f} s, peak {peak / 1e6:,.0f} MB; "
        f"{len(times)} steps of the form, {milliseconds(times)}",
        flush=True,
    )
    return max(times) < LONGEST_SAVE_SECONDS and peak < MOST_BYTES


def measure(location, folder, statements):
    database = Database(location)
    print(f"{machine()}; {database.url.get_backend_name()}")
    make_study(database, statements, "large", lambda of: [system(n, of) for n in SYSTEMS], raters=4)
    make_study(database, 1000, "other")
    write_judgments(file := folder / "judgments.csv", statements)
    print(f"{90 * statements:,} rows, {file.stat().st_size / 1e6:.0f} MB", flush=True)
    inside, outside = (Annotator(database, "ana", study) for study in ("large", "other"))
    held = [save_during("import", [inside, outside], start(location, "import", "large", file))]
    assert overview(database, "large").items_done >= statements * 6 * RATERS
    export = start(location, "export", "large", "--private", "--output", folder / "export")
    assert export.wait() == 0
    copy = folder / "export" / "study.json"
    held.append(save_during("study.json", [outside], start(location, "import", "copy", copy)))
    assert overview(database, "copy").items_done == overview(database, "large").items_done
    held.append(save_during("delete", [outside], start(location, "delete", "copy", "--yes")))
    assert all(held)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="An empty scratch database. Default: a temporary file.")
    parser.add_argument("--statements", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.db or f"{scratch}/studies.db", Path(scratch), options.statements)
