"""The tables of a study, which its export writes as files and the Python API as DataFrames."""

from collections.abc import Callable
from functools import cached_property

from commonwhy.annotation.analysis.build import build_report
from commonwhy.annotation.analysis.figures import Report, Split
from commonwhy.annotation.analysis.questions import average_raters, numeric_answers
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.analysis.splits import split_questions
from commonwhy.annotation.report.sheets import answers, figures, material, models
from commonwhy.annotation.report.sheets.sheet import Sheet

MOST_SPLITS = 10


class Sheets:
    """They all show one moment. Each is worked out when it is called."""

    def __init__(self, snapshot: Snapshot, split: str | None = None) -> None:
        self.snapshot = snapshot
        self._split = split
        self.always: dict[str, Callable[[], Sheet]] = {
            "summary": lambda: figures.summary_sheet(self.report, self.report.analysis),
            "summary_with_excluded": lambda: figures.summary_sheet(
                self.report, self.report.with_excluded or self.report.analysis
            ),
            "differences": lambda: figures.differences_sheet(self.report.analysis),
            "agreement": lambda: figures.agreement_sheet(self.report.analysis),
            "annotators": lambda: figures.annotators_sheet(self.report, snapshot),
            "judgments": lambda: answers.judgments_sheet(snapshot),
            "outputs": lambda: material.outputs_sheet(snapshot),
            "statements": lambda: material.statements_sheet(snapshot),
            "checks": lambda: answers.checks_sheet(snapshot),
            "history": lambda: answers.history_sheet(snapshot),
        }
        # These have rows only in some studies, and the same header in all.
        self.optional: dict[str, Callable[[], Sheet]] = {
            "distributions": lambda: figures.distributions_sheet(self.report),
            "pairs": lambda: figures.pairs_sheet(self.report.analysis),
            "ranking": lambda: figures.ranking_sheet(self.report.analysis),
            "texts": lambda: answers.texts_sheet(snapshot),
            "majority": lambda: figures.majority_sheet(self.report.analysis),
            "rulings": lambda: answers.rulings_sheet(snapshot),
            "splits": lambda: figures.splits_sheet(self._splits),
            "split_differences": lambda: figures.split_differences_sheet(self._splits),
            "model_raters": lambda: models.model_raters_sheet(snapshot),
            "model_summary": lambda: models.model_summary_sheet(self.report),
            "model_agreement": lambda: models.model_agreement_sheet(self.report),
            "model_ratings": lambda: models.model_ratings_sheet(snapshot),
        }

    @cached_property
    def report(self) -> Report:
        return build_report(self.snapshot, split=self._split)

    @cached_property
    def _splits(self) -> list[Split]:
        if self.report.split:
            return [self.report.split]
        if not (columns := list(filter(self._makes_groups, self.report.columns))[:MOST_SPLITS]):
            return []
        given = numeric_answers(self.snapshot)
        given = given[~given["excluded"]]
        questions = average_raters(self.snapshot, given)
        return [
            split_questions(self.snapshot, given, questions, one, self.report.target)
            for one in columns
        ]

    def _makes_groups(self, column: str) -> bool:
        """Not if all statements have the same value, or each has its own."""
        extras = self.snapshot.real_statements["extra"]
        values = {extra.get(column) if isinstance(extra, dict) else None for extra in extras}
        return 1 < len(values) < len(extras)
