import json

import pytest

from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.files.column_names import ColumnNames, renamed
from commonwhy.files.statements import read_explanations, read_statements
from commonwhy.files.training_examples import read_training_statements

TEXTS = """id,system,statement,explanation,annotator,criterion,text,excluded
1,a,Fish fly.,Fish are blue.,ana,Fix,Fish have no wings.,0
1,a,Fish fly.,Fish are blue.,bo,Fix,Fish swim.,0
1,a,Fish fly.,Fish are blue.,spam,Fix,asdf,1
"""


def test_each_name_holds_for_the_files_that_have_it(saved):
    sample = {"id": "x", "doc_id": 7, "input": "Fish fly.", "output": {"texts": ["No.", "Hm."]}}
    log = saved("log.json", json.dumps({"samples": [sample]}, indent=2))
    table = saved("b.csv", "id,Answer Text\n7,Never.\n")
    given = ["id=doc_id", "statement=input", "explanation=output.texts.0", "explanation=answertext"]
    names = ColumnNames(given, log, table, None)
    (statement,) = read_statements(names.on(log))
    assert (statement.id, statement.text, statement.extra["their id"]) == ("7", "Fish fly.", "x")
    assert read_explanations(names.on(log)) == {"7": ("No.", ())}
    assert read_explanations(names.on(table)) == {"7": ("Never.", ())}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["id=doc_idd"], "no column 'doc_idd' in 'a.csv'"),
        (["idd=doc_id"], "reads no column 'idd'"),
        (["id=doc_id", "id=text"], "Two columns of a.csv are named as 'id'"),
        (["id=text", "statement=text"], "two meanings"),
        (["text"], "OURS=THEIRS, such as"),
    ],
)
def test_a_slip_in_a_name_is_never_passed_over(saved, given, cause):
    path = saved("a.csv", "id,doc_id,text,statement\n1,7,Hello.,Fish fly.\n")
    with pytest.raises(UserError, match=cause):
        read_statements(renamed(path, given))


def test_training_never_takes_a_study_s_judged_explanations_for_good_ones(saved):
    path = saved("texts.csv", TEXTS)
    with pytest.raises(UserError, match="--column reference1=text"):
        read_training_statements(path, None)
    for name in ("reference1", "explanation"):
        rows = read_training_statements(renamed(path, [f"{name}=text"]), None)
        assert [row.references for row in rows] == [("Fish have no wings.",), ("Fish swim.",)]
    two = saved("two.csv", TEXTS.replace("bo,Fix", "bo,Why"))
    with pytest.raises(UserError, match="answers to 'Fix', 'Why'"):
        read_training_statements(renamed(two, ["reference1=text"]), None)


def test_training_takes_explanations_that_people_wrote(saved):
    path = saved("a.csv", "statement,explanation,annotator\nFish fly.,Fish swim.,ana\n")
    expected = Statement("1", "Fish fly.", ("Fish swim.",), {"annotator": "ana"})
    assert read_training_statements(path, None) == [expected]
