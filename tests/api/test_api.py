import subprocess
import sys

import pandas as pd
import pytest

import commonwhy
from benchmarks.harness.server import ROOT
from benchmarks.harness.studies import Annotator, make_study
from tests.support.tiny import NONSENSE, RUSSIAN, SENSIBLE, STATEMENTS, WRONG_REASONS


@pytest.fixture(scope="module")
def system(tiny_system):
    return commonwhy.load(tiny_system, device="cpu")


def test_the_import_brings_nothing_heavy_and_every_name_resolves():
    heavy = "{'torch', 'gradio', 'pandas', 'numpy', 'sqlalchemy', 'pydantic'}"
    code = f"import sys, commonwhy, commonwhy.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
    assert all(getattr(commonwhy, name) for name in commonwhy.__all__)
    assert not hasattr(commonwhy, "absent")


def test_one_statement_gives_one_result_and_many_a_list(system):
    one = system.explain(NONSENSE, k=2)
    assert isinstance(one, commonwhy.Explanation)
    assert len(one.concepts) == 2
    many = system.explain(pd.Series([NONSENSE, SENSIBLE], index=[7, 3]), concepts=["big"])
    assert [found.statement for found in many] == [NONSENSE, SENSIBLE]
    assert many[0].concepts == (commonwhy.Concept("big", None),)
    assert system.explain([]) == system.validate([]) == system.choose([], []) == []
    assert commonwhy.score("c", many, [SENSIBLE, SENSIBLE])["items"] == 2


def test_foreign_identical_and_both_sensible_input_gets_no_plain_answer(system):
    assert pd.isna(system.validate(RUSSIAN))
    assert system.explain(RUSSIAN).nonsense_probability is None
    assert commonwhy.score("a", system.validate([RUSSIAN, NONSENSE]), [1, 1])["accuracy"] == 50
    doubted = {
        "English": [system.validate(RUSSIAN, NONSENSE), system.choose(RUSSIAN, WRONG_REASONS)],
        "the same": [system.validate(NONSENSE, NONSENSE.upper())],
        "Both statements seem to make": [system.validate(SENSIBLE, STATEMENTS[1].references[0])],
    }
    for doubt, choices in doubted.items():
        for choice in choices:
            assert doubt in choice.doubt
            assert choice.probabilities[choice.index] == max(choice.probabilities)
            assert sum(choice.probabilities) == pytest.approx(1)
            assert commonwhy.score("a", [choice], [choice.index])["accuracy"] == 100


def test_validate_takes_singles_or_pairs(system):
    assert system.validate(SENSIBLE) < 0.5 < system.validate([NONSENSE])[0]
    assert system.validate(SENSIBLE, NONSENSE).index == 1
    pairs = system.validate([NONSENSE, SENSIBLE], [SENSIBLE, NONSENSE])
    assert [choice.index for choice in pairs] == [0, 1]
    assert commonwhy.score("a", pairs, [0, 0])["accuracy"] == 50


def test_choose_weighs_the_reasons(system):
    choice = system.choose(NONSENSE, [*WRONG_REASONS, SENSIBLE])
    assert (choice.index, sum(choice.probabilities)) == (2, pytest.approx(1))
    assert system.choose([NONSENSE], [[SENSIBLE, WRONG_REASONS[0]]])[0].index == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda system: system.explain([NONSENSE, float("nan")]), "index 1, not float"),
        (lambda system: system.explain(pd.DataFrame({"statement": [NONSENSE]})), "not DataFrame"),
        (lambda system: system.explain(NONSENSE, select="last"), "no selection"),
        (lambda system: system.explain(NONSENSE, k=2.5), "k must be"),
        (lambda system: system.validate([NONSENSE], []), "1 statements and 0"),
        (lambda system: system.choose(NONSENSE, SENSIBLE), "2 to 5 reasons"),
        (lambda _: commonwhy.score("c", ["a"], pd.Series([float("nan")])), "no reference"),
        (lambda _: commonwhy.score("c", ["a"], pd.DataFrame({"a": ["b"]})), "whole table"),
        (lambda _: commonwhy.load("nope"), "no system"),
        (lambda _: commonwhy.score("a", [0, 2], [0, 1]), "'2' is not one of"),
        (lambda _: commonwhy.score("a", [0], [0, 1]), "no row for id '2'"),
    ],
)
def test_mistakes_raise_a_user_error(system, call, cause):
    with pytest.raises(commonwhy.UserError, match=cause):
        call(system)


def test_a_report_is_data_frames(sqlite):
    make_study(sqlite)
    Annotator(sqlite, "ana").finish(lambda item: item.explanation.startswith("ahpla"))
    report = commonwhy.read_report("study", private=True)
    reasonable = report.judgments.query("criterion == 'Reasonable'").groupby("system")["value"]
    assert report.summary.set_index("Model")["Reasonable"].to_dict() == reasonable.mean().to_dict()
    assert reasonable.mean().to_dict() == {"alpha": 1, "beta": 0}
    assert report.annotators["name"].tolist() == ["ana"]
    assert set(report.agreement["alpha"].isna()) == {True}
    with pytest.raises(commonwhy.UserError, match="absent"):
        commonwhy.read_report("absent", sqlite.name)
