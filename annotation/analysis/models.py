"""Model raters' figures. People's answers enter these, but never the other way round."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.agreement import agreement_between, agreement_of
from commonwhy.annotation.analysis.figures import Estimate, ModelCriterion, ModelRater, SideChosen
from commonwhy.annotation.analysis.questions import (
    ASKED,
    KEYS,
    NO_ITEM,
    by_item,
    every_question,
    reported_criteria,
    with_ties,
)
from commonwhy.annotation.analysis.rates import (
    Tallies,
    on_its_scale,
    rate_of,
    step_of,
    tally_by_statement,
    tally_shares,
)
from commonwhy.annotation.analysis.shared_outputs import in_step
from commonwhy.annotation.analysis.sides import side_chosen
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.core.differences import paired_t_test
from commonwhy.core.intervals import Tally, assisted_rate
from commonwhy.core.text import counted

# The chance that a random part is called uneven, for one model and criterion.
_FALSE_ALARMS = 0.01


def model_raters(
    snapshot: Snapshot, asked_once: pd.DataFrame, answered: pd.DataFrame
) -> list[ModelRater]:
    """The frames are the included people's answers without repeats, and their questions."""
    if snapshot.model_raters.empty:
        return []
    questions, ratings = every_question(snapshot), snapshot.model_ratings
    people = asked_once.astype({"criterion": str, "concept": str})
    found = []
    raters = snapshot.model_raters
    for number, rater in zip(raters.index, raters.to_dict("records"), strict=True):
        own = ratings[ratings["rater"] == number]
        replies = questions.join(by_item(snapshot, own, questions))
        criteria = {}
        for name, criterion in reported_criteria(snapshot).items():
            its, theirs, known = (
                one[one["criterion"] == name] for one in (replies, people, answered)
            )
            if its["found"].any():
                rated = own[own["criterion"] == name]
                side = side_chosen(rated["value"], rated["swapped"].map({True: False, False: True}))
                criteria[name] = _on_criterion(snapshot, name, criterion, its, theirs, known, side)
        described = {key: rater[key] for key in ("name", "source", "model", "revision", "decoding")}
        found.append(ModelRater(**described, criteria=criteria))
    return found


def _on_criterion(
    snapshot: Snapshot,
    name: str,
    criterion: Criterion,
    replies: pd.DataFrame,
    people: pd.DataFrame,
    known: pd.DataFrame,
    side: SideChosen | None,
) -> ModelCriterion:
    """`replies` has every question, with a `value` where the model's reply was usable."""
    asked, usable = replies.drop_duplicates(ASKED), replies.dropna(subset="value")
    counting = in_step(snapshot, replies[replies["found"]]).dropna(subset="value")
    tallies = _tallies(snapshot, criterion, _tied(snapshot, name, counting))
    both = people.merge(usable[[*KEYS, "value"]], on=KEYS, suffixes=("", "_of_model"))
    with_people = agreement_between(both["value"], both["value_of_model"], criterion)
    estimates: dict[str, Estimate] = {}
    doubts: list[str] = []
    withheld: list[str] = []
    # A model that stopped early, or saw only the people's part, stands for no more than that.
    if replies["found"].all():
        estimates, uneven = _estimates(snapshot, name, criterion, replies, known)
        withheld = sorted(estimates.keys() & _skewed_by_rounds(snapshot, criterion, replies, known))
        estimates = {system: one for system, one in estimates.items() if system not in withheld}
        uneven = [system for system in uneven if system in estimates]
        doubts = _doubts(snapshot, replies, people, uneven) if estimates else []
    return ModelCriterion(
        questions=len(asked),
        usable=int(asked["value"].count()),
        unusable=int(asked["found"].sum() - asked["value"].count()),
        rates={
            system: rate_of(tallies[number], criterion)
            for number, system in snapshot.system_names.items()
        },
        with_people=replace(with_people, shared=len(both.drop_duplicates(ASKED))),
        among_people=agreement_of(both, criterion),
        estimates=estimates,
        doubts=doubts,
        withheld=withheld,
        side=side,
    )


