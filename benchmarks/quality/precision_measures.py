"""A conceptor's precision on dev under each reading of Fang and Zhang's equation 6."""

import argparse
from pathlib import Path

from commonwhy.data.comve import Comve
from commonwhy.metrics.concepts import concept_precision
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.conceptor import MaskedConceptor
from commonwhy.training.experiments.fang_steps import RANKS


def measure(comve, name):
    dev, saved = comve.statements("dev"), find_system(name).saved("conceptor")
    conceptor = MaskedConceptor.load(saved, Runtime())
    for kind in ("content", "none"):
        conceptor.settings = conceptor.settings.model_copy(update={"filter": kind})
        found = conceptor.extract([one.text for one in dev], max(RANKS))
        ranked = [[concept.text for concept in one.concepts] for one in found]
        for union in (False, True):
            at = [concept_precision([top[:k] for top in ranked], dev, union).value for k in RANKS]
            references = "any reference" if union else "each reference"
            print(f"Filter {kind}, {references}, at {RANKS}:", *(f"{one:.1f}" for one in at))
    for split in ("train", "dev"):
        statements = comve.statements(split)
        always = concept_precision([["not"]] * len(statements), statements).value
        print(f'Always "not", each reference, on {split}: {always:.1f}')


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--system", default="paper-bert", help="A system with a conceptor")
    options = parser.parse_args()
    measure(Comve(options.data), options.system)
