"""Paired differences between systems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.figures import Comparison, figure_range
from commonwhy.annotation.analysis.preferences import head_to_head
from commonwhy.annotation.analysis.questions import KEYS
from commonwhy.annotation.analysis.rates import Tallies, shares_of, step_of
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.core.differences import (
    SAME_RATERS,
    RaterVariance,
    difference_variance,
    holm,
    paired_t_test,
    statements_needed,
)
from commonwhy.core.intervals import Tally
from commonwhy.core.rater_effects import Ratings, rater_variance

# Two systems' names, their tallies over the same statements, and what their raters add.
_Paired = tuple[tuple[str, str], tuple[Tally, Tally], RaterVariance]


def compare_systems(
    name: str,
    criterion: Criterion,
    systems: Mapping[int, str],
    answers: pd.DataFrame,
    questions: pd.DataFrame,
    tallies: Tallies,
    target: float,
) -> list[Comparison]:
    """Every two systems that have a figure. The frames and tallies are those of one criterion."""
    step = step_of(questions, criterion)
    if criterion.kind == "pair":
        # A rater sees both systems at once, so kindness cancels. What one gains, the other loses.
        paired = [(*pair, SAME_RATERS) for pair in head_to_head(questions, systems).items()]
        step *= 2
    else:
        paired = list(_every_two(systems, tallies, _ratings(answers, criterion)))
    least, most = figure_range(criterion)
    found = []
    for names, (first, second), raters in paired:
        gap = paired_t_test(first, second, step, raters)
        value, low, high = ((most - least) * share for share in (gap.value, *gap.interval))
        statements = int(np.count_nonzero(first.asked + second.asked))
        needed = statements_needed(difference_variance(first, second), target, len(paired), step)
        whose = (
            "same" if raters is SAME_RATERS else "different" if raters.degrees >= 1 else "too few"
        )
        found.append(
            Comparison(name, *names, statements, value, low, high, gap.p, gap.p, needed, whose)
        )
    return corrected_together(found)


def corrected_together(family: Sequence[Comparison]) -> list[Comparison]:
    corrected = holm([gap.p for gap in family]).tolist()
    return [replace(gap, p_holm=p) for gap, p in zip(family, corrected, strict=True)]


def _every_two(
    systems: Mapping[int, str], tallies: Tallies, ratings: Mapping[int, Ratings]
) -> Iterator[_Paired]:
    for one, other in combinations([number for number in systems if number in ratings], 2):
        raters = rater_variance(ratings[one], ratings[other])
        yield (systems[one], systems[other]), (tallies[one], tallies[other]), raters


def _ratings(answers: pd.DataFrame, criterion: Criterion) -> dict[int, Ratings]:
    """By system. A rater's answers about one output's concepts count as one."""
    weighed = answers[["system", "statement", "annotator"]].assign(
        weight=1 / answers.groupby(KEYS)["value"].transform("size"),
        value=shares_of(answers["value"], criterion),
    )
    cells = weighed.groupby(["system", "statement", "annotator"], as_index=False).agg(
        weight=("weight", "sum"), value=("value", "mean")
    )
    return {
        int(rows["system"].iloc[0]): Ratings(
            rows["statement"].to_numpy(int),
            rows["annotator"].to_numpy(int),
            rows["weight"].to_numpy(float) / rows["weight"].sum(),
            rows["value"].to_numpy(float),
        )
        for _, rows in cells.groupby("system")
    }
