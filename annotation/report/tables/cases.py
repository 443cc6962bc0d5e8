"""The table with a row for each output: its texts, people's and models' figures, and its scores."""

import pandas as pd

from commonwhy.annotation.analysis.cases import Cases
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.cases import CaseQuery, matching_cases
from commonwhy.annotation.report.tables.columns import marked_if_not_blind, rounded
from commonwhy.core.cells import join_concepts


def every_case(report: Report) -> pd.DataFrame:
    return chosen_cases(report.cases, CaseQuery())


def chosen_cases(cases: Cases, query: CaseQuery) -> pd.DataFrame:
    rows = matching_cases(cases, query)
    table = rounded(rows.assign(concepts=rows["concepts"].map(join_concepts)))
    return marked_if_not_blind(cases.study, table)
