"""One criterion's answers, and their tallies by statement, on which every interval rests."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from commonwhy.annotation.rubrics.scales import Scale
from commonwhy.core.intervals import Floats, Tally

# By system. Every tally has an entry for each of the statements, judged or not.
Tallies = dict[int, Tally]


def step_of(scale: Scale, raters: float) -> float:
    """The share of the scale between two answers, over the root of a question's raters."""
    return float(1 / (len(scale.values) - 1) / np.sqrt(raters))


@dataclass(frozen=True)
class Judged:
    name: str
    scale: Scale
    systems: Mapping[int, str]
    statements: "pd.Index[int]"
    answers: pd.DataFrame
    questions: pd.DataFrame  # The same, with raters averaged.

    def among(self, statements: "pd.Index[int]") -> Self:
        answers, questions = (
            rows[rows["statement"].isin(statements)] for rows in (self.answers, self.questions)
        )
        return replace(self, statements=statements, answers=answers, questions=questions)

    @cached_property
    def tallies(self) -> Tallies:
        return self.tally(self.questions)

    @property
    def raters(self) -> float:
        """The mean number for an answered question."""
        raters = self.questions.loc[self.questions["raters"] > 0, "raters"]
        return float(raters.mean()) if len(raters) else 1

    @property
    def step(self) -> float:
        return step_of(self.scale, self.raters)

    def shares(self, values: "pd.Series[float]") -> Floats:
        """The values as shares of their scale, from 0 to 1."""
        return (values.to_numpy(float) - self.scale.low) / (self.scale.high - self.scale.low)

    def tally(self, questions: pd.DataFrame, column: str = "value") -> Tallies:
        """A pair counts for both of its systems."""
        shares = self.shares(questions[column])
        sides = [(questions["system"], shares)]
        if self.scale.is_pair:
            sides.append((questions["other_system"], 1 - shares))
        return self.tally_shares(sides, questions["statement"])

    def tally_shares(
        self, sides: Sequence[tuple["pd.Series[int]", Floats]], statements: "pd.Series[int]"
    ) -> Tallies:
        """Each side has a system and a share for each entry of `statements`."""
        places, size = self.statements.get_indexer(pd.Index(statements)), len(self.statements)
        tallies: Tallies = defaultdict(lambda: Tally(np.zeros(size), np.zeros(size)))
        for systems, values in sides:
            numbers = systems.to_numpy(int)
            for system in np.unique(numbers).tolist():
                tally, rows = tallies[system], numbers == system
                np.add.at(tally.yes, places[rows], values[rows])
                np.add.at(tally.asked, places[rows], 1)
        return tallies
