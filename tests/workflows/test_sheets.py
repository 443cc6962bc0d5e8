import shutil

import pytest

from benchmarks.harness.studies import Annotator, check, make_study
from commonwhy.annotation.studies.creation import create_study
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.exporting import export_one, export_study
from commonwhy.workflows.study.importing import import_file
from tests.support import read_rows

_SUMMARY = (
    "Model,Correct,Reasonable,Dependent,Relevant,Correct_yes,Correct_n,Correct_low,Correct_high,"
    "Reasonable_yes,Reasonable_n,Reasonable_low,Reasonable_high,Dependent_yes,Dependent_n,"
    "Dependent_low,Dependent_high,Relevant_yes,Relevant_n,Relevant_low,Relevant_high,round"
)
# As version 0.1.0 writes them.
RELEASED_HEADERS = {
    "summary.csv": _SUMMARY,
    "summary_with_excluded.csv": _SUMMARY,
    "differences.csv": (
        "criterion,first,second,difference,low,high,p,p_holm,statements,statements_needed,finding"
    ),
    "agreement.csv": "criterion,shared,alpha,ac1,raw",
    "annotators.csv": (
        "name,items,skipped,median_seconds,checks_passed,checks_answered,agreement,exclusion_reason"
    ),
    "judgments.csv": (
        "id,system,annotator,criterion,concept,value,seconds,comment,changed_after_reveal,hints,"
        "excluded,round,source,answered_at"
    ),
    "outputs.csv": "id,system,statement,concepts,explanation",
    "statements.csv": "id,statement,reference1",
    "checks.csv": "annotator,statement,explanation,expected,value,comment",
    "history.csv": (
        "id,explanation,annotator,revision,answers,skip_reason,comment,source,seconds,saved_at"
    ),
}
RELEASED_FILES = {*RELEASED_HEADERS, "table.tex", "methods.txt", "guidelines.md"}


def cells(path, *columns, **where):
    rows = (row for row in read_rows(path) if where.items() <= row.items())
    return [tuple(row[column] for column in columns) for row in rows]


def test_a_study_of_the_papers_rubric_exports_the_released_files_and_columns(sqlite, tmp_path):
    make_study(sqlite, 1, checks=[check("Fish fly.", "Fish swim.", True)])
    Annotator(sqlite, "ana").finish()
    paths = export_study(sqlite, "study", tmp_path)
    assert {path.name for path in paths} == RELEASED_FILES | {
        *("chart.pdf", "methods.tex", "datasheet.md", "cases.csv"),
        *("scores.csv", "scores.tex", "score_differences.csv", "rank_agreement.csv"),
    }
    assert {
        path.name: path.read_text("utf-8-sig").partition("\n")[0]
        for path in paths
        if path.name in RELEASED_HEADERS
    } == RELEASED_HEADERS
    assert cells(tmp_path / "checks.csv", "expected", "value") == [("1", "1")]
    assert ("Reasonable=1",) in cells(tmp_path / "history.csv", "answers")
    assert set(cells(tmp_path / "judgments.csv", "value")) == {("0",), ("1",)}
    with pytest.raises(UserError, match="no file 'ranking"):
        export_one(sqlite, "study", "ranking.csv")


def test_each_kind_of_criterion_has_its_figure(every_kind):
    *_, folder = every_kind
    summary = folder / "summary.csv"
    assert list(read_rows(summary)[0])[:5] == ["Model", "True", "Clear", "Better", "True_yes"]
    assert cells(summary, "True", "Clear", "Better", "Clear_sum", "Better_won", "Better_n") == [
        ("0.85", "4.4", "0.95", "44", "9.5", "10"),
        ("0.0", "1.0", "0.05", "10", "0.5", "10"),
    ]
    shares = cells(folder / "distributions.csv", "value", "share", system="alpha")
    assert shares == [("1", "0.15"), ("2", "0.0"), ("3", "0.0"), ("4", "0.0"), ("5", "0.85")]
    assert cells(folder / "pairs.csv", "first", "wins", "ties", "losses", "identical") == [
        ("alpha", "9", "1", "0", "1")
    ]
    assert cells(folder / "ranking.csv", "rank", "system") == [("1", "alpha"), ("2", "beta")]
    assert cells(folder / "texts.csv", "explanation", "annotator", "text", id="000")[:2] == [
        ("ahpla 000", "ana", "Ice melts."),
        ("ahpla 000", "bo", "Fine."),
    ]


