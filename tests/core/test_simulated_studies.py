"""The hardest corners of `python -m benchmarks.statistics`, with few studies each."""

import numpy as np
import pytest

from benchmarks.statistics import assisted, figures, rounds
from benchmarks.statistics.designs import DESIGNS

YES_NO, SCALE = DESIGNS["Yes or no, 1 rater"], DESIGNS["A scale of 7, 3 raters"]


@pytest.fixture
def generator():
    return np.random.default_rng(0)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_intervals_cover_the_truth_with_few_statements_and_rare_answers(design, generator):
    for statements, levels in ((20, (0.9, 0.95)), (50, (0.05, 0.02))):
        found = figures.simulate(DESIGNS[design], statements, levels, 2000, generator)
        assert min(found.figure_covered, found.difference_covered) >= 0.93


@pytest.mark.parametrize("design", [YES_NO, SCALE])
def test_the_test_finds_what_a_plain_t_test_finds(design, generator):
    found = figures.simulate(design, 50, (0.6, 0.4), 2000, generator)
    assert found.winners > found.winners_by_t - 0.05 > 0.4


@pytest.mark.parametrize("crowds", list(rounds.CROWDS)[1:])
def test_other_raters_make_no_winner(crowds, generator):
    crowds = rounds.CROWDS[crowds]
    winners, ignoring = rounds.simulate_new_raters(YES_NO, crowds, 100, 0.3, 0, 2000, generator)
    assert winners <= 0.06 < ignoring


def test_an_unfinished_round_makes_no_winner(generator):
    winners, counting_all = rounds.simulate_unfinished(YES_NO, 100, 0.25, 300, generator)
    assert winners <= 0.06 < counting_all


@pytest.mark.parametrize("model", assisted.MODELS)
def test_the_prediction_powered_interval_covers_the_truth_however_poor_the_model(model, generator):
    for level in (0.5, 0.9):
        found = assisted.simulate(assisted.MODELS[model], YES_NO, 20, level, 500, generator, False)
        assert found.covered >= 0.93
