"""What may be called a difference between two systems, and what may not."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import commonwhy


@pytest.fixture
def db(tmp_path):
    return str(tmp_path / "studies.db")


def statements(ids):
    return pd.DataFrame({"id": ids, "statement": [f"He ate stone {one}." for one in ids]})


def outputs(ids, *systems, alike=()):
    def text(system, one):
        return f"He did not eat stone {one}." if one in alike else f"{system} says {one}."

    return {
        system: pd.DataFrame({"id": ids, "explanation": [text(system, one) for one in ids]})
        for system in systems
    }


def answers(system, rater, yes, ids=None):
    columns = {"system": system, "annotator": rater, "Reasonable": np.asarray(yes, int)}
    return pd.DataFrame({"id": range(len(yes)) if ids is None else ids, **columns})


def gaps_after(db, given, name="study"):
    commonwhy.add_answers(name, pd.concat(given), db=db)
    return commonwhy.read_report(name, db).differences


def test_on_mucsum_the_reference_is_above_all_five_systems(db, peers):
    rated = pd.read_csv(peers / "mucsum_ratings.csv")
    ids = rated["id"].unique()
    systems = ["ref", *sorted(set(rated["system"]) - {"ref"})]
    scale = {"name": "Score", "kind": "scale", "question": "How good?", "scale": [1, 2, 3, 4, 5]}
    commonwhy.create_study("study", statements(ids), outputs(ids, *systems), rubric=scale, db=db)
    gaps = gaps_after(db, [rated]).query("first == 'ref'")
    means = rated.pivot_table("Score", "id", "system")
    assert len(gaps) == 5
    assert (gaps["low"] > 0).all()
    for gap in gaps.itertuples():
        assert gap.p < max(0.001, 2 * stats.ttest_rel(means["ref"], means[gap.second]).pvalue)


def test_holm_corrects_for_the_systems_that_were_judged(db):
    ids = np.arange(30)
    commonwhy.create_study("study", statements(ids), outputs(ids, *"abc", "unjudged"), db=db)
    gaps = gaps_after(db, [answers(s, "x", ids < n) for s, n in zip("abc", (0, 5, 7), strict=True)])
    assert list(gaps["p_holm"] / gaps["p"]) == pytest.approx([2, 3, 1], abs=1e-4)
    assert list(gaps["finding"]) == [
        "not distinguishable with 30 statements after Holm's correction",
        "c is higher than a on 30 statements",
        "not distinguishable with 30 statements",
    ]


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        (
            {"a": 40, "b": 60, "c": 80},
            {"a": 30, "b": 50, "c": 70},
            "old is higher than new on 100 statements",
        ),
        (
            {"a": 40, "b": 60, "c": 80},
            {"d": 30, "e": 50, "f": 70},
            "not distinguishable with 100 statements, allowing for their different raters",
        ),
        (
            {"a": 80, "b": 85, "c": 90},
            {"d": 30, "e": 35, "f": 40},
            "old is higher than new on 100 statements, allowing for their different raters",
        ),
        (
            {"a": 90},
            {"d": 30},
            "no finding: different people judged the two systems, and too few to tell a "
            "kind rater from a better system",
        ),
    ],
)
def test_a_finding_does_not_rest_on_who_judged(db, old, new, finding):
    """Each rater says yes to that many of the statements."""
    ids = np.arange(100)
    commonwhy.create_study("study", statements(ids), outputs(ids, "old", "new"), db=db)
    given = [
        answers(system, rater, ids < yes)
        for system, raters in (("old", old), ("new", new))
        for rater, yes in raters.items()
    ]
    (gap,) = gaps_after(db, given).itertuples()
    assert gap.finding == finding
    assert (gap.p < 0.05) == (gap.low > 0) == ("higher" in finding)


@pytest.mark.parametrize("in_a_new_round", [True, False])
def test_shared_outputs_count_as_far_as_a_systems_own_are_judged(db, in_a_new_round):
    """Both write the same bad text for a fifth of the statements, and a good one for the rest."""
    ids, alike = np.arange(100), range(20)
    first, systems = ("first", ["old"]) if in_a_new_round else ("study", ["old", "new"])
    commonwhy.create_study(first, statements(ids), outputs(ids, *systems, alike=alike), db=db)
    commonwhy.add_answers(first, answers("old", "a", ids >= 20), db=db)
    if in_a_new_round:
        commonwhy.create_study("study", like=first, outputs=outputs(ids, "new", alike=alike), db=db)
    report = commonwhy.read_report("study", db)
    assert report.differences.empty
    assert report.summary["Reasonable"].isna().tolist() == [False, True]
    for judged in (20, 80):
        gaps = gaps_after(db, [answers("new", "a", [1] * judged, ids[20 : 20 + judged])])
        summary = commonwhy.read_report("study", db).summary
        assert summary["Reasonable"].tolist() == [0.8, 0.8]
        assert summary["Reasonable_n"].tolist() == [100, judged / 0.8]
        assert gaps["p"].tolist() == [1]


def test_pairs_that_a_new_round_inherits_name_no_winner(db):
    """`a` beats `b` only where `b` writes a bare negation, and the new system writes it too."""
    ids, alike = np.arange(100), range(20)
    rubric = {"name": "Better", "kind": "pair", "question": "Which is better?"}
    systems = outputs(ids, "a") | outputs(ids, "b", alike=alike)
    commonwhy.create_study("first", statements(ids), systems, rubric=rubric, db=db)

    def pairs(other, some):
        better = np.where(some < 20, "a", "tie")
        whose = {"system": "a", "other_system": other, "annotator": "x"}
        return pd.DataFrame({"id": some, **whose, "Better": better})

    commonwhy.add_answers("first", pairs("b", ids), db=db)
    commonwhy.create_study("study", like="first", outputs=outputs(ids, "new", alike=alike), db=db)
    report = commonwhy.read_report("study", db)
    assert report.differences["second"].tolist() == ["b"]
    assert report.summary["Better"].isna().tolist() == [False, False, True]
    gaps = gaps_after(db, [pairs("new", ids[20:60])]).query("first == 'a'")
    assert gaps["difference"].tolist() == [0.2, 0.2]
    assert gaps["statements"].tolist() == [100, 50]
