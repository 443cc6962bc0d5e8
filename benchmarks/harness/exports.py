"""Check that an export's files tell of one moment, and kill an export while it writes."""

import json
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd

from benchmarks.harness.server import ROOT, wait_until

FILES = 21
# These come once some item has three answers that differ, and once anyone has answered.
LATER = ("majority.csv", "rank_agreement.csv")


def check_export(folder, least_saves=0):
    """`folder` is a path, on disk or in a zip file. No two of the study's systems write alike."""

    def table(name):
        with (folder / name).open("rb") as file:
            return pd.read_csv(file, encoding="utf-8-sig", keep_default_na=False)

    assert sum(path.is_file() and path.name not in LATER for path in folder.iterdir()) == FILES
    judgments, history = table("judgments.csv"), table("history.csv")
    assert len(history) >= least_saves
    copy = json.loads((folder / "study.json").read_bytes())
    assert len(copy["judgments"]["rows"]) == len(judgments)
    assert len(copy["history"]["rows"]) == len(history) == table("annotators.csv")["items"].sum()
    assert f"gave {len(judgments):,} answer" in (folder / "methods.txt").read_text()

    summary = table("summary.csv").set_index("Model")
    latex = {row.split(" & ")[0]: row for row in (folder / "table.tex").read_text().splitlines()}
    averaged = judgments.groupby(["system", "criterion", "id", "concept"])["value"].mean()
    for (system, criterion), rate in averaged.groupby(level=[0, 1]).mean().items():
        assert abs(float(summary.loc[system, criterion]) - rate) < 1e-6
        cell = latex[system].split(" & ")[1 + summary.columns.get_loc(criterion)]
        assert abs(float(cell.split()[0]) - rate) < 0.00051


def run_export(location, study, folder, kill_at=None):
    """With `kill_at`, the command gets SIGKILL once it has begun so many files. Say if it did."""
    command = [sys.executable, "-m", "commonwhy", "study", "export", study, "--db", location]
    started = time.time()

    def begun():
        with suppress(FileNotFoundError):
            return sum(p.is_file() and p.stat().st_mtime > started for p in folder.rglob("*"))
        return 0

    with subprocess.Popen(
        [*command, "--private", "--output", folder], cwd=ROOT, stdout=subprocess.DEVNULL
    ) as process:
        if kill_at:
            wait_until(lambda: process.poll() is not None or begun() >= kill_at, 600)
            process.kill()
    assert kill_at or not process.returncode
    return process.returncode != 0
