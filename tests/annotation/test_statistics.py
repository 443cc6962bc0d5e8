import itertools

import numpy as np
import pandas as pd
import pytest

from commonwhy.annotation.report import differences
from commonwhy.annotation.report.agreement import agreement_from_counts
from commonwhy.annotation.report.differences import compare_systems, sign_flip_p, statements_needed
from commonwhy.annotation.report.figures import Agreement


def counts(*raters):
    """From one string a rater, with a dot for no answer."""
    values = sorted(set("".join(raters)) - {"."})
    return np.array([[unit.count(value) for value in values] for unit in zip(*raters, strict=True)])


def test_alpha_on_the_examples_of_krippendorff_2011():
    """ "Computing Krippendorff's Alpha-Reliability", examples A and C."""
    assert agreement_from_counts(counts("0100000010", "1110010000")).alpha == pytest.approx(
        0.095, abs=5e-4
    )
    four = counts("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert agreement_from_counts(four).alpha == pytest.approx(0.743, abs=5e-4)


def test_ac1_on_the_example_of_gwet_2008():
    """125 subjects: 118 positive for both raters, 7 for one, none for neither."""
    found = agreement_from_counts(np.array([[0, 2]] * 118 + [[1, 1]] * 7))
    assert (found.ac1, found.raw) == pytest.approx((0.9408, 0.944), abs=5e-5)


def test_without_overlap_or_variation_agreement_is_undefined():
    assert agreement_from_counts(np.array([[1, 0], [0, 1]])) == Agreement(0, None, None, None)
    assert agreement_from_counts(np.array([[0, 2], [0, 3], [1, 0]])) == Agreement(2, None, None, 1)


def test_the_sign_flip_test_matches_flipping_every_way(monkeypatch):
    gaps = np.array([1, 1, 1 / 3, -1 / 3, 2 / 3, 0, 0.5, -1, 1, 2 / 3])
    sums = np.array(list(itertools.product([-1, 1], repeat=len(gaps)))) @ gaps
    expected = np.mean(np.abs(sums) >= abs(gaps.sum()) - 1e-9)
    assert sign_flip_p(gaps, 0) == pytest.approx(expected)
    monkeypatch.setattr(differences, "_MOST_OUTCOMES_ENUMERATED", 1)
    assert sign_flip_p(gaps, 0) == pytest.approx(expected, abs=0.005)


def test_equal_systems_have_a_p_of_one():
    assert sign_flip_p(np.zeros(50), 0) == 1


def test_holm_corrects_within_the_criterion_and_pairs_use_shared_statements():
    yes = {"a": 0, "b": 4, "c": 10}
    rates = {name: pd.Series([1.0] * n + [0.0] * (20 - n)) for name, n in yes.items()}
    rates["c"][99] = 1.0
    found = compare_systems("Reasonable", rates, 0.1, 0)
    assert [gap.p for gap in found] == pytest.approx([2 / 2**4, 2 / 2**10, 2 / 2**6])
    assert [gap.p_holm for gap in found] == pytest.approx([2 / 2**4, 3 * 2 / 2**10, 2 * 2 / 2**6])
    assert found[1].verdict == "c is higher than a on 20 statements"
    assert found[2].verdict == "not distinguishable with 20 statements"


def test_the_statements_needed_give_about_the_stated_power():
    chances, generator = [0.1, 0.7, 0.2], np.random.default_rng(0)
    needed = statements_needed(np.repeat([-1.0, 0, 1], [10, 70, 20]), 0.1, 1)
    trials = [generator.choice([-1.0, 0, 1], needed, p=chances) for _ in range(400)]
    assert np.mean([sign_flip_p(gaps, 0) < 0.05 for gaps in trials]) == pytest.approx(0.8, abs=0.08)
