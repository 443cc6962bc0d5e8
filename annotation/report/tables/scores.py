"""The tables of the automatic scores."""

import pandas as pd

from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.tables.columns import rounded


def scores(report: Report) -> pd.DataFrame:
    """As in `commonwhy score`, each system also has the scores of copying the statement."""
    figures, copying = report.scores.figures, report.scores.copying
    copied = figures[["system", "measure"]].merge(copying)
    table = pd.concat(
        [figures, copied.assign(measure=[f"copy_{one}" for one in copied["measure"]])]
    )
    order = {name: number for number, name in report.snapshot.system_names.items()}
    table = table.sort_values("system", key=lambda names: names.map(order), kind="stable")
    return rounded(table.infer_objects())


def differences(report: Report) -> pd.DataFrame:
    gap = ["difference", "low", "high", "p", "p_holm", "statements", "finding"]
    return rounded(report.scores.differences[["measure", "first", "second", *gap]], ".6g")


def rank_agreement(report: Report) -> pd.DataFrame:
    return rounded(report.rank_agreement)
