"""The table of the side chosen in pairs."""

import pandas as pd

from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.tables.columns import rounded


def sides(report: Report) -> pd.DataFrame:
    """The included people together, then each annotator over all criteria, then each model."""
    table = pd.concat([report.analysis.sides, report.annotators_sides, report.models.sides])
    whose = ["criterion", "annotator", "model_rater"]
    return rounded(table[[*whose, "first", "tied", "second", "p"]].infer_objects(), ".6g")
