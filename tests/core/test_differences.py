import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from commonwhy.core.differences import (
    SAME_RATERS,
    difference_variance,
    holm,
    paired_t_test,
    statements_needed,
)
from commonwhy.core.intervals import Tally, rate_interval
from commonwhy.core.rater_effects import Ratings, rater_variance


@pytest.mark.parametrize(("wins", "losses"), [(4, 0), (3, 12), (7, 7), (30, 14)])
def test_it_is_scipys_t_test_once_the_pseudo_items_are_added(wins, losses):
    """A half on each side can't be given to SciPy, but a small sample gets a whole one."""
    first = np.repeat([1.0, 0, 1], [wins, losses, 3])[-12:]
    second = np.repeat([0.0, 1, 1], [wins, losses, 3])[-12:]
    expected = stats.ttest_1samp([*(first - second), 1, -1], 0)
    found = paired_t_test(Tally.of(first), Tally.of(second))
    assert found.p == pytest.approx(2 * stats.t.sf(abs(expected.statistic), len(first)))


def test_on_a_scale_it_is_close_to_the_plain_paired_t_test():
    first, second = np.random.default_rng(0).binomial(18, [[0.56], [0.5]], (2, 50)) / 18
    ends = stats.ttest_rel(first, second).confidence_interval()
    found = paired_t_test(Tally.of(first), Tally.of(second), 1 / 6 / 3**0.5)
    assert found.interval == pytest.approx(ends, abs=2e-3)


def test_twenty_ties_leave_room_for_a_difference():
    same = Tally.of(np.arange(20.0) % 2)
    found = paired_t_test(same, same)
    assert (found.value, found.p) == (0, 1)
    assert found.interval == pytest.approx((-0.122, 0.122), abs=1e-3)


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
    found, swapped = paired_t_test(first, second, 0.5), paired_t_test(second, first, 0.5)
    low, high = found.interval
    assert found.value == pytest.approx(first.rate - second.rate, abs=1e-9)
    assert -1 <= low <= found.value <= high <= 1
    assert low < high
    assert (found.p < 0.05) == (low > 0 or high < 0)
    assert (swapped.p, *swapped.interval) == pytest.approx((found.p, -high, -low))
    low, high = rate_interval(first)
    assert 0 <= low <= first.rate <= high <= 1
    assert (low == 0, high == 1) == (first.rate == 0, first.rate == 1)


def test_holm_keeps_the_order_of_the_p_values_and_stops_at_1():
    assert holm([0.04, 0.01, 0.6, 0.011, 0.7]) == pytest.approx([0.12, 0.05, 1, 0.05, 1])


@pytest.mark.parametrize("comparisons", [1, 6])
@pytest.mark.parametrize("target", [0.1, 0.2])
@pytest.mark.parametrize(("steps", "raters"), [(1, 1), (1, 3), (4, 1), (6, 3)])
def test_the_statements_needed_give_75_to_90_percent_power(steps, raters, target, comparisons):
    generator, step = np.random.default_rng(0), 1 / steps / raters**0.5

    def judged(*shape):
        ease = generator.uniform(0.2, 0.7, shape)
        points = generator.binomial(steps * raters, [ease + target, ease])
        return map(Tally.of, points / steps / raters)

    needed = statements_needed(difference_variance(*judged(20_000)), target, comparisons, step)
    found = paired_t_test(*judged(1000, needed), step)
    assert 0.75 <= np.mean(found.p < 0.05 / comparisons) <= 0.9


def crossed(raters, values):
    """Each rater answered at every statement; `values` has them on its last two axes."""
    statement, place = np.indices(values.shape[-2:]).reshape(2, -1)
    weights = np.full(len(place), 1 / len(place))
    return Ratings(statement, np.take(raters, place), weights, values.reshape(-1, len(place)))


def test_the_raters_variance_is_that_of_a_two_way_anova():
    generator = np.random.default_rng(0)
    values = generator.normal(size=(2, 30, 3)) + generator.normal(size=(2, 30, 1)) + [0, 1, 2]
    by_rater = values.mean(axis=1, keepdims=True)
    residuals = values - by_rater - (values - by_rater).mean(axis=2, keepdims=True)
    kindness = by_rater.var(axis=2, ddof=1).mean() - (residuals**2).sum() / (2 * 29 * 2) / 30
    found = rater_variance(crossed([0, 1, 2], values[0]), crossed([3, 4, 5], values[1]))
    assert found.estimate.item() == pytest.approx(kindness * 2 / 3 * 29 / 30)
    assert 3 < found.degrees < 4
    assert rater_variance(*(crossed([0, 1, 2], one) for one in values)) is SAME_RATERS
