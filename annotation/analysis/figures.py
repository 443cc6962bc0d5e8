"""Each system's figure for a criterion: a share of yes, a mean on a scale, or a share won."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.judged import Judged, Tallies
from commonwhy.annotation.analysis.questions import KEYS
from commonwhy.core.intervals import Tally, rate_interval


class Figure(NamedTuple):
    """With its 95% interval."""

    figure: float
    low: float
    high: float
    n: int  # The explanations, concepts or pairs behind it.
    # Their sum, with raters averaged: of yeses, of points, or of wins, a tie being half of one.
    total: float


def on_range(shares: tuple[float, ...], ends: tuple[int, int]) -> list[float]:
    least, most = ends
    return [least + (most - least) * share for share in shares]


def figure_of(tally: Tally, ends: tuple[int, int] = (0, 1)) -> Figure | None:
    if not tally.asked.any():
        return None
    mean, low, high = on_range((tally.rate, *rate_interval(tally)), ends)
    asked = int(tally.asked.sum())
    total = round(mean * asked, 7) + 0.0
    return Figure(total / asked, low, high, asked, total)


def system_figures(judged: Judged, tallies: Tallies) -> Iterator[tuple[object, ...]]:
    """Each judged system, and its `Figure`."""
    for number, system in judged.systems.items():
        if figure := figure_of(tallies[number], judged.scale.figure_range):
            yield system, *figure


def distribution(judged: Judged) -> Iterator[tuple[object, ...]]:
    """Each system, value and label, and its share as a `Figure`. Questions weigh the same."""
    answers, scale = judged.answers, judged.scale
    weights = 1 / answers.groupby(KEYS)["value"].transform("size").to_numpy(float)
    places = judged.statements.get_indexer(pd.Index(answers["statement"]))
    levels = answers["value"].to_numpy(int) - scale.low
    systems = answers["system"].to_numpy(int)
    for system in np.unique(systems).tolist():
        its, votes = systems == system, np.zeros((len(scale.values), len(judged.statements)))
        np.add.at(votes, (levels[its], places[its]), weights[its])
        asked = votes.sum(axis=0).round()
        for value, level in zip(scale.values, votes, strict=True):
            if share := figure_of(Tally(np.minimum(level, asked), asked)):
                yield judged.systems[system], value, scale.label(value), *share


def by_concept(judged: Judged, concepts: Judged) -> Iterator[tuple[object, ...]]:
    """Each system, whether the outputs have a concept that got a yes, and their `Figure`."""
    for number, system in judged.systems.items():
        own = concepts.questions[concepts.questions["system"] == number]
        best = own.groupby("statement")["value"].max().reindex(judged.statements).to_numpy(float)
        for has_one, chosen in ((True, best > 0.5), (False, best <= 0.5)):
            tally = Tally(*(counts[chosen] for counts in judged.tallies[number]))
            if figure := figure_of(tally, judged.scale.figure_range):
                yield system, has_one, *figure
