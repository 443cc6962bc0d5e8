"""The processor time of a filter or a sort of Cases, and how time and memory grow with a study."""

import argparse
import pickle
import random
import tempfile
import time
import timeit
import tracemalloc
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks import machine
from benchmarks.harness.statements import distinct_statements
from benchmarks.harness.studies import PAPER
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Design, Output, Settings, SystemOutputs
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.importing import (
    Judgment,
    import_judgments,
    import_model_judgments,
)
from commonwhy.core.statements import Statement
from commonwhy.web.server.site import Site
from commonwhy.web.shown_cases import cases_csv, cases_html, keep_cases
from commonwhy.workflows.study.reporting import study_cases, study_results

SYSTEMS, RATERS = 8, 2
WORDS = "ice river stone bread cloud horse chair glass grass smoke paper knife".split()
BEATING = {"system": "system 1", "beat": "system 0", "on": "Reasonable"}
QUERIES = {
    "a sort by a score": {"sort": "bleu"},
    "a sort by a text": {"sort": "explanation", "page": 50},
    "a search": {"search": "river"},
    "A beat B": BEATING,
    "any system beat B": {"beat": "system 0", "on": "bleu"},
    "a hit that is not used": {"hit": "yes", "used": "no"},
    "a model and people disagree": {"show": "Reasonable: model and people disagree"},
    "all at once": {**BEATING, "search": "e", "hit": "yes", "sort": "rouge_l"},
}


def fill(database, size):
    """Two people and a model answer every question of the paper's rubric."""
    chooser = random.Random(0)

    def sentence():
        return " ".join(chooser.sample(WORDS, 6))

    def output():
        return Output(sentence(), tuple(chooser.sample(WORDS, 3)))

    texts = enumerate(distinct_statements(size))
    statements = [Statement(str(number), text, (sentence(),)) for number, text in texts]
    systems = [
        SystemOutputs(f"system {number}", "", {one.id: output() for one in statements})
        for number in range(SYSTEMS)
    ]
    create_study(database, Design("study", "", statements, systems, Settings(raters=RATERS)))

    def judgments(rater):
        for system in systems:
            for statement, written in system.outputs.items():
                for kind in ("explanation", "concepts"):
                    for asked in PAPER.questions_for(kind, written.concepts, True):
                        yes = not PAPER.by_name[asked.criterion].excludes and chooser.random() < 0.5
                        yield Judgment("", statement, system.name, rater, asked, int(yes))

    for number in range(RATERS):
        import_judgments(database, "study", judgments(f"rater {number}"))
    import_model_judgments(database, "study", judgments("model"))


def seconds_of(work, *arguments):
    """The median of three, since one run may take in a pass of the garbage collector."""
    return median(timeit.repeat(lambda: work(*arguments), "gc.enable()", time.process_time, 3, 1))


def measure(database):
    """What the server and its child process do, but for sending the HTML."""
    site = Site(database, None, Path())
    tracemalloc.start()
    cases = study_cases(database, "study")
    figures = {"MB at the peak of reading": tracemalloc.get_traced_memory()[1] / 1e6}
    tracemalloc.stop()
    figures["MB handed to the server"] = len(pickle.dumps(cases)) / 1e6
    figures["s for the whole page"] = seconds_of(study_results, database, "study", 0.1, None)
    shown = site, "study", keep_cases(site, "study", cases)
    figures["s to download all cases"] = seconds_of(cases_csv, *shown, {})
    assert all('class="output"' in cases_html(*shown, query) for query in QUERIES.values())
    browsing = {f"s for {name}": seconds_of(cases_html, *shown, q) for name, q in QUERIES.items()}
    assert max(browsing.values()) < 1
    return figures | browsing


def compare(sizes, folder):
    print(machine())
    found = []
    # The first is a warm-up, which loads the dictionaries.
    for size in (200, *sizes):
        with closing(Database(str(folder / f"{len(found)}.db"))) as database:
            fill(database, size)
            found.append(measure(database))
    _, small, large = found
    print(f"With {SYSTEMS} systems, and {sizes[0]:,} and {sizes[1]:,} statements:")
    for name in small:
        print(f"{small[name]:8.3f} {large[name]:8.3f} {name}")
    # A quarter is allowed for noise.
    assert all(large[name] <= 1.25 * small[name] * sizes[1] / sizes[0] for name in small)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[500, 2000], help="Statements")
    with tempfile.TemporaryDirectory() as scratch:
        compare(parser.parse_args().sizes, Path(scratch))
