"""The table of cases: its figures, its filters and its file."""

import pytest

from benchmarks.harness.studies import EVERY_KIND, make_study, statements
from commonwhy import read_report
from commonwhy.annotation.report.cases import CaseQuery, matching_cases, page_of_cases
from commonwhy.annotation.rubrics.rubric import Question, Rubric
from commonwhy.annotation.rubrics.scales import LOST, TIE, WON
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.store.records import Design, Output, Settings, SystemOutputs
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.importing import (
    Judgment,
    import_judgments,
    import_model_judgments,
)
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.reporting import study_cases
from tests.support import read_rows

# Every statement has the reference "Ice is cold."
WRITTEN = {
    "p": [
        Output("Ice is cold.", ("ice", "sun"), details={"convincing": True}),
        Output("Rivers flow.", ("river",), details={"convincing": True}),
        Output("=Fire (hot) burns.", ("cold",), details={"convincing": False}),
    ],
    "q": [Output("Statement 0 is not odd."), Output("Ice is quite cold."), Output("Snow melts.")],
    "r": [Output("Cats purr."), Output("Dogs bark."), Output("Cows moo.")],
}


def answer(whose, rater, criterion, value):
    """`whose` is a statement's digit, and then a system's letter or a pair's two."""
    asked = Question(criterion, "")
    return Judgment("", f"00{whose[0]}", whose[1], rater, asked, value, other_system=whose[2:])


@pytest.fixture
def study(sqlite):
    texts = statements(3)
    systems = [
        SystemOutputs(name, "", {text.id: one for text, one in zip(texts, written, strict=True)})
        for name, written in WRITTEN.items()
    ]
    create_study(sqlite, Design("study", "", texts, systems, Settings(rubric=EVERY_KIND)))
    true = {"0p": 1, "0q": 0, "1p": 0, "1q": 1, "1r": 1, "2p": 1}
    # On statement 0, p beats q, although q wins as large a share of its pairs.
    better = {"0pq": WON, "0pr": LOST, "0qr": WON, "1pq": TIE, "2qp": WON}
    answers = [answer(whose, "ana", "True", value) for whose, value in true.items()]
    answers += [answer(whose, "ana", "Better", value) for whose, value in better.items()]
    answers += [answer("1r", "bo", "True", 0), answer("0p", "bo", "Clear", 4)]
    import_judgments(sqlite, "study", answers)
    replies = {"0p": 1, "0q": 1, "1p": "Hmm", "1r": 0, "2q": 1}
    by_model = [answer(whose, "m", "True", value) for whose, value in replies.items()]
    import_model_judgments(sqlite, "study", [*by_model, answer("0qp", "m", "Better", WON)])
    return sqlite


def found(cases, **query):
    rows = matching_cases(cases, CaseQuery(**query))
    return " ".join(rows["id"].str[-1] + rows["system"])


def test_each_filter_and_sort_gives_its_outputs(study):
    cases = study_cases(study, "study")
    for wanted, query in [
        ("0p 0q 0r 1p 1q 1r 2p 2q 2r", {}),
        ("2p", {"search": " (HOT "}),
        ("0p", {"search": "sun"}),
        ("1q", {"search": "001", "system": "q"}),
        ("0p 0q", {"system": "p", "beat": "q", "on": "True"}),
        ("1q 1r 1p", {"beat": "p", "on": "True"}),
        ("0p 0q", {"system": "p", "beat": "q", "on": "Better"}),
        ("0r 0p 2q 2p", {"beat": "p", "on": "Better"}),
        ("2q 2p 0r 0p", {"beat": "p", "on": "Better", "sort": "system", "ascending": True}),
        ("1q 1p", {"system": "q", "beat": "p", "on": "rouge_l"}),
        ("0p 0q", {"system": "p", "beat": "q", "on": "bare_negations"}),
        ("", {"system": "p", "beat": "p", "on": "Better"}),
        ("0p 2p", {"hit": "yes"}),
        ("1p", {"hit": "no"}),
        ("2p", {"hit": "yes", "used": "no"}),
        ("0p 1p", {"used": "yes"}),
        ("1r", {"show": "True: raters differ"}),
        ("0q", {"show": "True: m and people disagree"}),
        ("0p 0q", {"show": "Better: m and people disagree"}),
        ("1p 2p", {"show": "True: the system's judge and people disagree"}),
        ("2p", {"show": "True: every system does well", "system": "p"}),
        ("0p 1p", {"show": "True: some systems do well, some don't", "system": "p"}),
        ("0p 1q 2p 1r 0q 1p 0r 2q 2r", {"sort": "True"}),
        ("0q 1p 1r 0p 1q 2p 0r 2q 2r", {"sort": "True", "ascending": True}),
    ]:
        assert found(cases, **query) == wanted, query


