import numpy as np
import pytest
from scipy import stats

from commonwhy.core.intervals import rate_interval


@pytest.mark.parametrize("yes", [0, 50])
def test_a_rate_of_0_or_1_gets_wilsons_interval(yes):
    expected = stats.binomtest(yes, 50).proportion_ci(method="wilson")
    assert rate_interval(np.full(50, yes / 50), np.ones(50), 0) == pytest.approx(tuple(expected))


def test_the_bootstrap_of_yes_or_no_lands_on_the_binomials_quantiles():
    yes = np.array([1.0] * 26 + [0.0] * 24)
    expected = stats.binom.ppf([0.025, 0.975], 50, 0.52) / 50
    assert rate_interval(yes, np.ones(50), 0) == pytest.approx(tuple(expected), abs=0.021)
    assert rate_interval(yes[::-1], np.ones(50), 0) == rate_interval(yes, np.ones(50), 0)


def test_concepts_of_one_statement_are_resampled_together():
    together = rate_interval(np.array([3.0, 0.0] * 25), np.full(50, 3.0), 0)
    assert together == pytest.approx(rate_interval(np.array([1.0, 0.0] * 25), np.ones(50), 0))
