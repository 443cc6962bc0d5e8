"""Fit the weights of a system's second opinion on dev, and say what it gains.

It asks about doubted statements of any length, so the longer ones show what `most_words` is for.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from commonwhy.data.comve import Comve
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.second_opinion import first_of, second_of
from commonwhy.training.data.written import LONGER_PAIRS, written_pairs


def errors(logits):
    """The first half are of statements against common sense, and the second of their partners."""
    nonsense, sensible = np.split(logits, 2)
    singles = (nonsense <= 0).sum() + (sensible > 0).sum()
    return f"{singles} single statements and {(nonsense <= sensible).sum()} pairs wrong"


def measure(saved, comve):
    runtime, fitted = Runtime(), None
    first, second = (runtime.load(part(saved), print).stage for part in (first_of, second_of))
    for label, pairs in (
        ("ComVE", comve.pairs("dev")),
        ("Longer", written_pairs("dev", LONGER_PAIRS)),
    ):
        texts = [pair.nonsense for pair in pairs] + [pair.sensible for pair in pairs]
        logits = np.array(first.nonsense_logits(texts))
        asked = np.flatnonzero(list(map(saved.card.settings.doubts, texts, logits)))
        own = second.nonsense_logits([texts[at] for at in asked])
        both, truth = np.column_stack([logits[asked], own]), asked < len(pairs)
        print(f"{label}: {len(asked)} of {len(texts)} statements asked.")
        print(f"  The validator alone: {errors(logits)}.")
        if fitted:
            logits[asked] = fitted.decision_function(both)
        else:
            fitted = LogisticRegression().fit(both, truth)
            logits[asked] = cross_val_predict(
                fitted,
                both,
                truth,
                groups=asked % len(pairs),
                cv=GroupKFold(10),
                method="decision_function",
            )
        print(f"  With a second opinion that was not fitted on them: {errors(logits)}.")
    (validator, own), (bias,) = fitted.coef_[0], fitted.intercept_
    print(f"For the card: first_weight {validator:.3f}, second_weight {own:.3f}, bias {bias:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--system", default="best")
    options = parser.parse_args()
    measure(find_system(options.system).saved("validator"), Comve(options.data))
