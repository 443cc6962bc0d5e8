import csv
import io

import pandas as pd
import pytest
from sqlalchemy import select

from benchmarks.harness.studies import EVERY_KIND, Annotator, answers_by_output, make_study, system
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.annotators import annotator_names
from commonwhy.annotation.store.studies import overview
from commonwhy.core.errors import UserError
from commonwhy.files.rows import Rows
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.importing import import_file

LONG = "id,system,annotator,criterion,value,other_system"


def table(*lines):
    header, *rows = csv.reader(io.StringIO("\n".join(lines)))
    return Rows("answers", header, rows)


def every_kind(database, name="study"):
    """`twin` writes what `a` does, so their pair is a tie and their pairs with `b` are one item."""

    def systems(of):
        return [system("a", of, ()), system("b", of, ()), system("twin", of, (), words="a")]

    make_study(database, 2, name, systems, rubric=EVERY_KIND)


def rows_of(database, table, study=1):
    with database.reading() as connection:
        return connection.execute(select(table).filter_by(study=study)).all()


def stored(database, study=1):
    """Each answer as id, system, criterion and value. A pair's names the winner and who led."""
    names = {row.number: row.name for row in rows_of(database, schema.systems, study)}
    ids = {row.number: row.id for row in rows_of(database, schema.statements, study)}
    outputs = {
        row.number: (ids[row.statement], names[row.system])
        for row in rows_of(database, schema.outputs, study)
    }
    answers = set()
    for row in answers_by_output(database, study):
        item, name = outputs[row.output]
        if row.other_output:
            other = outputs[row.other_output][1]
            first = {True: name, False: other, None: None}[row.shown_first]
            answers.add((item, f"{name}-{other}", [other, "tie", name][row.value], first))
        else:
            answers.add((item, name, row.criterion, row.text or row.value))
    return answers


def test_both_forms_of_a_table_give_the_same_answers(database):
    every_kind(database, "long")
    every_kind(database, "wide")
    long = ["000,b,ana,true,yes,", "000,b,ana,Clear,4.0,", "000,b,ana,Fix,None,"]
    long += ["000,b,ana,Better,a,a", "001,b,ana,Clear,NA,"]
    wide = ["id,System,annotator,Other system,TRUE,Clear,Fix,Better", "000,b,ana,a,1,4,None,second"]
    said = import_file(database, "long", table(LONG, *long))
    assert said == import_file(database, "wide", table(*wide, "001,b,ana,,,,,"))
    assert said == (
        "Added 4 answers, changed 0, and found 0 already there. Passed over 1 row with no value."
    )
    assert stored(database, 1) == stored(database, 2)
    assert stored(database) == {
        *(("000", "b", *answer) for answer in [("True", 1), ("Clear", 4), ("Fix", "None")]),
        ("000", "a-b", "a", None),
        ("000", "b-twin", "twin", None),
    }
    assert "found 4 already" in import_file(database, "long", table(*wide))
    assert overview(database, "wide").items_done == 2


def test_a_pair_keeps_its_winner_and_its_sides_whichever_way_it_is_written(sqlite):
    every_kind(sqlite)
    header = "id,system,other_system,annotator,Better,shown_first"
    rows = ["000,a,b,ana,b,a", "001,twin,b,ana,twin,b", "001,a,twin,ana,a,a"]
    assert "1 comparison of two outputs that" in import_file(sqlite, "study", table(header, *rows))
    assert stored(sqlite) == {
        *[("000", "a-b", "b", "a"), ("000", "b-twin", "b", "twin")],
        *[("001", "a-b", "a", "b"), ("001", "b-twin", "twin", "b")],
    }
    items = {row.number: row for row in rows_of(sqlite, schema.items)}
    winners = {
        {2: items[save.item].explanation, 0: items[save.item].other_explanation}[save.answers[0][2]]
        for save in rows_of(sqlite, schema.history)
    }
    assert winners == {"b 000", "a 001"}
    assert "found 1 already" in import_file(sqlite, "study", table(header, "000,b,a,ana,first,"))
    with pytest.raises(UserError, match="holds another answer"):
        import_file(sqlite, "study", table(header, "000,b,a,ana,tie,"))


