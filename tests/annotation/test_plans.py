"""The size that a study needs, from a pilot or from assumptions."""

import re

import numpy as np
import pandas as pd
import pytest

import commonwhy
from benchmarks.harness.studies import EVERY_KIND, Annotator, make_study, system
from benchmarks.statistics import plans
from tests.support.live import live_study


@pytest.mark.parametrize("source", ["assumptions", "pilot"])
@pytest.mark.parametrize("name", ["Yes or no", "A scale of 7"])
def test_a_plans_sizes_give_the_real_test_75_to_90_percent_power(name, source):
    design, levels, generator = plans.CASES[name], (0.6, 0.4), np.random.default_rng(0)
    if source == "pilot":
        comparisons, sizes = 1, plans.from_a_pilot(design, levels, 500, 2, generator)
    else:
        comparisons, sizes = 3, plans.from_assumptions(design, levels, 3, generator)
    assert sizes["raters"].tolist() == [1, 2, 3, 4, 5]
    for size in sizes.itertuples():
        assert 0.75 <= plans.power(design, levels, size, 1000, generator, comparisons) <= 0.9


@pytest.mark.parametrize(
    ("criterion", "raters"), [("True", 1), ("True", 2), ("Clear", 2), ("Better", 1), ("Better", 2)]
)
def test_with_the_pilots_own_raters_a_plan_is_the_reports_needed(sqlite, criterion, raters):
    names, generator = ["ab", "cd", "ef"], np.random.default_rng(0)
    make_study(sqlite, 20, systems=lambda of: [system(one, of) for one in names], rubric=EVERY_KIND)
    whose = pd.MultiIndex.from_product(
        [[f"{number:03}" for number in range(20)], names, range(raters)],
        names=["id", "system", "annotator"],
    ).to_frame(index=False)
    answers = {"True": [0, 1], "Clear": [1, 2, 3, 4, 5], "Better": ["first", "tie", "second"]}
    given = whose.assign(**{criterion: generator.choice(answers[criterion], len(whose))})
    if criterion == "Better":
        given["other_system"] = given["system"].map({"ab": "cd", "cd": "ef", "ef": "ab"})
    commonwhy.add_answers("study", given.assign(seconds=6), db=sqlite.location)
    gaps = commonwhy.read_report("study", sqlite.location).differences
    sizes = commonwhy.plan_study("study", criterion=criterion.lower(), db=sqlite.location)
    (own,) = sizes[sizes["raters"] == raters].itertuples()
    assert own.statements == gaps["statements_needed"].max()
    # A statement has three explanations and three pairs.
    assert own.hours == pytest.approx(own.statements * raters * 6 * 6 / 3600, abs=0.05)
    assert sizes["statements"].is_monotonic_decreasing
    assert ("It assumes an agreement of 0.5" in sizes.attrs["basis"]) == (raters == 1)


def test_a_study_with_too_few_answers_gives_only_its_design(sqlite):
    make_study(sqlite, 4, systems=lambda of: [system(one, of) for one in ("ab", "cd", "ef")])
    Annotator(sqlite, "ana").finish()
    sizes = commonwhy.plan_study("study", seconds=20, db=sqlite.location)
    assert sizes.equals(commonwhy.plan_study(systems=3, seconds=20))
    assert "this is no pilot" in sizes.attrs["basis"]


def test_the_command_states_what_it_assumes_and_opens_no_database(run, tmp_path):
    said = run("study", "plan", "--points", "5", "--sd", "1", "--db", tmp_path / "none.db")
    assert "a difference of 0.1 of the scale's range (0.4 points)" in said
    # By hand: 7.85 * 2 * 0.8 * 0.25² / 0.1² is 78.5, and Student's t asks for a few more.
    assert re.search(r"\n1 +8[1-4] +1\.4\n", said)
    assert "It assumes an sd of 1, an agreement of 0.5" in " ".join(said.split())
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"difference": 10}, "from 0.001 to 1"),
        ({"rate": 0.99}, "can't lie 0.1 apart around 0.99"),
        ({"rate": float("nan")}, "Give rate from 0 to 1"),
        ({"sd": 1}, "Leave out sd"),
        ({"points": 5, "sd": 3}, "at most 2 points"),
        ({"correlation": 0.7}, "can't be above the agreement"),
        ({"systems": 1}, "Give systems from 2"),
        ({"criterion": "Clear"}, "Name the study too"),
        ({"study": "study", "points": 5}, "study has its own"),
        ({"study": "study", "criterion": "Fix"}, "free text"),
        ({"study": "study", "criterion": "Nice"}, "'Nice' is not one of"),
        ({"study": "live"}, "no pilot"),
    ],
)
def test_what_cannot_be_planned_is_refused(sqlite, given, cause):
    if "study" in given:
        make_study(sqlite, rubric=EVERY_KIND)
        live_study(sqlite)
    with pytest.raises(commonwhy.UserError, match=cause):
        commonwhy.plan_study(**given, db=sqlite.location)