def _estimates(
    snapshot: Snapshot, name: str, criterion: Criterion, replies: pd.DataFrame, known: pd.DataFrame
) -> tuple[dict[str, Estimate], list[str]]:
    """By system, and the systems whose judged part the model finds unlike the rest."""
    # Leaving out unusable replies would leave out the questions that cause them. Any stand-in is
    # sound, as long as it doesn't depend on whether people judged the question.
    typical = replies.groupby("system")["value"].transform("mean").fillna(criterion.scale.low)
    guesses = _tied(snapshot, name, replies.assign(value=replies["value"].fillna(typical)))
    truths, there, everywhere = (
        _tallies(snapshot, criterion, questions)
        for questions in (known, guesses.merge(known[KEYS]), guesses)
    )
    judged = _tallies(snapshot, criterion, known[known["item"] != NO_ITEM])
    is_judged = replies.merge(known[KEYS], "left", indicator=True)["_merge"].to_numpy() == "both"
    usable_there, usable_elsewhere = (
        _usable_tallies(snapshot, replies[chosen]) for chosen in (is_judged, ~is_judged)
    )
    alarm, step = _FALSE_ALARMS / len(snapshot.systems), step_of(known, criterion)
    estimates, uneven = {}, []
    for number, system in snapshot.system_names.items():
        part, whole = there[number], everywhere[number]
        rest = Tally(whole.yes - part.yes, whole.asked - part.asked)
        if not (judged[number].asked.any() and rest.asked.any()):
            continue
        # Blanks for all that people didn't judge would pass for a model that saw everything.
        shares = usable_there[number], usable_elsewhere[number]
        if shares[1].asked.any() and paired_t_test(*shares).p < alarm:
            continue
        found = assisted_rate(truths[number], part, whole, step)
        value, low, high = (on_its_scale(one, criterion) for one in (found.value, *found.interval))
        estimates[system] = Estimate(value, low, high, found.trust)
        if paired_t_test(part, rest, step).p < alarm:
            uneven.append(system)
    return estimates, uneven


def _usable_tallies(snapshot: Snapshot, replies: pd.DataFrame) -> Tallies:
    """The share of usable replies. A pair counts for both of its systems."""
    sides = pd.concat([replies, replies.assign(system=replies["other_system"])])
    sides = sides.dropna(subset="system")
    return tally_shares(
        [(sides["system"], np.asarray(sides["value"].notna(), np.float64))],
        sides["statement"],
        snapshot.real_statements.index,
    )


def _skewed_by_rounds(
    snapshot: Snapshot, criterion: Criterion, replies: pd.DataFrame, known: pd.DataFrame
) -> set[str]:
    """The systems whose judged part leans to what an earlier round asked."""
    rounds = snapshot.systems["round"]
    if criterion.kind == "pair":
        # Every system's pairs are then of several rounds, and the earlier ones had a head start.
        return set(snapshot.systems["name"]) if rounds.nunique() > 1 else set()
    first_asked = replies["system"].map(rounds).groupby(replies["item"]).min()
    inherited = known[known["item"].map(first_asked) < known["system"].map(rounds)]
    return set(inherited["system"].map(snapshot.system_names))


def _doubts(
    snapshot: Snapshot, replies: pd.DataFrame, people: pd.DataFrame, uneven: Sequence[str]
) -> list[str]:
    """The form hands out statements in a random order, so what it alone collects is random."""
    doubts = []
    if uneven:
        doubts.append(
            f"The people's part doesn't look random: the model rates it unlike the rest for "
            f"{', '.join(uneven)}."
        )
    if (people["source"] == "import").any():
        doubts.append(
            "People's answers were imported, so only you know whether their statements were "
            "picked at random."
        )
    skipped = set(snapshot.tasks.loc[snapshot.tasks["state"] == "skipped", "item"])
    if unanswered := skipped.intersection(replies["item"]).difference(people["item"]):
        doubts.append(
            f"People skipped {counted(len(unanswered), 'item')} that nobody answered, and what "
            "is skipped is seldom random."
        )
    return doubts


def _tied(snapshot: Snapshot, name: str, questions: pd.DataFrame) -> pd.DataFrame:
    with_all = with_ties(snapshot, questions.drop(columns="found"))
    return with_all[with_all["criterion"] == name]


def _tallies(snapshot: Snapshot, criterion: Criterion, questions: pd.DataFrame) -> Tallies:
    return tally_by_statement(questions, criterion, snapshot.real_statements.index)
