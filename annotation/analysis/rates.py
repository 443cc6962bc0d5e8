"""Each system's figure for a criterion: a share of yes, a mean on a scale, or a share won."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.figures import Rate, figure_range
from commonwhy.annotation.analysis.questions import KEYS
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.core.intervals import Floats, Tally, rate_interval

# By system. Every tally has an entry for each of the statements, judged or not.
Tallies = dict[int, Tally]


def shares_of(values: "pd.Series[float]", criterion: Criterion) -> Floats:
    """The values as shares of their scale, from 0 to 1."""
    scale = criterion.scale
    return (values.to_numpy(float) - scale.low) / (scale.high - scale.low)


def step_of(questions: pd.DataFrame, criterion: Criterion) -> float:
    """The share of the scale between two answers, over the root of a question's raters."""
    raters = questions.loc[questions["raters"] > 0, "raters"]
    steps = len(criterion.scale.values) - 1
    return float(1 / steps / np.sqrt(raters.mean() if len(raters) else 1))


def tally_by_statement(
    questions: pd.DataFrame,
    criterion: Criterion,
    statements: "pd.Index[int]",
    column: str = "value",
) -> Tallies:
    """The questions are those of one criterion. A pair counts for both of its systems."""
    shares = shares_of(questions[column], criterion)
    sides = [(questions["system"], shares)]
    if criterion.kind == "pair":
        sides.append((questions["other_system"], 1 - shares))
    return tally_shares(sides, questions["statement"], statements)


def tally_shares(
    sides: Sequence[tuple["pd.Series[int]", Floats]],
    of_statements: "pd.Series[int]",
    statements: "pd.Index[int]",
) -> Tallies:
    """Each side has a system and a share for each entry of `of_statements`."""
    places = statements.get_indexer(pd.Index(of_statements))
    size = len(statements)
    tallies: Tallies = defaultdict(lambda: Tally(np.zeros(size), np.zeros(size)))
    for systems, values in sides:
        numbers = systems.to_numpy(int)
        for system in np.unique(numbers).tolist():
            tally, rows = tallies[system], numbers == system
            np.add.at(tally.yes, places[rows], values[rows])
            np.add.at(tally.asked, places[rows], 1)
    return tallies


def on_its_scale(share: float, criterion: Criterion) -> float:
    least, most = figure_range(criterion)
    return least + (most - least) * share


def rate_of(tally: Tally, criterion: Criterion | None = None) -> Rate | None:
    """On the criterion's scale, or else as a share."""
    if not tally.asked.any():
        return None
    asked, figures = int(tally.asked.sum()), [tally.rate, *rate_interval(tally)]
    mean, low, high = (on_its_scale(one, criterion) if criterion else one for one in figures)
    return Rate(round(mean * asked, 7) + 0.0, asked, int(np.count_nonzero(tally.asked)), low, high)


def distributions(
    answers: pd.DataFrame, criterion: Criterion, statements: "pd.Index[int]"
) -> dict[int, list[Rate]]:
    """By system, the share of each answer. Questions weigh the same, as they do in the mean."""
    weights = 1 / answers.groupby(KEYS)["value"].transform("size").to_numpy(float)
    places = statements.get_indexer(pd.Index(answers["statement"]))
    levels = answers["value"].to_numpy(int) - criterion.scale.low
    systems = answers["system"].to_numpy(int)
    found = {}
    for system in np.unique(systems).tolist():
        its, votes = systems == system, np.zeros((len(criterion.scale.values), len(statements)))
        np.add.at(votes, (levels[its], places[its]), weights[its])
        asked = votes.sum(axis=0).round()
        shares = (rate_of(Tally(np.minimum(level, asked), asked)) for level in votes)
        found[system] = [share for share in shares if share]
    return found


def rates_by_condition(
    tally: Tally, criterion: Criterion, concepts: pd.DataFrame, statements: "pd.Index[int]"
) -> tuple[Rate | None, Rate | None]:
    """One system's figure with and without a concept to which most raters said yes."""
    best = concepts.groupby("statement")["value"].max().reindex(statements).to_numpy(float)
    having, lacking = (
        rate_of(Tally(tally.yes[chosen], tally.asked[chosen]), criterion)
        for chosen in (best > 0.5, best <= 0.5)
    )
    return having, lacking
