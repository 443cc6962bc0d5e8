import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.statistics import assisted, figures
from benchmarks.statistics.designs import DESIGNS
from commonwhy.core.intervals import Tally, assisted_rate, rate_difference, rate_interval


def tally(yes, asked=1):
    return Tally(np.array(yes, dtype=float), np.full(len(yes), float(asked)))


@pytest.mark.parametrize(("yes", "of"), [(0, 50), (1, 50), (26, 50), (50, 50), (0, 1), (987, 1000)])
def test_one_answer_an_item_gives_the_clopper_pearson_interval(yes, of):
    expected = stats.binomtest(yes, of).proportion_ci(method="exact")
    assert rate_interval(tally(np.arange(of) < yes)) == pytest.approx(tuple(expected), abs=1e-7)


@pytest.mark.parametrize(("wins", "losses"), [(4, 0), (6, 0), (3, 12), (7, 7), (30, 14)])
def test_one_answer_an_item_gives_mcnemars_exact_test(wins, losses):
    first, second = [1] * wins + [0] * losses, [0] * wins + [1] * losses
    found = rate_difference(tally([*first, 0, 1, 1]), tally([*second, 0, 1, 1]))
    assert found.p == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_twenty_ties_leave_room_for_a_difference():
    same = tally([0, 1] * 10)
    found, reach = rate_difference(same, same), 1 - 0.025 ** (1 / 20)
    assert (found.value, found.p) == (0, 1)
    assert found.interval == pytest.approx((-reach, reach))


def test_each_further_yes_raises_both_ends():
    """Three raters of three concepts, so that a statement rises in ninths."""
    steps = [tally((yes / 3 - 3 * np.arange(50)).clip(0, 3), 3) for yes in range(40)]
    assert (np.diff([rate_interval(step) for step in steps], axis=0) > 0).all()


def test_concepts_that_always_go_together_count_as_one_answer():
    assert rate_interval(tally([3, 0] * 25, 3)) == pytest.approx(rate_interval(tally([1, 0] * 25)))


def test_the_closed_form_is_close_to_drawing_the_weights():
    generator = np.random.default_rng(0)
    values = generator.binomial(9, 0.2, 30) / 9
    weights = generator.dirichlet(np.ones(31), 20_000)
    drawn = [np.quantile(weights @ [*values, end], q) for end, q in ((0, 0.025), (1, 0.975))]
    assert rate_interval(tally(values)) == pytest.approx(drawn, abs=0.01)


@st.composite
def paired_tallies(draw):
    """Up to 40 statements of a few kinds, each with up to 8 concepts and 3 raters a system."""
    side = st.integers(0, 8).flatmap(lambda n: st.tuples(st.integers(0, 3 * n), st.just(n)))
    kinds = draw(st.lists(st.tuples(side, side, st.integers(1, 10)), min_size=1, max_size=4))
    rows = np.repeat([[*a, *b] for a, b, _ in kinds], [n for *_, n in kinds], axis=0) / [3, 1, 3, 1]
    return Tally(*rows.T[:2]), Tally(*rows.T[2:])


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(paired_tallies().filter(lambda pair: all(one.asked.any() for one in pair)))
def test_the_rates_their_difference_its_interval_and_p_never_disagree(pair):
    first, second = pair
    found, swapped = rate_difference(first, second), rate_difference(second, first)
    low, high = found.interval
    assert found.value == pytest.approx(first.rate - second.rate, abs=1e-9)
    assert -1 <= low <= found.value <= high <= 1
    assert low < high
    assert (found.p < 0.05) == (low > 0 or high < 0)
    assert (swapped.p, *swapped.interval) == pytest.approx((found.p, -high, -low))
    low, high = rate_interval(first)
    assert 0 <= low <= first.rate <= high <= 1
    assert (low == 0, high == 1) == (first.rate == 0, first.rate == 1)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_intervals_cover_the_truth_in_simulated_studies(design):
    """A corner of benchmarks.statistics, where a bootstrap fails: few statements, rare answers."""
    generator = np.random.default_rng(0)
    for statements, rates in ((20, (0.9, 0.95)), (50, (0.05, 0.02))):
        found = figures.simulate(DESIGNS[design], statements, rates, 500, 3, generator)
        assert min(found.rate_covered, found.difference_covered) >= 0.93


def test_with_many_items_a_mean_and_its_paired_test_are_close_to_students_t():
    first, second = np.random.default_rng(0).binomial(6, [[0.52], [0.5]], (2, 4000)) / 6
    ends = stats.ttest_1samp(first, 0).confidence_interval()
    assert rate_interval(tally(first)) == pytest.approx(tuple(ends), abs=3e-4)
    ends = stats.ttest_rel(first, second).confidence_interval()
    assert rate_difference(tally(first), tally(second)).interval == pytest.approx(ends, abs=5e-4)


def assisted_by(known, unknown):
    """From how many items had each (truth, guess), and how many others had each guess."""
    truths, guesses = np.repeat(list(known), list(known.values()), axis=0).T
    everywhere = np.append(guesses, np.repeat(list(unknown), list(unknown.values())))
    part = (np.arange(len(everywhere)) < len(truths)).astype(float)
    people = Tally(np.resize(truths, len(part)) * part, part)
    return assisted_rate(people, Tally(everywhere * part, part), tally(everywhere)), people


def test_the_prediction_powered_estimate_agrees_with_its_authors_package():
    """ppi-python 0.2.3's ppi_mean_pointestimate and ppi_mean_ci gave these.

    It tunes with the variance of all guesses, not of the known part, so the last digits differ.
    """
    found, _ = assisted_by(
        {(1, 1): 900, (1, 0): 40, (0, 1): 360, (0, 0): 700}, {1: 12_000, 0: 6000}
    )
    assert (found.value, *found.interval) == pytest.approx((0.49273, 0.47534, 0.51011), abs=2e-3)


@pytest.mark.parametrize(
    "known", [{(1, 0): 12, (0, 1): 8}, {(1, 1): 12, (0, 1): 8}, {(1, 1): 20}, {(1, 1): 1}]
)
def test_a_contrary_constant_or_untested_model_leaves_the_peoples_interval_as_it_is(known):
    found, people = assisted_by(known, {1: 50, 0: 150})
    assert found.trust == 0
    assert (found.value, *found.interval) == pytest.approx((people.rate, *rate_interval(people)))


@pytest.mark.parametrize("model", assisted.MODELS)
def test_the_prediction_powered_interval_covers_the_truth_however_poor_the_model(model):
    design, generator = DESIGNS["Yes or no, 1 rater"], np.random.default_rng(0)
    for level in (0.5, 0.9):
        found = assisted.simulate(design, assisted.MODELS[model], 20, level, 500, 3, generator)
        assert found.covered >= 0.93
