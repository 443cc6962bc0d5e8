"""The tables of model raters. None has a column `annotator`, so none can be taken for people's."""

import json

import pandas as pd

from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.tables.columns import named, rounded


def raters(report: Report) -> pd.DataFrame:
    table = report.snapshot.model_raters.rename(columns={"name": "model_rater"})
    decoding = [json.dumps(one, ensure_ascii=False) if one else "" for one in table["decoding"]]
    columns = ["model_rater", "source", "model", "revision", "decoding", "prompt"]
    return table.assign(decoding=decoding)[columns]


def summary(report: Report) -> pd.DataFrame:
    """Every system has a row for each criterion that a model replied to."""
    models, systems = report.models, report.snapshot.systems["name"].rename("system")
    table = models.agreement[["model_rater", "criterion"]].merge(systems, "cross")
    table = table.merge(models.figures.drop(columns="total"), "left").merge(
        models.estimates, "left"
    )
    return rounded(
        table.assign(
            n=table["n"].fillna(0).astype(int),
            doubts=[" ".join(one) if isinstance(one, tuple) else "" for one in table["doubts"]],
        )
    )


def ratings(report: Report) -> pd.DataFrame:
    """An unusable reply has no value."""
    snapshot = report.snapshot
    rows = named(snapshot, snapshot.by_output(snapshot.model_ratings).dropna(subset="system"))
    whose = ["id", "system", "other_system", "model_rater"]
    return rows.assign(model_rater=rows["rater"].map(snapshot.model_raters["name"]))[
        [*whose, "criterion", "concept", "value", "shown_first", "reply"]
    ]
