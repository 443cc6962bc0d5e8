"""What only a pair criterion has: each two systems' record, and a ranking."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.bradley_terry import Contests, fit_contests
from commonwhy.annotation.analysis.figures import Matchup, Ranking, Standing
from commonwhy.annotation.analysis.questions import NO_ITEM
from commonwhy.annotation.analysis.rates import rate_of
from commonwhy.annotation.rubrics.scales import WON
from commonwhy.core.intervals import Tally


def head_to_head(
    pairs: pd.DataFrame, names: Mapping[int, str]
) -> dict[tuple[str, str], tuple[Tally, Tally]]:
    """The difference of two such tallies is the share of pairs won less the share lost."""
    return {
        systems: (tally, Tally(1 - tally.yes, tally.asked))
        for systems, tally, _ in _meetings(pairs, names)
    }


def matchups(criterion: str, pairs: pd.DataFrame, names: Mapping[int, str]) -> list[Matchup]:
    found = []
    for systems, tally, rows in _meetings(pairs, names):
        if rate := rate_of(tally):
            ties, alike = float(rows["tied"].sum()), int((rows["item"] == NO_ITEM).sum())
            wins = rate.yes - ties / 2
            counts = (abs(round(count, 6)) for count in (wins, ties, rate.asked - wins - ties))
            wins, ties, losses = counts
            found.append(Matchup(criterion, *systems, wins, ties, losses, alike, rate))
    return found


def rank_systems(pairs: pd.DataFrame, names: Mapping[int, str]) -> Ranking:
    sides = pairs[["system", "other_system"]].to_numpy(int)
    numbers = np.unique(sides)
    first, second = numbers.searchsorted(sides).T
    scores = pairs["value"].to_numpy(float) / WON
    fit = fit_contests(Contests(pairs["statement"].to_numpy(int), first, second, scores))
    if fit is None:
        return Ranking([], tempered=False)
    standings = [
        Standing(
            names[number], 1 + int((fit.strengths > strength + 1e-5).sum()), strength, chance, *ends
        )
        for number, strength, chance, ends in zip(
            numbers.tolist(),
            fit.strengths.tolist(),
            fit.chances.tolist(),
            fit.intervals,
            strict=True,
        )
    ]
    return Ranking(sorted(standings, key=lambda standing: standing.rank), fit.tempered)


def _meetings(
    pairs: pd.DataFrame, names: Mapping[int, str]
) -> Iterator[tuple[tuple[str, str], Tally, pd.DataFrame]]:
    """For each two systems: their names, the first's tally, and their pairs."""
    for _, rows in pairs.groupby(["system", "other_system"]):
        first, second = (names[int(rows[side].iloc[0])] for side in ("system", "other_system"))
        yield (first, second), Tally.of(rows["value"].to_numpy(float) / WON), rows
