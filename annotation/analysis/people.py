"""The figures of one set of people's answers. Each table is a tidy frame, worked out once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from commonwhy.annotation.analysis.agreement import Agreement, agreement_of, once_each
from commonwhy.annotation.analysis.contrasts import Contrasts
from commonwhy.annotation.analysis.differences import Comparison, compare_systems, with_findings
from commonwhy.annotation.analysis.figures import Figure, by_concept, distribution, system_figures
from commonwhy.annotation.analysis.frames import frame_of, where
from commonwhy.annotation.analysis.judged import Judged
from commonwhy.annotation.analysis.pairs import preferences
from commonwhy.annotation.analysis.pairs.sides import Sides, sides_chosen
from commonwhy.annotation.analysis.questions import average_raters, reported_criteria
from commonwhy.annotation.analysis.shared_outputs import in_step
from commonwhy.annotation.analysis.snapshot import Snapshot

_Rows = Callable[[Judged], Iterable[Sequence[object]]]


@dataclass(frozen=True)
class Analysis:
    """A table's first column is `criterion`. What nobody has judged has no row."""

    snapshot: Snapshot
    answers: pd.DataFrame
    contrasts: Contrasts
    target: float  # The difference for which the number of statements needed is given.

    @cached_property
    def asked_once(self) -> pd.DataFrame:
        return once_each(self.answers)

    @cached_property
    def questions(self) -> pd.DataFrame:
        return average_raters(self.snapshot, self.answers)

    @cached_property
    def judged(self) -> dict[str, Judged]:
        """What counts toward the figures, by criterion."""
        snapshot = self.snapshot
        answers = in_step(snapshot, self.answers)
        # Averaged anew, since the ties of identical texts count as far as the other pairs do.
        questions = self.questions if answers is self.answers else average_raters(snapshot, answers)
        return {
            name: Judged(
                name,
                criterion.scale,
                snapshot.system_names,
                snapshot.real_statements.index,
                where(answers, criterion=name),
                where(questions, criterion=name),
            )
            for name, criterion in reported_criteria(snapshot).items()
        }

    @property
    def held_back(self) -> int:
        """Answers about outputs that a system shares, which wait for its others to be judged."""
        return len(self.answers) - sum(len(one.answers) for one in self.judged.values())

    @cached_property
    def figures(self) -> pd.DataFrame:
        return self._figures("value", self.judged.values())

    @cached_property
    def majority(self) -> pd.DataFrame:
        """With the raters' median in place of their mean."""
        return self._figures("majority", self.judged.values())

    @cached_property
    def ruled(self) -> pd.DataFrame:
        """With the ruling where there is one, else the majority. Only for criteria with one."""
        ruled = (one for one in self.judged.values() if one.questions["is_ruled"].any())
        return self._figures("ruled", ruled)

    @property
    def beyond_the_mean(self) -> set[str]:
        """The criteria for which the majority or a ruling says something else."""
        differing = self.figures.ne(self.majority).any(axis="columns")
        return {*self.figures.loc[differing, "criterion"], *self.ruled["criterion"]}

    @cached_property
    def differences(self) -> pd.DataFrame:
        def rows(judged: Judged) -> Iterable[Comparison]:
            return compare_systems(judged, self.contrasts, self.target)

        return with_findings(_table(self.judged.values(), rows, *Comparison._fields), ["criterion"])

    @cached_property
    def distributions(self) -> pd.DataFrame:
        scales = (one for one in self.judged.values() if one.scale.is_numbered)
        return _table(scales, distribution, "system", "value", "label", *Figure._fields)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        columns = (*preferences.Record._fields, *Figure._fields)
        return _table(self._preferences, preferences.head_to_head, *columns)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return _table(self._preferences, preferences.ranking, *preferences.Standing._fields)

    @cached_property
    def sides(self) -> pd.DataFrame:
        def rows(judged: Judged) -> list[Sides]:
            return sides_chosen(where(self.asked_once, criterion=judged.name))

        return _table(self._preferences, rows, *Sides._fields)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """It has every criterion. Rulings never enter it."""

        def rows(judged: Judged) -> list[Agreement]:
            return [agreement_of(where(self.asked_once, criterion=judged.name), judged.scale)]

        return _table(self.judged.values(), rows, *Agreement._fields)

    @cached_property
    def by_concept(self) -> pd.DataFrame:
        """Whether explanations are better where one of their concepts is in the references.

        Here `criterion` is the one about concepts, and the figure is the rubric's primary one.
        """
        rubric = self.snapshot.study.rubric
        about_references = [
            self.judged[one.name]
            for one in rubric.asked_of("concepts")
            if one.needs_references and one.scale.is_yes_no
        ]
        return _table(
            about_references[:1],
            lambda concepts: by_concept(self.judged[rubric.primary.name], concepts),
            *("system", "has_one", *Figure._fields),
        )

    @property
    def _preferences(self) -> list[Judged]:
        return [one for one in self.judged.values() if one.scale.is_pair]

    def _figures(self, column: str, criteria: Iterable[Judged]) -> pd.DataFrame:
        def rows(judged: Judged) -> Iterable[Sequence[object]]:
            return system_figures(judged, judged.tally(judged.questions, column))

        return _table(criteria, rows, "system", *Figure._fields)


def _table(criteria: Iterable[Judged], rows_of: _Rows, *columns: str) -> pd.DataFrame:
    rows = ((one.name, *row) for one in criteria for row in rows_of(one))
    return frame_of(rows, "criterion", *columns)
