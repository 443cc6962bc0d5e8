"""What concepts add to `light`: its generator with and without them, paired, on dev."""

import argparse
from pathlib import Path

from commonwhy.data.comve import Comve
from commonwhy.data.concept_sources import NONE, PREDICTED, concepts_from
from commonwhy.metrics.bleu import official_bleu
from commonwhy.metrics.measures import Measure, compare
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.steps import Options


def measure(comve, picked):
    light, dev = open_system("light"), comve.statements("dev")

    def explained(statements, source, select):
        options = Options(verdicts=False, select=select)
        texts = [one.text for one in statements]
        if source == PREDICTED:
            return light.explain(texts, options)
        concepts = [concepts_from(source, one, options.k) for one in statements]
        return light.explain(texts, options, concepts)

    def bleu(source):
        found = explained(dev, source, "first")
        return official_bleu([one.explanation for one in found], [one.references for one in dev])

    def picking(source):
        found = explained(dev[:picked], source, "scorer")
        return Measure.mean([one.candidates[0].score for one in found], "picking score")

    for name, score in (("Official BLEU, first beam", bleu), ("Mean picking score", picking)):
        with_concepts, without = score(PREDICTED), score(NONE)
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
