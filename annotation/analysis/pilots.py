"""What a pilot shows of a larger study: how its differences vary, and how long judging takes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.differences import paired_tallies
from commonwhy.annotation.analysis.frames import where
from commonwhy.annotation.analysis.judged import Judged
from commonwhy.annotation.analysis.people import Analysis
from commonwhy.core.differences import VarianceParts, difference_variance

FEWEST_STATEMENTS = 10  # From which a variance is estimated.
_LONGEST = 10  # In median times. A longer one is a tab that was left open.


class _Variance(NamedTuple):
    """Of one statement's difference between two systems."""

    whole: float  # With the pilot's own raters.
    noise: float  # What one rater adds. NaN unless enough statements had two.
    per_rater: float  # The mean of 1 over a statement's raters.


@dataclass(frozen=True)
class Pilot:
    statements: int  # Judged for both systems, in the comparison that has the fewest.
    variances: list[_Variance]

    @property
    def shows_noise(self) -> bool:
        return not any(np.isnan(one.noise) for one in self.variances)

    def parts(self, noisy: float | None = None) -> list[VarianceParts]:
        """`noisy` is the share of the variance with one rater that is assumed to be noise."""
        found = []
        for whole, noise, per_rater in self.variances:
            if noisy is not None:
                noise = whole * noisy / (1 - noisy + noisy * per_rater)
            found.append(VarianceParts.of(whole, noise, per_rater))
        return found


def read_pilot(analysis: Analysis, criterion: str) -> Pilot | None:
    """From the comparisons that have enough statements, if there are any."""
    judged, sizes, variances = analysis.judged[criterion], [], []
    for names, (first, second), _ in paired_tallies(judged, analysis.contrasts):
        if (both := int(np.count_nonzero(first.asked * second.asked))) >= FEWEST_STATEMENTS:
            gaps = _raters_gaps(judged, *analysis.contrasts.numbers[names]).groupby("statement")
            spreads = gaps.var().dropna()
            # A pair of identical texts is asked of nobody, and has no noise.
            asked = gaps.ngroups / both if judged.scale.is_pair else 1
            noise = asked * spreads.mean() if len(spreads) >= FEWEST_STATEMENTS else np.nan
            per_rater = (1 / gaps.size()).mean() if gaps.ngroups else 1 / judged.raters
            variances.append(_Variance(difference_variance(first, second), noise, per_rater))
            sizes.append(both)
    return Pilot(min(sizes), variances) if sizes else None


def _raters_gaps(judged: Judged, one: int, other: int) -> "pd.Series[float]":
    """By statement and annotator, the two systems' difference in that rater's own answers."""

    def shares(**whose: int) -> "pd.Series[float]":
        answers = where(judged.answers, **whose)
        answers = answers.assign(value=judged.shares(answers["value"]))
        return answers.groupby(["statement", "annotator"])["value"].mean()

    if judged.scale.is_pair:
        return 2 * shares(system=min(one, other), other_system=max(one, other)) - 1
    return (shares(system=one) - shares(system=other)).dropna()


def seconds_for_an_output(analysis: Analysis) -> float | None:
    """One rater's mean time for the study's items, shared out over its outputs."""
    snapshot = analysis.snapshot
    saves = analysis.asked_once.drop_duplicates(["annotator", "item"]).query("seconds > 0")
    if saves.empty:
        return None
    kinds = saves["item"].map(snapshot.items["kind"])
    times = saves["seconds"].clip(
        upper=_LONGEST * saves["seconds"].groupby(kinds).transform("median")
    )
    items = where(snapshot.items, is_asked=True)
    total = items["kind"].map(times.groupby(kinds).mean()).fillna(times.mean()).sum()
    return float(total / snapshot.outputs["system"].count())
