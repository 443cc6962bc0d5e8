"""Prediction-powered estimates, with good and bad models.

The peer is ppi-python. `pip install --target FOLDER ppi-python`, with FOLDER on PYTHONPATH, keeps
its requirements from changing commonwhy's.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from benchmarks.statistics.designs import tallies
from benchmarks.statistics.figures import covered
from commonwhy.core.intervals import ALPHA, Tally, assisted_rate, rate_interval

TIMES_AS_MANY = 5  # The model rates this many statements for each that people judge.
PEER_STUDIES = 200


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
    width_over_peer: float


def simulate(model, design, judged, level, trials, generator, peer=True):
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
    interval, truth = (
        assisted_rate(known, there, guessed, design.step).interval,
        design.truth(level),
    )
    widths = np.ptp(interval, axis=0)
    return Outcome(
        covered(interval, truth),
        covered(rate_interval(guessed), truth),
        widths.mean() / np.ptp(rate_interval(known), axis=0).mean(),
        widths[:PEER_STUDIES].mean() / _peer_width(people, guessed, part) if peer else np.nan,
    )


def _peer_width(people, guessed, part):
    from ppi_py import ppi_mean_ci

    studies = zip(people.yes[:PEER_STUDIES] * 1.0, guessed.yes * 1.0, strict=False)
    ends = [ppi_mean_ci(true[part], its[part], its[~part], ALPHA) for true, its in studies]
    return np.nanmean(np.ptp(ends, axis=1))
