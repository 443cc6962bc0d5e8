"""A study's report: all that its tables, paragraphs and charts are views of."""

from functools import cached_property

import pandas as pd

from commonwhy.annotation.analysis import annotators, splits
from commonwhy.annotation.analysis.cases import Cases, cases_of
from commonwhy.annotation.analysis.contrasts import Contrasts
from commonwhy.annotation.analysis.counts import Counts
from commonwhy.annotation.analysis.differences import check_target
from commonwhy.annotation.analysis.frames import where
from commonwhy.annotation.analysis.models import ModelRaters
from commonwhy.annotation.analysis.people import Analysis
from commonwhy.annotation.analysis.questions import numeric_answers, reported_criteria
from commonwhy.annotation.analysis.rank_agreement import rank_agreement
from commonwhy.annotation.analysis.scores import Scores
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.analysis.splits import Splits

MOST_SPLITS = 10


class Report:
    """Each part is worked out when it is first asked for."""

    def __init__(
        self,
        snapshot: Snapshot,
        target: float = 0.1,
        split: str | None = None,
        all_pairs: bool = False,
    ) -> None:
        """`target` is as in `Analysis`, and `split` names an extra column of the statements.

        With `all_pairs`, every two systems are compared, whatever the study declared.
        """
        check_target(target)
        self.snapshot, self.study = snapshot, snapshot.study
        # By the names that the tables have in their column `criterion`.
        self.criteria = reported_criteria(snapshot)
        answers = numeric_answers(snapshot)
        self.contrasts = contrasts = Contrasts(snapshot, all_pairs)
        self.analysis = self.with_excluded = Analysis(snapshot, answers, contrasts, target)
        if len(snapshot.excluded):
            self.analysis = Analysis(snapshot, where(answers, excluded=False), contrasts, target)
        self.models = ModelRaters(self.analysis)
        self.scores = Scores(snapshot, contrasts)
        self.split = splits.find_column(snapshot, split) if split else None

    @cached_property
    def counts(self) -> Counts:
        return Counts(self.analysis)

    @cached_property
    def rank_agreement(self) -> pd.DataFrame:
        return rank_agreement(self.analysis, self.models, self.scores)

    @cached_property
    def annotators(self) -> pd.DataFrame:
        return annotators.annotator_records(self.snapshot, self.with_excluded.asked_once)

    @cached_property
    def annotators_sides(self) -> pd.DataFrame:
        return annotators.annotators_sides(self.snapshot, self.with_excluded.asked_once)

    @cached_property
    def cases(self) -> Cases:
        return cases_of(self.analysis, self.models, self.scores)

    @cached_property
    def columns(self) -> dict[str, int]:
        """The extra columns that can split the report, and how many groups each makes."""
        counts = splits.count_groups(self.snapshot)
        return {name: groups for name, groups in counts.items() if groups <= splits.MOST_GROUPS}

    @cached_property
    def splits(self) -> Splits:
        """By the chosen column, or else by the first that put several statements in a group."""
        statements = len(self.snapshot.real_statements)
        useful = [name for name, groups in self.columns.items() if 1 < groups < statements]
        return Splits(self.analysis, [self.split] if self.split else useful[:MOST_SPLITS])
