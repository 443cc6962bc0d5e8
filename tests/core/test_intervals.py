import numpy as np
import pytest
from scipy import stats

from commonwhy.core.intervals import Tally, assisted_rate, rate_interval


def tally(yes, asked=1):
    return Tally(np.array(yes, dtype=float), np.full(len(yes), float(asked)))


@pytest.mark.parametrize(("yes", "of"), [(0, 50), (1, 50), (26, 50), (50, 50), (0, 1), (987, 1000)])
def test_one_answer_an_item_gives_the_clopper_pearson_interval(yes, of):
    expected = stats.binomtest(yes, of).proportion_ci(method="exact")
    assert rate_interval(tally(np.arange(of) < yes)) == pytest.approx(tuple(expected), abs=1e-7)


def test_a_stray_yes_claims_no_more_than_no_yes_at_all():
    """Three raters of three concepts, so that a statement rises in ninths."""
    steps = [tally((yes / 3 - 3 * np.arange(50)).clip(0, 3), 3) for yes in range(40)]
    lows, highs = np.transpose([rate_interval(step) for step in steps])
    assert (np.diff(lows) > 0).all()
    assert highs.min() == pytest.approx(highs[0])


def test_concepts_that_always_go_together_count_as_one_answer():
    assert rate_interval(tally([3, 0] * 25, 3)) == pytest.approx(rate_interval(tally([1, 0] * 25)))


def test_a_mean_on_a_scale_has_about_students_t_interval():
    values = np.random.default_rng(0).binomial(18, 0.6, 50) / 18
    ends = stats.ttest_1samp(values, 0).confidence_interval()
    assert rate_interval(tally(values)) == pytest.approx(tuple(ends), abs=0.005)


@pytest.mark.parametrize("value", [0, 0.5, 1])
def test_answers_that_never_varied_leave_room(value):
    low, high = rate_interval(tally([value] * 20))
    assert low <= value <= high
    assert high - low > 0.04


def test_many_studies_at_once_give_what_each_gives_alone():
    values = np.random.default_rng(0).binomial(3, 0.3, (4, 25)) / 3
    alone = [rate_interval(tally(one)) for one in values]
    assert np.transpose(rate_interval(Tally.of(values))) == pytest.approx(np.array(alone))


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


def test_a_good_model_narrows_the_interval_on_a_scale_about_as_far_as_in_theory():
    generator = np.random.default_rng(0)
    quality = generator.uniform(0.3, 0.8, 500)
    truths, guesses = quality + generator.normal(0, 0.03, (2, 500))
    part = (np.arange(500) < 50) * 1.0
    found = assisted_rate(
        Tally(truths * part, part), Tally(guesses * part, part), tally(guesses), 0.1
    )
    error = np.sqrt(np.var((truths - guesses)[:50]) / 50 + np.var(guesses) / 500)
    assert np.ptp(found.interval) < 1.2 * 2 * 1.96 * error


@pytest.mark.parametrize(
    "known", [{(1, 0): 12, (0, 1): 8}, {(1, 1): 12, (0, 1): 8}, {(1, 1): 20}, {(1, 1): 1}]
)
def test_a_contrary_constant_or_untested_model_leaves_the_peoples_interval_as_it_is(known):
    found, people = assisted_by(known, {1: 50, 0: 150})
    assert found.trust == 0
    assert (found.value, *found.interval) == pytest.approx((people.rate, *rate_interval(people)))
