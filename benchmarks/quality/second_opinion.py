"""Fit the weights of a system's second opinions on dev, and say what they gain."""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict

from commonwhy.data.comve import Comve
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.training.data.written import written_pairs


def errors(logits):
    """The first half are of statements against common sense, and the second of their partners."""
    nonsense, sensible = np.split(logits, 2)
    singles = (nonsense <= 0).sum() + (sensible > 0).sum()
    return f"{singles} single statements and {(nonsense <= sensible).sum()} pairs wrong"


def on_verdicts(system, comve):
    fitted = None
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


def fit_choice(evidence, answers):
    """The weights of a softmax over each item's reasons, with the penalty of a usual regression."""

    def loss(weights):
        chosen = log_softmax(evidence @ weights, axis=1)[np.arange(len(answers)), answers]
        return weights @ weights / 2 - chosen.sum()

    return minimize(loss, np.zeros(evidence.shape[2])).x


def on_reasons(system, comve):
    items = comve.questions("dev")
    rankings = system.rankings([(one.statement, one.options) for one in items], False)
    logits = np.array([ranking.logits for ranking in rankings])
    answers = np.array([one.answer for one in items])
    asked = np.flatnonzero([ranking.second_opinion == "due" for ranking in rankings])
    opinion = system.stages.load("generator").reason_opinion
    own = [opinion.own_logits(rankings[at].reasons) for at in asked]
    both = np.stack([logits[asked], own], axis=2)
    print(f"{len(asked)} of {len(items)} items asked.")
    print(f"  The scorer alone: {(logits.argmax(axis=1) != answers).sum()} wrong.")
    for fitted_on, held_out in KFold(10).split(asked):
        weights = fit_choice(both[fitted_on], answers[asked[fitted_on]])
        logits[asked[held_out]] = both[held_out] @ weights
    wrong = (logits.argmax(axis=1) != answers).sum()
    print(f"  With a second opinion that was not fitted on them: {wrong} wrong.")
    scorer, own = fit_choice(both, answers[asked])
    print(f"For the card: scorer_weight {scorer:.3f}, own_weight {own:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--system", default="best")
    parser.add_argument("--reasons", action="store_true", help="In place of the verdicts")
    options = parser.parse_args()
    measure = on_reasons if options.reasons else on_verdicts
    measure(open_system(options.system), Comve(options.data))
