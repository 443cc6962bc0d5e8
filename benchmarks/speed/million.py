"""The next item, the report and the export of a study with a million judgments."""

import argparse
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
from commonwhy.annotation.store.studies import list_studies
from commonwhy.annotation.studies.importing import Judgment, import_judgments

SYSTEMS, RATERS, ANNOTATORS = ("one", "two", "three"), 3, 50


def fill(database, judged):
    """Three systems with three concepts, and three of 50 raters: 90 judgments a statement."""
    size = round(1.26 * judged)  # The rest is left for the saves.
    make_study(database, size, systems=lambda of: [system(n, of) for n in SYSTEMS], raters=RATERS)
    chooser, asked = random.Random(0), questions_of_an_output()
    judgments = []
    for number in range(judged):
        for rater in chooser.sample(range(ANNOTATORS), RATERS):
            for name in SYSTEMS:
                for question in asked:
                    ruled_out = PAPER.by_name[question.criterion].excludes and judgments[-1].value
                    value = int(not ruled_out and chooser.random() < 0.4)
                    whose = (f"{number:03}", name, f"rater {rater}")
                    judgments.append(Judgment("", *whose, question, value, 5.0))
    print(f"{import_judgments(database, 'study', judgments).added:,} judgments")


def time_command(*arguments):
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "commonwhy", "study", *map(str, arguments)]
    with psutil.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    assert process.returncode == 0
    print(f"{arguments[0]}: {time.perf_counter() - started:.1f} s, peak {peak / 1e6:,.0f} MB")


def measure(location, folder, judged):
    database = Database(location)
    print(f"{machine()}; {database.url.get_backend_name()}")
    if not list_studies(database):
        fill(database, judged)
    times = []
    for rater in range(10):
        annotator = Annotator(database, f"rater {rater}")
        item = annotator.item()
        for _ in range(30):
            started = time.perf_counter()
            item = annotator.answer(True, item).item
            times.append(time.perf_counter() - started)
    print(f"a save with its next item: {milliseconds(times)}")
    time_command("report", "study", "--db", location)
    time_command("export", "study", "--private", "--db", location, "--output", folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="A scratch database, filled once. Default: a temporary file.")
    parser.add_argument(
        "--judged", type=int, default=11_112, help="Statements, of 90 judgments each."
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.db or str(Path(scratch) / "studies.db"), scratch, options.judged)
