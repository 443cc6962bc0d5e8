"""What integer weights cost a system's generator, on dev.

It writes one explanation from the same concepts with its rounded weights, and then in plain
transformers. The two are compared statement by statement.
"""

import argparse
import random
from pathlib import Path

import torch

from commonwhy.data.comve import Comve
from commonwhy.metrics.bleu import official_bleu
from commonwhy.metrics.measures import Measure, compare
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.memory import release_freed_memory
from commonwhy.pipeline.runtime.provenance import hardware
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.steps import Options

FIRST = Options(verdicts=False, select="first")


def explained(name, texts, plain, concepts=None):
    traces = open_system(name, Runtime("cpu", plain=plain)).run(texts, FIRST, concepts)
    release_freed_memory()
    return [one.generation.explanation for one in traces], [one.concepts for one in traces]


def measure(name, statements):
    texts, references = [one.text for one in statements], [one.references for one in statements]
    rounded, concepts = explained(name, texts, plain=False)
    exact, _ = explained(name, texts, plain=True, concepts=concepts)
    judge = open_system("best", Runtime("cpu"))
    measures = {
        "Official BLEU": lambda written: official_bleu(written, references),
        "The score of best's judge": lambda written: Measure.mean(
            judge.rate(list(map(Reason, texts, written))), "mean"
        ),
    }
    same = sum(one == other for one, other in zip(rounded, exact, strict=True))
    print(f"On {hardware(torch.device('cpu'))}, {same} of {len(texts)} explanations are the same.")
    for label, of in measures.items():
        ours, theirs = of(rounded), of(exact)
        difference = compare(ours, theirs)
        low, high = difference.interval
        print(
            f"{label}: {ours.value:.2f} rounded, {theirs.value:.2f} plain, "
            f"a difference of {difference.value:.2f} ({low:.2f} to {high:.2f})"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--system", default="best")
    parser.add_argument("--statements", type=int, default=100)
    options = parser.parse_args()
    dev = Comve(options.data).statements("dev")
    measure(options.system, random.Random(0).sample(dev, options.statements))
