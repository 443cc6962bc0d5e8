"""Paired differences between systems, and what may be said of them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.contrasts import Contrasts
from commonwhy.annotation.analysis.frames import records
from commonwhy.annotation.analysis.judged import Judged, step_of
from commonwhy.annotation.analysis.pairs.preferences import meetings
from commonwhy.annotation.analysis.questions import KEYS
from commonwhy.annotation.rubrics.scales import Scale
from commonwhy.core.differences import (
    SAME_RATERS,
    RaterVariance,
    difference_variance,
    holm,
    paired_t_test,
    statements_needed,
)
from commonwhy.core.errors import UserError
from commonwhy.core.intervals import ALPHA, Tally
from commonwhy.core.rater_effects import Ratings, rater_variance
from commonwhy.core.text import counted

# Two systems' names, their tallies over the same statements, and what their raters add.
_Paired = tuple[tuple[str, str], tuple[Tally, Tally], RaterVariance]


class Comparison(NamedTuple):
    """For a pair criterion only the two systems' own pairs count."""

    first: str
    second: str
    difference: float  # The first's figure less the second's.
    low: float
    high: float
    p: float
    statements: int  # Judged for either system.
    statements_needed: int
    # Who judged the two: the "same" people, "different" ones, whose variance the test then has
    # too, or different ones and "too few" to estimate it.
    raters: str


def compare_systems(judged: Judged, contrasts: Contrasts, target: float) -> Iterator[Comparison]:
    """Those of the contrasts whose two systems have a figure."""
    step = step_of_a_difference(judged.scale, judged.raters)
    paired, (least, most) = list(paired_tallies(judged, contrasts)), judged.scale.figure_range
    for names, (first, second), raters in paired:
        gap = paired_t_test(first, second, step, raters)
        value, low, high = ((most - least) * share for share in (gap.value, *gap.interval))
        statements = int(np.count_nonzero(first.asked + second.asked))
        needed = statements_needed(difference_variance(first, second), target, len(paired), step)
        whose = (
            "same" if raters is SAME_RATERS else "different" if raters.degrees >= 1 else "too few"
        )
        yield Comparison(*names, value, low, high, gap.p, statements, needed, whose)


def check_target(target: float) -> None:
    if not 0.001 <= target <= 1:
        raise UserError("The difference to show must be from 0.001 to 1.")


def step_of_a_difference(scale: Scale, raters: float) -> float:
    """In a pair, what one system gains the other loses."""
    return step_of(scale, raters) * (2 if scale.is_pair else 1)


def with_findings(gaps: pd.DataFrame, family: list[str]) -> pd.DataFrame:
    """Add `p_holm`, which counts the rows that agree in `family`, and the `finding` in words.

    `higher` and `lower` name the systems by the sign, which counts only if it is `significant`.
    """
    p_holm = gaps.astype({"p": float}).groupby(family)["p"].transform(lambda p: holm(list(p)))
    ahead = gaps["difference"] > 0
    gaps = gaps.assign(
        p_holm=p_holm,
        significant=p_holm < ALPHA,
        higher=gaps["first"].where(ahead, gaps["second"]),
        lower=gaps["second"].where(ahead, gaps["first"]),
    )
    return gaps.assign(finding=list(map(_finding, records(gaps))))


def _finding(gap: Any) -> str:
    sample = counted(gap.statements, "statement")
    raters = getattr(gap, "raters", "same")  # An automatic score has none.
    allowing = ", allowing for their different raters" if raters != "same" else ""
    if gap.significant:
        return f"{gap.higher} is higher than {gap.lower} on {sample}{allowing}"
    if raters == "too few":
        return (
            "no finding: different people judged the two systems, and too few to tell a kind "
            "rater from a better system"
        )
    corrected = " after Holm's correction" if gap.p < ALPHA else ""
    return f"not distinguishable with {sample}{corrected}{allowing}"


def paired_tallies(judged: Judged, contrasts: Contrasts) -> Iterator[_Paired]:
    if judged.scale.is_pair:
        met = {}
        for (first, second), won, _ in meetings(judged):
            lost = Tally(1 - won.yes, won.asked)
            met[first, second], met[second, first] = (won, lost), (lost, won)
        # A rater sees both systems at once, so kindness cancels.
        yield from ((names, met[names], SAME_RATERS) for names in contrasts.pairs if names in met)
        return
    tallies, ratings = judged.tallies, _ratings(judged)
    for names, (one, other) in contrasts.numbers.items():
        if one in ratings and other in ratings:
            raters = rater_variance(ratings[one], ratings[other])
            yield names, (tallies[one], tallies[other]), raters


def _ratings(judged: Judged) -> dict[int, Ratings]:
    """By system. A rater's answers about one output's concepts count as one."""
    answers = judged.answers
    weighed = answers[["system", "statement", "annotator"]].assign(
        weight=1 / answers.groupby(KEYS)["value"].transform("size"),
        value=judged.shares(answers["value"]),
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
