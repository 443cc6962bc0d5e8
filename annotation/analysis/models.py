"""Model raters' figures. People's answers enter these, but never the other way round."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from commonwhy.annotation.analysis.agreement import Agreement, agreement_between, agreement_of
from commonwhy.annotation.analysis.estimates import Estimate, prediction_powered
from commonwhy.annotation.analysis.figures import Figure, system_figures
from commonwhy.annotation.analysis.frames import frame_of, where
from commonwhy.annotation.analysis.judged import Judged
from commonwhy.annotation.analysis.pairs.sides import Sides, sides_chosen
from commonwhy.annotation.analysis.people import Analysis
from commonwhy.annotation.analysis.questions import (
    ASKED,
    KEYS,
    PLACES,
    by_item,
    every_question,
    with_ties,
)
from commonwhy.annotation.analysis.shared_outputs import in_step


@dataclass(frozen=True)
class _Rated:
    """One model on one criterion."""

    model: str
    ratings: pd.DataFrame  # As stored, by item.
    replies: pd.DataFrame  # Every question: whether a reply was `found`, and any usable `value`.
    people: Judged  # The included people's answers without repeats, none held back.


@dataclass(frozen=True)
class ModelRaters:
    """A table starts with `model_rater` and `criterion`. Unusable replies enter no figure."""

    people: Analysis

    @cached_property
    def figures(self) -> pd.DataFrame:
        return self._table(self._figures, "system", *Figure._fields)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """Of its answer with each person's, and on the same questions of people with each other."""
        among_people = (f"people_{name}" for name in Agreement._fields)
        counts = ("questions", "usable", "unusable")
        return self._table(_agreement, *counts, *Agreement._fields, *among_people)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        snapshot = self.people.snapshot
        return self._table(
            lambda one: prediction_powered(snapshot, one.people, one.replies), *Estimate._fields
        )

    @cached_property
    def sides(self) -> pd.DataFrame:
        return self._table(lambda one: sides_chosen(one.ratings), *Sides._fields)

    @cached_property
    def questions(self) -> pd.DataFrame:
        """Those with a usable reply, and the ties of identical texts: KEYS, PLACES and `value`."""
        columns = ["model_rater", *KEYS, *PLACES, "value"]
        parts = [
            self._with_ties(one, one.replies).assign(model_rater=one.model) for one in self._rated
        ]
        return pd.concat(parts, ignore_index=True)[columns] if parts else frame_of((), *columns)

    @cached_property
    def _rated(self) -> list[_Rated]:
        snapshot, found = self.people.snapshot, []
        if snapshot.model_raters.empty:
            return []
        questions = every_question(snapshot)
        answers = self.people.asked_once.astype({"criterion": str, "concept": str})
        for number, model in snapshot.model_raters["name"].items():
            ratings = where(snapshot.model_ratings, rater=number)
            replies = questions.join(by_item(snapshot, ratings, questions))
            for name, judged in self.people.judged.items():
                stored, replied, given, known = (
                    where(rows, criterion=name)
                    for rows in (ratings, replies, answers, self.people.questions)
                )
                if replied["found"].any():
                    people = replace(judged, answers=given, questions=known)
                    found.append(_Rated(model, stored, replied, people))
        return found

    def _figures(self, rated: _Rated) -> Iterator[Sequence[object]]:
        counting = in_step(self.people.snapshot, where(rated.replies, found=True))
        return system_figures(rated.people, rated.people.tally(self._with_ties(rated, counting)))

    def _with_ties(self, rated: _Rated, replies: pd.DataFrame) -> pd.DataFrame:
        questions = with_ties(self.people.snapshot, replies.dropna(subset="value"))
        return where(questions, criterion=rated.people.name)

    def _table(
        self, rows_of: Callable[[_Rated], Iterable[Sequence[object]]], *columns: str
    ) -> pd.DataFrame:
        rows = ((one.model, one.people.name, *row) for one in self._rated for row in rows_of(one))
        return frame_of(rows, "model_rater", "criterion", *columns)


def _agreement(rated: _Rated) -> Iterator[Sequence[object]]:
    asked, scale = rated.replies.drop_duplicates(ASKED), rated.people.scale
    usable = rated.replies.dropna(subset="value")[[*KEYS, "value"]]
    both = rated.people.answers.merge(usable, on=KEYS, suffixes=("", "_of_model"))
    with_people = agreement_between(both["value"], both["value_of_model"], scale)
    yield (
        len(asked),
        int(asked["value"].count()),
        int(asked["found"].sum() - asked["value"].count()),
        *with_people._replace(shared=len(both.drop_duplicates(ASKED))),
        *agreement_of(both, scale),
    )
