"""Prediction-powered estimates: what people would give, had they judged all that a model did."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.figures import on_range
from commonwhy.annotation.analysis.frames import where
from commonwhy.annotation.analysis.judged import Judged, Tallies
from commonwhy.annotation.analysis.questions import KEYS, NO_ITEM, with_ties
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.core.differences import paired_t_test
from commonwhy.core.intervals import Assisted, Tally, assisted_rate
from commonwhy.core.text import counted

# The chance that a random part is called uneven, for one model and criterion.
_FALSE_ALARMS = 0.01


class Estimate(NamedTuple):
    """It has no figures where an earlier round's answers make the people's part uneven."""

    system: str
    estimate: float = np.nan
    estimate_low: float = np.nan
    estimate_high: float = np.nan
    weight: float = np.nan  # The model's, from 0 to 1.
    # Why the people's part may not be a random one, which the estimate needs. Whole sentences.
    doubts: Sequence[str] = ()


def prediction_powered(
    snapshot: Snapshot, people: Judged, replies: pd.DataFrame
) -> Iterator[Estimate]:
    """For each system of which people answered some questions, but not all."""
    # A model that stopped early, or saw only the people's part, stands for no more than that.
    if not replies["found"].all():
        return
    skewed = _skewed_by_rounds(snapshot, people, replies)
    found = list(_assisted(snapshot, people, replies))
    uneven = [system for system, _, is_uneven in found if is_uneven and system not in skewed]
    doubts = tuple(_doubts(snapshot, replies, people.answers, uneven))
    for system, rate, _ in found:
        value, low, high = on_range((rate.value, *rate.interval), people.scale.figure_range)
        whole = Estimate(system, value, low, high, rate.trust, doubts)
        yield Estimate(system) if system in skewed else whole


def _assisted(
    snapshot: Snapshot, people: Judged, replies: pd.DataFrame
) -> Iterator[tuple[str, Assisted, bool]]:
    """Each system, its rate, and whether the model finds its judged part unlike the rest."""
    # Leaving out unusable replies would leave out the questions that cause them. Any stand-in is
    # sound, as long as it doesn't depend on whether people judged the question.
    typical = replies.groupby("system")["value"].transform("mean").fillna(people.scale.low)
    guesses = with_ties(snapshot, replies.assign(value=replies["value"].fillna(typical)))
    guesses, known = where(guesses, criterion=people.name), people.questions
    there, everywhere = people.tally(guesses.merge(known[KEYS])), people.tally(guesses)
    judged = people.tally(known[known["item"] != NO_ITEM])
    is_judged = replies.merge(known[KEYS], "left", indicator=True)["_merge"].to_numpy() == "both"
    usable_there, usable_elsewhere = (
        _usable_tallies(people, replies[chosen]) for chosen in (is_judged, ~is_judged)
    )
    alarm = _FALSE_ALARMS / len(people.systems)
    for number, system in people.systems.items():
        part, whole = there[number], everywhere[number]
        rest = Tally(whole.yes - part.yes, whole.asked - part.asked)
        if not (judged[number].asked.any() and rest.asked.any()):
            continue
        # Blanks for all that people didn't judge would pass for a model that saw everything.
        shares = usable_there[number], usable_elsewhere[number]
        if shares[1].asked.any() and paired_t_test(*shares).p < alarm:
            continue
        rate = assisted_rate(people.tallies[number], part, whole, people.step)
        yield system, rate, paired_t_test(part, rest, people.step).p < alarm


def _usable_tallies(people: Judged, replies: pd.DataFrame) -> Tallies:
    """The share of usable replies. A pair counts for both of its systems."""
    sides = pd.concat([replies, replies.assign(system=replies["other_system"])])
    sides = sides.dropna(subset="system")
    usable = np.asarray(sides["value"].notna(), np.float64)
    return people.tally_shares([(sides["system"], usable)], sides["statement"])


def _skewed_by_rounds(snapshot: Snapshot, people: Judged, replies: pd.DataFrame) -> set[str]:
    """The systems whose judged part leans to what an earlier round asked."""
    rounds, known = snapshot.systems["round"], people.questions
    if people.scale.is_pair:
        # Every system's pairs are then of several rounds, and the earlier ones had a head start.
        return set(snapshot.systems["name"]) if rounds.nunique() > 1 else set()
    first_asked = replies["system"].map(rounds).groupby(replies["item"]).min()
    inherited = known[known["item"].map(first_asked) < known["system"].map(rounds)]
    return set(inherited["system"].map(snapshot.system_names))


def _doubts(
    snapshot: Snapshot, replies: pd.DataFrame, answers: pd.DataFrame, uneven: Sequence[str]
) -> Iterator[str]:
    """The form hands out statements in a random order, so what it alone collects is random."""
    if uneven:
        yield (
            f"The people's part doesn't look random: the model rates it unlike the rest for "
            f"{', '.join(uneven)}."
        )
    if not snapshot.study.is_blind:
        yield "The rater chose what to judge, so the people's part is not a random one."
    if (answers["source"] == "import").any():
        yield (
            "People's answers were imported, so only you know whether their statements were "
            "picked at random."
        )
    skipped = set(where(snapshot.tasks, state="skipped")["item"])
    if unanswered := skipped.intersection(replies["item"]).difference(answers["item"]):
        yield (
            f"People skipped {counted(len(unanswered), 'item')} that nobody answered, and what "
            "is skipped is seldom random."
        )
