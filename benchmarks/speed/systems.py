"""The report's time for the same number of answers, spread over 3, 30 and the most systems."""

import argparse
import random
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks import machine
from benchmarks.harness.server import ROOT
from benchmarks.harness.studies import PAPER, make_study, questions_of_an_output, system
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.studies.creation import MAX_SYSTEMS
from commonwhy.annotation.studies.importing import Judgment, import_judgments

RATERS = 3
ASKED = questions_of_an_output()


def fill(database, systems, statements):
    names = [f"system {number}" for number in range(systems)]
    make_study(database, statements, systems=lambda of: [system(n, of) for n in names])
    chooser, judgments = random.Random(0), []
    for number in range(statements):
        for name in names:
            for rater in range(RATERS):
                for question in ASKED:
                    ruled_out = PAPER.by_name[question.criterion].excludes and judgments[-1].value
                    value = int(not ruled_out and chooser.random() < 0.4)
                    whose = (f"{number:03}", name, f"rater {rater}")
                    judgments.append(Judgment("", *whose, question, value, 5.0))
    import_judgments(database, "study", judgments)


def report_seconds(location):
    """The command's processor time, start-up included, which other programs don't disturb."""
    before = psutil.Process().cpu_times()
    command = [sys.executable, "-m", "commonwhy", "study", "report", "study", "--db", location]
    subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
    after = psutil.Process().cpu_times()
    return sum(
        getattr(after, kind) - getattr(before, kind)
        for kind in ("children_user", "children_system")
    )


def measure(answers, folder):
    print(machine())
    seconds = {}
    for systems in (3, 30, MAX_SYSTEMS):
        statements = answers // (systems * RATERS * len(ASKED))
        location = str(folder / f"{systems}.db")
        with closing(Database(location)) as database:
            fill(database, systems, statements)
        seconds[systems] = report_seconds(location)
        print(f"{systems} systems, {statements:,} statements: {seconds[systems]:.1f} s", flush=True)
    assert seconds[30] <= 2 * seconds[3]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=90_000, help="In each study")
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args().answers, Path(scratch))