def test_what_was_answered_on_the_form_comes_back_from_the_export(sqlite, tmp_path):
    every_kind(sqlite)
    every_kind(sqlite, "copy")
    Annotator(sqlite, "ana").finish(lambda item: "000" in item.explanation)
    (path,) = export_study(sqlite, "study", tmp_path, only=["judgments.csv"], private=True)
    assert "Added 0 answers, changed 0, and found 22" in import_file(sqlite, "study", path)
    import_file(sqlite, "copy", path)
    assert stored(sqlite, 2) == stored(sqlite, 1)
    assert Annotator(sqlite, "ana", "copy").item() is None


def test_an_item_is_done_without_its_optional_text_but_not_without_a_scale(sqlite):
    every_kind(sqlite)
    rows = table("id,system,annotator,True,Clear", "000,b,ana,1,5", "001,b,ana,1,")
    assert "has no column for 'Better', 'Fix'" in import_file(sqlite, "study", rows)
    assert overview(sqlite, "study").items_done == 1


def test_a_label_that_looks_like_a_blank_is_an_answer(sqlite):
    criterion = {"name": "Größe", "question": "?", "kind": "scale", "scale": ["None", "Some"]}
    make_study(sqlite, rubric=Rubric.from_data({"criterion": [criterion]}))
    rows = ["000,beta,ana,None", "001,beta,ana,some", "002,beta,ana,NA"]
    import_file(sqlite, "study", table("id,system,annotator,Größe", *rows))
    assert stored(sqlite) == {("000", "beta", "Größe", 0), ("001", "beta", "Größe", 1)}


def test_a_wide_row_can_hold_a_concept_s_answers_beside_the_explanation_s(sqlite):
    make_study(sqlite)
    header = "id,system,annotator,concept,Reasonable,Correct,Relevant,Dependent"
    rows = [f"000,alpha,ana,{concept},1,1,0,0" for concept in ("Ice", "river", "size")]
    assert "Added 10 answers" in import_file(sqlite, "study", table(header, *rows))
    with pytest.raises(UserError, match=r"row 1: .*'ice' can't be both Correct and Relevant"):
        import_file(sqlite, "study", table(header, "001,alpha,ana,ice,1,1,1,0"))


def test_a_frame_with_gaps_is_read_as_its_file_would_be(sqlite):
    every_kind(sqlite)
    frame = pd.DataFrame({"id": ["000", "001"], "Clear": [3, None], "True": [None, False]})
    frame = frame.assign(system="b", annotator="ana").set_index("id")
    import_file(sqlite, "study", Rows.of_frame("answers", frame))
    assert stored(sqlite) == {("000", "b", "Clear", 3), ("001", "b", "True", 0)}


def test_a_named_column_takes_the_place_of_the_file_s_own_of_that_name(sqlite):
    every_kind(sqlite)
    rows = table("id,Item,system,annotator,Q1", "001,000,b,ana,2")
    import_file(sqlite, "study", rows, columns=["id = item", "clear=Q1", ""])
    assert stored(sqlite) == {("000", "b", "Clear", 2)}


def test_a_mistake_is_named_and_nothing_is_stored(sqlite):
    every_kind(sqlite)
    wide = "id,system,annotator,Clear"
    for lines, columns, cause in [
        ([wide, "000,b,ana,1", "001,b,ana,0"], [], "row 2: under Clear, '0' is neither a whole"),
        ([wide, "000,b,ana,2.5"], [], "from 1 to 5"),
        ([LONG, "000,a,ana,Better,1,b"], [], "doesn't say which of 'a' and 'b' is better"),
        ([LONG, "000,b,ana,Better,A,twin"], [], "doesn't say which of 'b' and 'twin'"),
        ([f"{LONG},shown_first", "000,b,ana,Better,left,a,a"], [], "either 'b' or 'a', since"),
        ([f"{wide},seconds", '000,b,ana,1,"1,200"'], [], "could be 1200 or 1.200 seconds"),
        (
            [f"{wide},AssignmentStatus", "000,b,ana,1,Approved", *["001,b,bo,1,Rejected"] * 2],
            [],
            "row 2 and 1 more: .* Delete the 2 rows",
        ),
        ([LONG, "000,a,ana,Better,a,"], [], "Name the second under other_system"),
        ([LONG, "000,a,ana,Better,b,B"], [], "no system 'B'"),
        ([LONG, "000,a,ana,Clear,1,b"], [], "leave other_system empty"),
        ([LONG, "000,a,ana,Reasonable,1,"], [], "not one of 'True', 'Clear'"),
        ([LONG, "000,a,ana,Better,a,b", "000,b,ana,Better,b,a"], [], "contradicts answers, row 1"),
        (["id,system,annotator,Q1", "000,b,ana,1"], [], "or a column for one of"),
        (["id,system,worker,Clear", "000,b,ana,1"], [], "column OURS=THEIRS"),
        ([wide, "000,b,ana,1"], ["True=Q2"], "has no column 'Q2'"),
        ([wide, "000,b,ana,1"], ["Q1=Clear"], "reads no column 'Q1' here. Before the ="),
        ([wide, "000,b,ana,1"], ["True=Clear", "Fix=Clear"], "two meanings"),
        ([f"{wide},a,b", "000,b,ana,1,1,1"], ["True=a", "true=b"], "Two columns of"),
        ([wide, "000,b,ana,1"], ["True"], "OURS=THEIRS, such as"),
    ]:
        with pytest.raises(UserError, match=cause):
            import_file(sqlite, "study", table(*lines), columns=columns)
    assert stored(sqlite) == set()