@pytest.mark.parametrize("query", [{"sort": "x"}, {"show": "x"}, {"beat": "p", "on": "x"}])
def test_a_column_that_the_study_lacks_is_named(study, query):
    with pytest.raises(UserError, match="have no “x”"):
        found(study_cases(study, "study"), **query)


def test_the_file_and_the_frame_have_people_models_and_scores_apart(study, tmp_path):
    set_exclusion(study, "study", "bo", "too fast")
    export_study(study, "study", tmp_path)
    rows, frame = read_rows(tmp_path / "cases.csv"), read_report("study", study.location).cases
    assert list(rows[0]) == list(frame)
    assert list(rows[0].items())[:10] == [
        ("id", "000"),
        ("system", "p"),
        ("statement", "Statement 0 is odd."),
        ("concepts", "ice|sun"),
        ("explanation", "Ice is cold."),
        ("True", "1.0"),
        ("Better", "0.5"),
        ("True (model rater m)", "1.0"),
        ("Better (model rater m)", "0.0"),
        ("bleu", "100.0"),
    ]
    assert [row["True"] for row in rows[3:]] == ["0.0", "1.0", "1.0", "1.0", "", ""]
    assert frame["concept_use"].dropna().tolist() == [50, 100, 0]
    assert "'=Fire" in (tmp_path / "cases.csv").read_text("utf-8")


def test_a_criterion_named_like_another_column_keeps_both(sqlite):
    rubric = Rubric.from_toml('criterion = [{name = "bleu", question = "Good?", kind = "yes-no"}]')
    make_study(sqlite, 1, rubric=rubric)
    import_judgments(sqlite, "study", [Judgment("", "000", "beta", "a", Question("bleu", ""), 1)])
    beta = study_cases(sqlite, "study").outputs.iloc[1]
    assert (beta["bleu (people)"], beta["bleu"]) == (1, 0)


def test_a_page_marks_the_concepts_that_the_filter_counts_as_hits(study):
    rows = page_of_cases(study_cases(study, "study"), CaseQuery(system="p")).rows
    assert [row["hits"] for row in rows] == [["ice"], [], ["cold"]]


def test_a_page_past_the_end_is_the_last(database):
    make_study(database, 25)
    last = page_of_cases(study_cases(database, "study"), CaseQuery(page=99))
    assert (last.page, last.pages, last.outputs, last.statements) == (2, 2, 50, 25)
    assert [row["id"] for row in last.rows[::2]] == ["020", "021", "022", "023", "024"]


@pytest.mark.parametrize("name", ["hits", "answers"])
def test_a_page_keeps_the_figure_of_a_criterion_named_like_its_own_fields(sqlite, name):
    toml = f'criterion = [{{name = "{name}", question = "Good?", kind = "yes-no"}}]'
    make_study(sqlite, 1, rubric=Rubric.from_toml(toml))
    import_judgments(sqlite, "study", [Judgment("", "000", "beta", "a", Question(name, ""), 1)])
    beta = page_of_cases(study_cases(sqlite, "study"), CaseQuery()).rows[1]
    assert (beta[f"{name} (people)"], beta["answers"]) == (1, {(name, ""): [1]})
