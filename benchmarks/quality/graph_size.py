"""Whether a selector that is trained on half of a graph's edges works on all of them, on dev."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch

from commonwhy.data.comve import Comve
from commonwhy.metrics.concepts import concept_precision
from commonwhy.metrics.measures import compare
from commonwhy.pipeline.catalog import BUNDLED
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.graph.index import load_graph
from commonwhy.training.corpus import comve_corpus
from commonwhy.training.recipes import find_recipe
from commonwhy.training.run import Run
from commonwhy.training.tasks.selector import train_selector


def measure(comve, path):
    graph, dev = load_graph(path), comve.statements("dev")
    half = graph.keeping(np.random.default_rng(0).random(len(graph.heads)) < 0.5)

    def ranked(system):
        conceptor = open_system(str(system), Runtime("cpu", path)).stages.load("conceptor")
        found = conceptor.extract([one.text for one in dev], k=3)
        return [[concept.text for concept in one.concepts] for one in found]

    with tempfile.TemporaryDirectory() as folder:
        run = Run(find_recipe("conceptor", "graph"), Path(folder), 0, torch.device("cpu"), "")
        train_selector(run, comve_corpus(comve), half)
        rankings = ranked(folder), ranked(BUNDLED / "paper-kg")
    for k in (1, 3):
        of_half, bundled = (concept_precision([top[:k] for top in one], dev) for one in rankings)
        gap = compare(of_half, bundled)
        print(
            f"Precision at {k} on all edges: {of_half.value:.2f} trained on half, "
            f"{bundled.value:.2f} bundled. Difference {gap.value:+.2f} "
            f"({gap.interval[0]:.2f} to {gap.interval[1]:.2f})"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--graph", type=Path, required=True, help="A file of edges, or an index")
    options = parser.parse_args()
    measure(Comve(options.data), options.graph)
