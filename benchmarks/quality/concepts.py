"""What concepts add to `light`: its generator with and without them, paired, on dev."""

import argparse
from pathlib import Path

from commonwhy.data.comve import Comve
from commonwhy.metrics.bleu import official_bleu
from commonwhy.metrics.measures import Measure, compare
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.steps import Options


def measure(comve, picked):
    light, dev = open_system("light"), comve.statements("dev")
    texts = [statement.text for statement in dev]

    def bleu(concepts):
        found = light.explain(texts, Options(concepts=concepts, verdicts=False, select="first"))
        return official_bleu([one.explanation for one in found], [one.references for one in dev])

    def picking(concepts):
        found = light.explain(texts[:picked], Options(concepts=concepts, verdicts=False))
        return Measure.mean([one.candidates[0].score for one in found], "picking score")

    for name, score in (("Official BLEU, first beam", bleu), ("Mean picking score", picking)):
        with_concepts, without = score(None), score([])
        gap = compare(with_concepts, without)
        print(
            f"{name}, {len(without.rows)} statements: {with_concepts.value:.2f} with, "
            f"{without.value:.2f} without. Difference {gap.value:+.2f} "
            f"({gap.interval[0]:.2f} to {gap.interval[1]:.2f}), p = {gap.p:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--picked", type=int, default=200, help="Statements for the picking score")
    options = parser.parse_args()
    measure(Comve(options.data), options.picked)
