"""How the processor time and the memory of a study's automatic scores grow with its outputs."""

import argparse
import random
import tempfile
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from benchmarks import machine
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Design, Output, SystemOutputs
from commonwhy.annotation.studies.creation import create_study
from commonwhy.core.folders import comve_folder
from commonwhy.core.words import lemmas, words
from commonwhy.data.comve import Comve
from commonwhy.workflows.study.reporting import study_report

# Statements and systems. The last has as many outputs as the study of `speed.million`.
SIZES = ((500, 8), (2000, 8), (8000, 8), (14_000, 3))
MOST_GROWTH = 1.25  # Of the cost for one output, from the second size to the third.


def fill(database, known, size, systems):
    """Each output is a reference with some words of another's, and has three concepts."""
    chooser = random.Random(0)
    statements = [replace(one, id=str(at)) for at, one in enumerate(islice(cycle(known), size))]

    def output(statement):
        own, other = (
            chooser.choice(one.references).split() for one in (statement, chooser.choice(known))
        )
        text = " ".join(word if chooser.random() < 0.6 else chooser.choice(other) for word in own)
        concepts = chooser.choices(words(f"{text} {statement.text}"), k=3)
        return Output(
            text, tuple(dict.fromkeys(concepts)), details={"judge_score": chooser.random()}
        )

    written = [
        SystemOutputs(f"system {number}", "", {one.id: output(one) for one in statements})
        for number in range(systems)
    ]
    create_study(database, Design("study", "", statements, written))


def work_out(scores):
    return scores.by_output, scores.figures, scores.copying, scores.differences


def measure(known, folder):
    print(machine())
    started = time.process_time()
    lemmas("dogs"), lemmas("xyz")
    print(f"loading the word lists, once: {time.process_time() - started:.1f} s")
    costs = []
    for size, systems in SIZES:
        with closing(Database(str(folder / f"{size}.db"))) as database:
            fill(database, known, size, systems)
            timed, traced = (study_report(database, "study").scores for _ in range(2))
        started = time.process_time()
        work_out(timed)
        seconds = time.process_time() - started
        tracemalloc.start()
        work_out(traced)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        print(f"{size:,} by {systems}: {seconds:.1f} s, {peak / 1e6:.0f} MB", flush=True)
        costs.append((seconds / size, peak / size))
    assert all(large <= MOST_GROWTH * small for small, large in zip(*costs[1:3], strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="A ComVE folder")
    train = Comve(comve_folder(parser.parse_args().data)).statements("train")
    with tempfile.TemporaryDirectory() as scratch:
        measure(train, Path(scratch))
