import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import commonwhy
from commonwhy.annotation.store.studies import get_study, list_studies

STATEMENTS = pd.DataFrame(
    {
        "statement": ["Fish climb.", "Ice is hot.", "Cats drive.", "Stones sing."],
        "references": [np.array(["Fish swim.", "No legs."]), ["Ice is cold."], None, None],
        "category": ["animal", "thing", "animal", "thing"],
    },
    pd.Index([7, 8, 9, 10], name="id"),
)
OUTPUTS = pd.DataFrame(
    [
        {"id": item, "system": name, "explanation": f"**{name}** on {item}", "prompt": "Why?"}
        for name in ("ours", "theirs")
        for item in STATEMENTS.index
    ]
)
ANSWERS = OUTPUTS[["id", "system"]].assign(annotator="ana", Score=[3, 2, 3, None, 0, 1, 0, 1])


@pytest.fixture
def study(sqlite):
    commonwhy.create_study("study", STATEMENTS, OUTPUTS, rubric="comve")


def test_a_study_goes_from_data_frames_to_data_frames(study, tmp_path):
    assert commonwhy.add_answers("study", ANSWERS).startswith("Added 7 answers")
    ratings = ANSWERS.rename(columns={"annotator": "judge"}).assign(judge="llm", Score=3)
    commonwhy.add_answers("study", ratings, model_rater=True, columns={"annotator": "judge"})
    report = commonwhy.read_report("study", private=True)
    assert report.summary["Score"].tolist() == pytest.approx([8 / 3, 0.5])
    assert report.annotators["name"].tolist() == ["ana"]
    assert report.model_summary["figure"].tolist() == [3, 3]
    assert report.model_summary["estimate"].notna().tolist() == [True, False]
    assert "which the study's record does not show" in report.methods
    assert report.splits.query("system == 'ours'")["figure"].tolist() == [3, 2]
    assert report.statements.loc[0, ["id", "reference2"]].tolist() == ["7", "No legs."]
    assert report.outputs.loc[0, "explanation":].tolist() == ["ours on 7", "**ours** on 7", "Why?"]
    assert report.ranking.empty
    assert "found 7 already there" in commonwhy.add_answers("study", report.judgments)
    summary = commonwhy.export_study("study", str(tmp_path / "export"))[0]
    pd.testing.assert_frame_equal(pd.read_csv(summary), report.summary)


def test_a_wrong_row_is_named_and_nothing_is_stored(study):
    with pytest.raises(commonwhy.UserError, match=r"answers, row 8: under Score, '4'"):
        commonwhy.add_answers("study", ANSWERS.assign(Score=[0] * 7 + [4]))
    assert commonwhy.read_report("study").judgments.empty


def test_options_and_a_next_round(sqlite, tmp_path, caplog):
    (tmp_path / "consent.md").write_text("Do you agree?")
    STATEMENTS["statement"].rename("claim").to_csv(tmp_path / "statements.csv")
    commonwhy.create_study(
        "one",
        str(tmp_path / "statements.csv"),
        {"ours": OUTPUTS},
        rubric=[{"name": "Clear", "question": "Clear?", "kind": "scale", "scale": [1, 2, 3]}],
        columns={"statement": "claim"},
        raters=np.int64(3),
        guidelines="Be fair.",
        consent=tmp_path / "consent.md",
        practice=pd.DataFrame({"statement": ["Fish fly."], "explanation": "No.", "Clear": 1}),
        pass_mark=1,
        strip=False,
    )
    assert "ours has Markdown" in caplog.text
    commonwhy.create_study(
        "two", outputs={"theirs": OUTPUTS}, like="one", afresh=True, db=sqlite.name
    )
    study = get_study(sqlite, "two")
    assert (study.round, study.raters, study.pass_mark, study.rubric.primary.start) == (2, 3, 1, 1)
    assert (study.guidelines, study.consent) == ("Be fair.", "Do you agree?")
    assert study.details == {"afresh": True}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"statements": None}, "one of the options statements"),
        ({"statements": ["Fish fly."]}, "DataFrame or a file's path, not list"),
        ({"statements": STATEMENTS.rename(columns={"statement": "text"})}, "'statement'"),
        ({"outputs": OUTPUTS.drop(columns="system")}, "dict of tables"),
        ({"outputs": OUTPUTS.replace({"system": {"ours": None}})}, "no system"),
        ({"outputs": OUTPUTS[1:]}, "outputs of ours has no row for id '7'"),
        ({"outputs": None}, "at least one system"),
        ({"systems": "nope"}, "no system"),
        ({"raters": 2.5}, "raters: it should be a valid integer"),
        ({"rubric": [{"name": "Clear"}]}, "criterion 1, question: it is missing"),
        ({"consent": "consent.md"}, r"give Path\('consent.md'\)"),
        ({"consent": " "}, "nobody would be asked"),
    ],
)
def test_a_mistake_raises_a_user_error_and_makes_no_study(sqlite, arguments, cause):
    with pytest.raises(commonwhy.UserError, match=cause):
        commonwhy.create_study(
            "study", **{"statements": STATEMENTS, "outputs": OUTPUTS} | arguments
        )
    assert not list_studies(sqlite)


@pytest.mark.parametrize("name", ["create_study", "add_answers", "read_report", "export_study"])
def test_every_parameter_is_documented(name):
    call = getattr(commonwhy, name)
    documented = re.findall(r"^    ([a-z_]+): ", inspect.getdoc(call), re.MULTILINE)
    assert documented == list(inspect.signature(call).parameters)


def test_the_manuals_example_runs(sqlite, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/reference/api.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"## Studies in Python.*?```python(.*?)```", manual, re.DOTALL)[1], names)
    assert names["report"].summary["Score"].tolist() == [2.5, 0.5]
    assert (tmp_path / "pilot-export/model_ratings.csv").is_file()
