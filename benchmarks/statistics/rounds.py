"""A later round, which other people judge or which is not finished."""

from typing import NamedTuple

import numpy as np

from commonwhy.core.differences import SAME_RATERS, paired_t_test
from commonwhy.core.holding_back import held_back
from commonwhy.core.intervals import ALPHA, Tally
from commonwhy.core.rater_effects import Ratings, rater_variance


class Crowds(NamedTuple):
    old: range
    new: range
    each: int  # Raters an output. They take turns.


CROWDS = {
    "The same three": Crowds(range(3), range(3), 3),
    "Three, then three others": Crowds(range(3), range(3, 6), 3),
    "Three, of whom one returns": Crowds(range(3), range(2, 5), 3),
    "Two, then two others": Crowds(range(2), range(2, 4), 2),
    "One, then another": Crowds(range(1), range(1, 2), 1),
    "Ten share the work, then ten others": Crowds(range(10), range(10, 20), 1),
}


def simulate_new_raters(design, crowds, statements, spread, gain, trials, generator):
    """How often a winner is named, and how often it would be if the raters were ignored.

    `spread` is the standard deviation of the raters' kindness, where all else in an answer has 1.
    """
    difficulty = generator.standard_normal((trials, statements))
    kindness = generator.normal(0, spread, (trials, crowds.new.stop))
    statement = np.repeat(np.arange(statements), crowds.each)
    weights = np.full(len(statement), 1 / len(statement))
    tallies, ratings = [], []
    for crowd, level in ((crowds.old, 0.55), (crowds.new, 0.55 + gain)):
        concepts, shared = design.outputs(difficulty, generator)
        raters = np.resize(crowd, len(statement))
        noise = np.sqrt(design.shares[3]) * generator.standard_normal((trials, len(statement)))
        variable = shared[:, statement] + (noise - kindness[:, raters])[..., None]
        values = design.answers(level, concepts[:, statement], variable)[..., 0] * 1.0
        ratings.append(Ratings(statement, raters, weights, values))
        tallies.append(Tally.of(values.reshape(trials, statements, -1).mean(axis=-1)))
    step = design.steps[0][1] / np.sqrt(crowds.each)
    return [
        np.mean(paired_t_test(*tallies, step, raters).p < ALPHA)
        for raters in (rater_variance(*ratings), SAME_RATERS)
    ]


def simulate_unfinished(design, statements, progress, trials, generator):
    """False winners, and how many there would be if every inherited answer counted.

    Two equal systems write the same bad text for a fifth of the statements. The old one is
    judged throughout, and of the new one's other outputs the share `progress`.
    """
    difficulty = generator.standard_normal((trials, statements))
    bad, old, new = (
        design.judge(level, *design.outputs(difficulty, generator), generator).yes
        for level in (0.1, 0.8, 0.8)
    )
    alike = generator.random(difficulty.shape) < 0.2
    old, new = np.where(alike, bad, old), np.where(alike, bad, new)
    judged = alike | (np.arange(statements) < progress * statements)
    held = [
        held_back(np.c_[np.ones(statements), same], np.c_[np.ones(statements, bool), done])[:, 1]
        for same, done in zip(alike, judged, strict=True)
    ]

    def winners(counting):
        compared = counting.any(axis=-1)
        second = Tally((new * counting)[compared], counting[compared] * 1.0)
        return (
            np.sum(paired_t_test(Tally.of(old[compared]), second, design.step).p < ALPHA) / trials
        )

    return winners(judged & ~np.array(held)), winners(judged)
