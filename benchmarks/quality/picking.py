"""Fit the weights of the judge of `light` on dev, and check the fit on unseen statements."""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from commonwhy.data.comve import Comve
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.stages.picking import JudgeSettings, LogisticJudge

LABELS = Path(__file__).with_name("model_labelled_candidates.csv")


def fit(comve):
    rows = pd.read_csv(LABELS, dtype={"id": str}, keep_default_na=False)
    statements = {statement.id: statement.text for statement in comve.statements("dev")}
    light = open_system("light")
    reasons = list(map(Reason, rows["id"].map(statements), rows["candidate"]))
    judge = LogisticJudge(light.spec.saved("judge").settings(JudgeSettings))
    with light.stages.using("validator") as validator, light.stages.using("scorer") as scorer:
        found = judge.evidence(reasons, validator, scorer)
    model, labels = LogisticRegression(), rows["reasonable"]
    held_out = cross_val_predict(
        model, found, labels, groups=rows["id"], cv=GroupKFold(10), method="predict_proba"
    )
    model.fit(found, labels)
    print(
        f"For the card: weights {model.coef_[0].round(2).tolist()}, bias {model.intercept_[0]:.2f}"
    )
    print(f"{len(rows)} candidates of {rows['id'].nunique()} statements. Reasonable, picking by:")
    ways = {
        "the first beam": -rows.index.to_numpy(),
        "the validator alone": found[:, 0],
        "the scorer alone": found[:, 1],
        "the picking score, cross-validated": held_out[:, 1],
        "the labels themselves": labels,
    }
    for name, scores in ways.items():
        picked = rows.loc[pd.Series(scores).groupby([rows["generator"], rows["id"]]).idxmax()]
        shares = picked.groupby("generator")["reasonable"].mean()
        print(f"  {name}:", ", ".join(f"{of} {share:.1%}" for of, share in shares.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    fit(Comve(parser.parse_args().data))
