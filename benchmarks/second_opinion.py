"""Fit the weights of a system's second opinion on dev, and say what it does for the verdicts."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from commonwhy.data.comve import Comve
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.training.written_pairs import written_pairs


def errors(logits):
    """The first half are of statements against common sense, and the second of their partners."""
    nonsense, sensible = np.split(logits, 2)
    singles = (nonsense <= 0).sum() + (sensible > 0).sum()
    return f"{singles} single statements and {(nonsense <= sensible).sum()} pairs wrong"


def measure(name, comve):
    system, fitted = open_system(name), None
    for label, pairs in (("ComVE", comve.pairs("dev")), ("Model-written", written_pairs("dev"))):
        texts = [pair.nonsense for pair in pairs] + [pair.sensible for pair in pairs]
        traces = system.verdicts(texts, second_opinion=False)
        logits = np.array([trace.nonsense_logit for trace in traces])
        asked = np.flatnonzero([trace.second_opinion == "due" for trace in traces])
        own = system.stages.load("generator").opinion.own_logits([texts[at] for at in asked])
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
    print(f"For the card: validator_weight {validator:.3f}, own_weight {own:.3f}, bias {bias:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--system", default="best")
    options = parser.parse_args()
    measure(options.system, Comve(options.data))
