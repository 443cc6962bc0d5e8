import json
import tracemalloc

import pytest

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store.records import Design, Output, SystemOutputs
from commonwhy.annotation.studies.creation import create_study
from commonwhy.core.statements import Statement
from commonwhy.core.warnings import collecting_warnings
from commonwhy.files.study.judgments import ImportTarget, JudgmentRows
from commonwhy.files.study.outputs import read_outputs
from commonwhy.workflows.study.cleaning import fit_outputs
from commonwhy.workflows.study.importing import import_file
from tests.support import read_rows, write_rows

HEADER = "id,system,annotator,criterion,concept,value,seconds,comment,hints\n"
RECORD = {"id": 11, "system": "ours", "annotator": "A", "criterion": "Reasonable", "value": True}
ONE_ANSWER = {
    "r.csv": HEADER + "11,ours,A,Reasonable,NA,1,NA,NA,NA\n12,ours,A,Reasonable,NA,NA,NA,NA,NA\n",
    "pandas.csv": HEADER + "11.0,ours,A,Reasonable,,1.0,,,\n,,,,,,,,\n",
    "pandas.jsonl": json.dumps({**RECORD, "concept": float("nan")}),
    "lines.json": json.dumps(RECORD) + "\n" + json.dumps({**RECORD, "value": None}),
    "array.json": json.dumps([RECORD], indent=2),
}


def read_judgments(path):
    return JudgmentRows(path, ImportTarget(Rubric.named("paper")))


def study_of(database, item):
    outputs = SystemOutputs("ours", "", {item: Output("Fish swim.")})
    create_study(database, Design("s", "", [Statement(item, "Fish fly.")], [outputs]))


@pytest.mark.parametrize("name", ONE_ANSWER)
def test_judgments_as_other_programs_save_them_are_imported(sqlite, saved, name):
    study_of(sqlite, "11")
    path = saved(name, ONE_ANSWER[name])
    (judgment,) = read_judgments(path)
    assert (judgment.id, judgment.value, judgment.comment, judgment.hints) == ("11", True, "", None)
    assert import_file(sqlite, "s", path).startswith("Added 1 answer,")


def test_a_study_that_was_stored_with_the_id_11_0_still_takes_it(sqlite, saved):
    study_of(sqlite, "11.0")
    assert "Added 1 answer," in import_file(sqlite, "s", saved("a.csv", ONE_ANSWER["pandas.csv"]))


def test_an_import_names_an_encoding_that_is_not_unicode(sqlite, saved):
    study_of(sqlite, "11")
    path = saved("a.csv", (HEADER + "11,ours,홍길동,Reasonable,,1\n").encode("cp949"))
    assert "read as windows-1252" in import_file(sqlite, "s", path)


def test_judgments_are_not_all_held_at_once(saved):
    path = saved("a.csv", HEADER + "11,ours,A,Reasonable,,1,,,\n" * 5000)
    tracemalloc.start()
    count = sum(1 for _ in read_judgments(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 5000
    assert peak < 4 * path.stat().st_size


def test_an_empty_or_overlong_output_is_named_and_judged(run, sqlite, tmp_path):
    rows = [["id", "statement"], *([item, "Fish fly."] for item in (11, 12, 13))]
    outputs = [["id", "explanation"], [11, ""], [12, "no " * 700], [13, "nan"]]
    files = ["--statements", write_rows(tmp_path / "s.csv", rows)]
    files += ["--outputs", f"ours={write_rows(tmp_path / 'o.csv', outputs)}"]
    run("study", "create", "s", *files)
    run("study", "export", "s", "--private", "--output", tmp_path / "x")
    empty, cut, missing = (row["explanation"] for row in read_rows(tmp_path / "x/outputs.csv"))
    assert (empty, missing, len(cut), cut[-3:]) == ("", "", 2000, "[…]")
    assert "with 1 explanation cut to 2,000" in (tmp_path / "x/study.json").read_text("utf-8")
    assert "Imported" in run("study", "import", "copy", tmp_path / "x/study.json")


def test_concepts_that_are_too_many_or_too_long_are_named_and_cut(saved):
    many, long = [f"c{number}" for number in range(21)], "x" * 50
    rows = f"1,No.,{'|'.join(many)}\n2,No.,{long}a|{long}b|ice\n3,No.,{long}\n"
    path, warnings = saved("a.csv", "id,explanation,concepts\n" + rows), []
    statements = [Statement(item, "Fish fly.") for item in "123"]
    with collecting_warnings(warnings):
        system = fit_outputs(read_outputs(path, "ours", statements, statements), False)
    concepts = [output.concepts for output in system.outputs.values()]
    assert concepts == [tuple(many[:20]), ("x" * 46 + " […]", "ice"), (long,)]
    assert "with the concepts of 2 outputs cut" in system.version
    (warning,) = warnings
    assert [repr(item) in warning for item in "123"] == [True, True, False]
