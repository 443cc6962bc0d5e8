"""Prediction-powered estimates, with good and bad models."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from benchmarks.statistics.batches import assisted_tails, rate_tails, rows_of
from benchmarks.statistics.designs import tallies
from commonwhy.core.intervals import Tally, assisted_rate, rate_interval

TIMES_AS_MANY = 5  # The model rates this many statements for each that people judge.


class Model(NamedTuple):
    insight: float  # Its correlation with what raters share.
    bias: float = 0  # How far it moves the thresholds, in standard deviations.
    unusable: float = 0  # The share of such replies on the worse half of the outputs.


MODELS = {
    "Good": Model(0.98),
    "Good, but too kind": Model(0.98, bias=0.8),
    "Good, but often unusable on bad outputs": Model(0.98, unusable=0.6),
    "Poor and too kind": Model(0.3, bias=1.5),
    "Contrary": Model(-0.8),
}


class Outcome(NamedTuple):
    covered: float
    covered_by_model_alone: float
    width_over_people_alone: float


def simulate(design, model, judged, level, trials, checked, generator):
    """The first `checked` studies also go through commonwhy's own functions."""
    statements = judged * TIMES_AS_MANY
    concepts, shared = design.outputs(generator.standard_normal((trials, statements)), generator)
    people = design.judge(level, concepts, shared, generator)
    noise = np.sqrt(1 - model.insight**2) * generator.standard_normal(shared.shape)
    its_level = ndtr(ndtri(level) + model.bias)
    replies = design.answers(its_level, concepts, model.insight * shared + noise)
    usable = (shared < 0) | (generator.random(shared.shape) >= model.unusable)
    typical = np.mean(replies, axis=(1, 2), where=usable, keepdims=True)
    guessed = tallies(np.where(usable, replies, typical), concepts)
    # The statements are drawn independently, so the first ones are a random part.
    part = np.arange(statements) < judged
    known, there = (Tally(one.yes * part, one.asked * part) for one in (people, guessed))
    tails, truth = assisted_tails(known, there, guessed), design.truth(level)
    some = list(zip(*(rows_of(one, checked) for one in (known, there, guessed)), strict=True))
    intervals = [assisted_rate(*one).interval for one in some]
    tails.check(intervals)
    alone = [rate_interval(one) for one, *_ in some]
    return Outcome(
        tails.coverage(truth),
        rate_tails(guessed).coverage(truth),
        np.ptp(intervals, axis=1).mean() / np.ptp(alone, axis=1).mean(),
    )
