"""The figures that come from stored labels."""

import json

import pytest

from commonwhy.training.experiments.catalog import find_tables, steps_of
from commonwhy.training.experiments.records import Results
from commonwhy.training.experiments.study_runs import judged_shares
from commonwhy.training.experiments.tables import fill


def test_a_concept_is_correct_or_relevant_and_an_inflection_counts():
    row = {
        "explains": "1",
        "reasonable": "0",
        "explanation": "A toaster is for browning bread.",
        "concepts": "slice|brown|heater|river",
        "on_topic": "slice|brown|heater",
    }
    shares = judged_shares(row, ["Hair is wet.", "Toasters heat slices of bread."])
    assert shares == pytest.approx(
        {"explains": 1, "reasonable": 0, "correct": 0.25, "dependent": 0.25, "relevant": 0.5}
    )
    assert judged_shares(row | {"concepts": ""}, []) == {"explains": 1, "reasonable": 0}


def test_table_7_comes_from_the_stored_labels(run, comve, tmp_path):
    run("reproduce", "fang-7", "systems-reasonable", "--data", comve, "--output", tmp_path)
    tables = find_tables(["fang-7", "systems-reasonable"])
    fresh, bundled = (
        {found.row.label: found.ours for table in tables for found in fill(table, results).rows}
        for results in (Results(tmp_path), Results())
    )
    assert fresh == bundled
    assert fresh["Reasonable, by our rubric: paper-kg"]["rate"] == fresh["paper-kg"]["test"]
    ours, theirs = fresh["Relevant: paper-kg"], fresh["Relevant: paper-bert"]
    gap = theirs["rate"].value - ours["rate"].value
    assert ours["lead"].value == pytest.approx(gap, abs=0.011)


def test_the_settings_of_every_bundled_systems_step_can_be_stored():
    settings = [step.settings() for step in steps_of(find_tables(["systems"]), ())]
    assert json.loads(json.dumps(settings)) == settings
