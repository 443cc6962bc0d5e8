"""Tables of judgments as annotation tools save them: read rightly, or refused with the cause."""

import pytest

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store.records import Design, Output, Settings, SystemOutputs
from commonwhy.annotation.studies.creation import create_study
from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.files.study.judgments import ImportTarget, JudgmentRows
from commonwhy.workflows.study.importing import import_file

RUBRIC = Rubric.from_data(
    {
        "criterion": [
            {"name": "Good", "question": "?", "kind": "yes-no"},
            {"name": "Clear", "question": "?", "kind": "scale", "scale": [1, 2, 3]},
        ]
    }
)
WHOSE = "id,system,annotator"


@pytest.fixture
def imported(sqlite, saved):
    statements = [Statement("1", "He drank a brick."), Statement("2", "Fish fly.")]
    systems = [
        SystemOutputs("a", "", {"1": Output("It is solid."), "2": Output("Fish swim.")}),
        SystemOutputs("b", "", {"1": Output("It is red."), "2": Output("No wings.")}),
    ]
    create_study(sqlite, Design("s", "", statements, systems, Settings(rubric=RUBRIC)))
    return lambda *lines, **how: import_file(sqlite, "s", saved("a.csv", "\n".join(lines)), **how)


@pytest.mark.parametrize(
    ("heading", "text", "cause"),
    [
        ("statement", "Fish fly.", "but the statement for id '2'"),
        ("Input.explanation", "Fish swim.", "but the explanation by 'a' for id '2'"),
        ("explanation", "It is red.", "but the explanation by 'b' for id '1'"),
        ("explanation", "From a later run.", "seems to be about another text"),
    ],
)
def test_a_row_whose_text_is_another_s_is_refused(imported, heading, text, cause):
    with pytest.raises(UserError, match=f"line 2: .*{cause}"):
        imported(f"{WHOSE},Good,{heading}", f"1,a,ana,yes,{text}")
    assert imported(f"{WHOSE},Good", "1,a,ana,no").startswith("Added 1 answer")


def test_a_row_may_repeat_its_texts_loosely_or_hold_a_rater_s_reason(imported):
    rows = ["1,a,ana,yes,HE DRANK A BRICK,<think>Hm.</think> It is **solid**", "2,a,ana,no,,"]
    assert imported(f"{WHOSE},Good,statement,explanation", *rows).startswith("Added 2")
    said = imported(f"{WHOSE},Good,explanation", "1,b,ana,no,Odd.", columns=["comment=explanation"])
    assert said.startswith("Added 1")


@pytest.mark.parametrize(
    ("heading", "done", "other"),
    [
        ("status", "submitted", "draft"),
        ("Clear.responses.status", "discarded", "discarded"),
        ("Status", "APPROVED", "SCREENED OUT"),
        ("was_cancelled", "False", "True"),
        ("Finished", "1.0", "0.0"),
    ],
)
def test_drafts_and_rejected_work_never_count(imported, heading, done, other):
    with pytest.raises(UserError, match=f"'{other}' marks work that is unfinished or rejected"):
        imported(f"{WHOSE},Clear,{heading}", f"1,a,ana,3,{done}", f"2,a,ana,1,{other}")


def test_a_status_that_is_not_the_work_s_does_no_harm(imported):
    rows = ["1,a,ana,3,student", "2,a,bo,1,retired"]
    assert imported(f"{WHOSE},Clear,Employment status", *rows).startswith("Added 2")


def values(saved, headings, *rows, named=None):
    lines = [f"{WHOSE},{headings}", *(f"1,a,ana,{row}" for row in rows)]
    target = ImportTarget(RUBRIC, named=named or {})
    return [one.value for one in JudgmentRows(saved("a.csv", "\n".join(lines)), target)]


@pytest.mark.parametrize(
    ("headings", "rows", "named"),
    [
        ("Good:::yes,Good:::no", ["true,", ",true", ","], None),
        ("Good:::yes,Good:::no", ["true,", ",true"], {"Good:::yes": "Good"}),
        ("Q1 [Yes],Q1 [No]", ["Yes,", ",No"], {"Q1 [No]": "Good"}),
        ("Answer.Good.yes,Answer.Good.no", ["true,false", "false,true"], None),
        ("Good_1,Good_0", ["1,0", "0,1"], None),
    ],
)
def test_a_column_for_each_option_gives_the_ticked_one(saved, headings, rows, named):
    assert values(saved, headings, *rows, named=named) == [1, 0]


def test_numbered_columns_are_options_only_if_they_hold_one_tick(saved):
    assert values(saved, "Clear_1,Clear_2,Clear_3", ",x,", ",,3") == [2, 3]
    assert values(saved, "Q1_1,Q1_2", "3,1", named={"Q1_1": "Clear"}) == [3]
    with pytest.raises(UserError, match="'3' is no tick"):
        values(saved, "Clear_1,Clear_2", "3,2")
    with pytest.raises(UserError, match="several options are ticked"):
        values(saved, "Good.yes,Good.no", "true,true")


@pytest.mark.parametrize("rating", ["2.33", "7"])
def test_a_model_s_figure_never_rests_on_the_numbers_that_happen_to_fit(imported, rating):
    with pytest.raises(UserError, match=r"line 3: .* Averages and other scales are not taken"):
        imported(f"{WHOSE},Clear", "1,a,gpt,1.0", f"2,a,gpt,{rating}", model_rater=True)


def test_a_survey_with_one_row_for_each_rater_is_told_to_be_reshaped(imported):
    with pytest.raises(UserError, match="one row for each rater does"):
        imported("Status,rater,1_a,2_a", "0,ana,3,2", columns=["annotator=rater"])
