import numpy as np
import pytest

from benchmarks.statistics import rankings
from commonwhy.annotation.analysis.agreement import Agreement, agreement_from_counts
from commonwhy.annotation.analysis.pairs.bradley_terry import Contests, fit_contests
from commonwhy.core.intervals import Tally, rate_interval


def counts(*raters):
    """From one string a rater, with a dot for no answer."""
    values = sorted(set("".join(raters)) - {"."})
    return np.array([[unit.count(value) for value in values] for unit in zip(*raters, strict=True)])


def test_alpha_on_the_examples_of_krippendorff_2011():
    """ "Computing Krippendorff's Alpha-Reliability", with binary and with ordinal data."""
    assert agreement_from_counts(counts("0100000010", "1110010000")).alpha == pytest.approx(
        0.095, abs=5e-4
    )
    four = counts("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert agreement_from_counts(four).alpha == pytest.approx(0.815, abs=5e-4)


def test_ac1_on_the_example_of_gwet_2008():
    """125 subjects: 118 positive for both raters, 7 for one, none for neither."""
    found = agreement_from_counts(np.array([[0, 2]] * 118 + [[1, 1]] * 7))
    assert (found.ac1, found.raw) == pytest.approx((0.9408, 0.944), abs=5e-5)


def test_without_overlap_agreement_is_undefined():
    assert agreement_from_counts(np.array([[1, 0], [0, 1]])) == Agreement(0, None, None, None)


@pytest.mark.parametrize("votes", [[[0, 2], [0, 3]], [[2, 0]], [[0, 2], [0, 3], [1, 0]]])
def test_unanimous_answers_have_an_ac1_of_1_and_no_alpha(votes):
    found = agreement_from_counts(np.array(votes))
    assert (found.alpha, found.ac1, found.raw) == (None, 1, 1)


def contests(*rows):
    """Each row has two systems, and the first's wins, ties and losses."""
    flat = [
        (place, first, second, score)
        for first, second, *record in rows
        for place, score in enumerate(np.repeat([1, 0.5, 0], record))
    ]
    *places, scores = map(np.array, zip(*flat, strict=True))
    return Contests(*places, scores)


def test_bradley_terry_on_the_baseball_season_of_1987():
    """Agresti's example, from Milwaukee down to Baltimore."""
    wins = [[7, 9, 7, 7, 9, 11], [7, 5, 11, 9, 9], [7, 7, 8, 12], [6, 7, 10], [7, 12], [6]]
    rows = [
        (team, other, won, 0, 13 - won)
        for team, its in enumerate(wins)
        for other, won in enumerate(its, team + 1)
    ]
    fit = fit_contests(contests(*rows))
    published = [1.5814, 1.4364, 1.2945, 1.2476, 1.1077, 0.6839, 0]
    assert fit.strengths - fit.strengths[-1] == pytest.approx(published, abs=6e-5)
    assert not fit.tempered


def test_bradley_terry_with_ties_and_pairs_that_never_met_agrees_with_choix():
    """choix 0.4.1's ilsr_pairwise_dense gave these, with a tie as half a win each."""
    fit = fit_contests(
        contests((0, 1, 6, 3, 1), (1, 2, 2, 9, 4), (0, 2, 3, 0, 2), (2, 3, 20, 1, 4))
    )
    assert fit.strengths == pytest.approx([0.933597, -0.031599, 0.307175, -1.209173], abs=1e-5)


def test_with_every_pair_judged_the_chance_is_the_share_won_with_its_interval():
    played = contests((0, 1, 12, 3, 5), (0, 2, 15, 5, 0), (1, 2, 9, 2, 9))
    fit = fit_contests(played)
    won = Tally(played.score[:20] + played.score[20:40], np.full(20, 2.0))
    assert (fit.chances[0], *fit.intervals[0]) == pytest.approx((won.rate, *rate_interval(won)))


def test_a_system_that_wins_everything_has_a_finite_strength_and_an_honest_interval():
    fit = fit_contests(contests((0, 1, 20, 0, 0)))
    assert fit.tempered
    assert fit.strengths[0] - fit.strengths[1] == pytest.approx(np.log(20.5 / 0.5), abs=1e-5)
    assert (fit.chances[0], *fit.intervals[0]) == pytest.approx((1, 0.025 ** (1 / 20), 1), abs=1e-6)
    three = fit_contests(contests((0, 1, 20, 0, 0), (0, 2, 20, 0, 0), (1, 2, 5, 5, 10)))
    assert three.strengths.argsort().tolist() == [1, 2, 0]


def test_a_chain_of_clean_sweeps_is_fitted_link_by_link():
    sweeps = [20_000, 1, 20_000, 3]
    fit = fit_contests(contests(*((n, n + 1, wins, 0, 0) for n, wins in enumerate(sweeps))))
    assert -np.diff(fit.strengths) == pytest.approx(np.log(5 * np.array(sweeps) + 1), abs=1e-5)


def test_nothing_but_ties_gives_equal_strengths_and_groups_that_never_met_no_ranking():
    assert fit_contests(contests((0, 1, 0, 9, 0), (1, 2, 0, 4, 0))).strengths.tolist() == [0, 0, 0]
    assert fit_contests(contests((0, 1, 3, 0, 2), (2, 3, 3, 0, 2))) is None


def test_a_rankings_intervals_cover_the_truth_where_one_system_wins_nearly_everything():
    schedule, generator = rankings.SCHEDULES["Each against one baseline"], np.random.default_rng(0)
    assert rankings.simulate(schedule, 20, (0, 0, 0.5, 5), 60, generator) >= 0.93