def test_a_pair_names_its_winner_whichever_side_was_shown(every_kind):
    *_, folder = every_kind
    pairs = cells(
        folder / "judgments.csv", "other_system", "value", "shown_first", criterion="Better"
    )
    assert sorted(pairs) == [("beta", "alpha", "alpha")] * 9 + [("beta", "alpha", "beta")] * 9
    assert (
        cells(folder / "checks.csv", "expected", "value", "other_explanation")
        == [("first", "first", "No.")] * 2
    )
    for first, second, answers in cells(
        folder / "history.csv", "explanation", "other_explanation", "answers"
    ):
        if second:
            assert answers == f"Better={'first' if first.startswith('ahpla') else 'second'}"
        elif first.startswith("ateb"):
            assert answers == 'True=0|Clear=1|Fix="Ice melts."'


def test_the_side_chosen_is_given_for_all_people_and_for_each(every_kind):
    together, *each = read_rows(every_kind[-1] / "sides.csv")
    assert list(together.values()) == ["Better", "", "", "9", "0", "9", "1.0"]
    assert [(row["annotator"], int(row["first"]) + int(row["second"])) for row in each] == [
        ("ana", 9),
        ("bo", 9),
    ]


def test_rulings_stand_beside_the_mean(every_kind):
    *_, folder = every_kind
    assert cells(folder / "rulings.csv", "id", "system", "criterion", "value", "note") == [
        ("000", "alpha", "True", "1", "It is true.")
    ]
    figures = cells(folder / "majority.csv", "mean", "majority", "ruled", system="alpha")
    assert figures[:2] == [("0.85", "0.85", "0.9"), ("4.4", "4.4", "")]


def test_the_users_columns_survive_and_those_that_make_groups_split(every_kind):
    *_, folder = every_kind
    assert cells(folder / "statements.csv", "category", "note", id="001") == [("'=odd", "note 1")]
    assert cells(folder / "outputs.csv", "original_explanation", "prompt", id="001") == [
        ("**ahpla** 001", "Why?"),
        ("", ""),
    ]
    groups = cells(
        folder / "splits.csv", "column", "group", "figure", system="alpha", criterion="True"
    )
    assert groups == [("category", "'=odd", "0.8"), ("category", "even", "0.9")]
    assert len(read_rows(folder / "split_differences.csv")) == 6


def test_a_model_is_only_in_files_of_its_own(every_kind):
    *_, folder = every_kind
    naming = {path.name for path in folder.glob("*.csv") if "llm" in path.read_text("utf-8")}
    own = {f"model_{part}.csv" for part in ("raters", "summary", "agreement", "ratings")}
    assert naming == {*own, "rank_agreement.csv", "cases.csv"}
    assert cells(folder / "model_ratings.csv", "criterion", "value", "reply", id="003") == [
        ("True", "", "Hmm."),
        ("Better", "alpha", "alpha"),
    ]
    assert set(cells(folder / "model_ratings.csv", "value", criterion="Better")) == {("alpha",)}
    assert cells(folder / "model_agreement.csv", "usable", "unusable") == [("8", "1"), ("9", "0")]
    assert cells(folder / "model_summary.csv", "figure", "n", criterion="True")[0] == ("1.0", "8")


def test_answers_and_ratings_of_every_kind_come_back_by_an_import(every_kind, sqlite, tmp_path):
    _, design, folder = every_kind
    create_study(sqlite, design)
    import_file(sqlite, "study", folder / "judgments.csv")
    with pytest.raises(UserError, match="annotator"):
        import_file(sqlite, "study", folder / "model_ratings.csv")
    import_file(sqlite, "study", folder / "model_ratings.csv", model_rater=True)
    export_study(sqlite, "study", tmp_path, private=True)
    for name in ("summary.csv", "texts.csv", "model_ratings.csv"):
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes()
    again = tmp_path / "judgments.csv"
    columns = "id", "system", "annotator", "criterion", "value", "other_system", "shown_first"
    assert cells(again, *columns) == cells(folder / "judgments.csv", *columns)


def test_an_export_removes_the_tables_of_an_earlier_one_but_not_the_users(
    every_kind, sqlite, tmp_path
):
    folder = shutil.copytree(every_kind[-1], tmp_path / "export")
    (folder / "pairs.csv").write_text("sent0,sent1\n")
    make_study(sqlite, 1)
    paths = export_study(sqlite, "study", folder)
    assert set(folder.iterdir()) == {*paths, folder / "pairs.csv"}
    assert len(paths) == 20