def test_a_model_s_answers_take_no_person_s_place(sqlite, tmp_path):
    every_kind(sqlite)
    header = "id,system,other_system,annotator,True,Clear,Better,Fix"
    rows = table(header, "000,b,a,gpt,**Yes.**,As an AI I can't,b,Fine.", "001,b,a,gpt,no,2,a,")
    said = import_file(sqlite, "study", rows, model_rater=True)
    assert said.startswith("Added 6 model ratings, changed 0, and found 0 already there. Counted 1")
    items = {row.number: row for row in rows_of(sqlite, schema.items)}
    ratings = {
        (row.reply, row.value): items[row.item] for row in rows_of(sqlite, schema.model_ratings)
    }
    assert (
        ratings["As an AI I can't", None].explanation
        == ratings["**Yes.**", 1].explanation
        == "b 000"
    )
    for (reply, value), item in ratings.items():
        if item.kind == "pair":
            assert {2: item.explanation, 0: item.other_explanation}[value].startswith(reply)
    assert (stored(sqlite), annotator_names(sqlite, "study")) == (set(), [])
    assert overview(sqlite, "study").items_done == 0
    assert "found 6 already" in import_file(sqlite, "study", rows, model_rater=True)
    (path,) = export_study(sqlite, "study", tmp_path, only=["model_ratings.csv"])
    assert "changed 0, and found 6" in import_file(sqlite, "study", path, model_rater=True)
    with pytest.raises(UserError, match="'GPT' is a model in this study"):
        import_file(sqlite, "study", table(LONG, "000,b,GPT,True,1,"))
    with pytest.raises(UserError, match="'Hm' is not an answer to Clear, and no other value"):
        import_file(sqlite, "study", table(LONG, "000,b,other,Clear,Hm,"), model_rater=True)


@pytest.mark.parametrize(
    ("criterion", "reply", "value"),
    [
        ("Clear", "Score: 2", 2),
        ("Clear", "<think>Perhaps 1.</think>I would rate it 2. It is fine.", 2),
        ("True", "Yes, because it is a fact.", 1),
        ("True", "No, I cannot help with that.", None),
        ("Better", "Verdict: tie", 1),
    ],
)
def test_an_imported_reply_is_read_as_a_model_rater_s_own(sqlite, criterion, reply, value):
    every_kind(sqlite)
    other = "a" * (criterion == "Better")
    rows = table(LONG, f'000,b,gpt,{criterion},"{reply}",{other}', "001,b,gpt,True,1,")
    import_file(sqlite, "study", rows, model_rater=True)
    assert {row.reply: row.value for row in rows_of(sqlite, schema.model_ratings)}[reply] == value


def test_a_side_is_read_only_where_it_can_mean_one_system(sqlite):
    every_kind(sqlite)
    header = "id,system,other_system,annotator,Better,shown_first"
    with pytest.raises(UserError, match="Give the better system's name"):
        import_file(sqlite, "study", table(header, "000,a,b,gpt,**First.**,b"), model_rater=True)
    import_file(sqlite, "study", table(header, "000,a,b,ana,second,a", "001,a,b,ana,tie,b"))
    assert {("000", "a-b", "b", "a"), ("001", "a-b", "tie", "b")} < stored(sqlite)


def test_seconds_may_have_a_decimal_comma(sqlite):
    every_kind(sqlite)
    rows = ['000,b,ana,1,"1,2",Approved', '001,b,ana,1,"0,125",Submitted']
    import_file(sqlite, "study", table("id,system,annotator,Clear,seconds,Status", *rows))
    assert {row.seconds for row in rows_of(sqlite, schema.judgments)} == {1.2, 0.125}
