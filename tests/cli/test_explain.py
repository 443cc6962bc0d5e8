import json
import subprocess
import sys

import pytest

from tests.support import read_rows, write_rows
from tests.support.serving import ROOT
from tests.support.tiny import NONSENSE, SENSIBLE


def test_json_has_the_documented_shape(run, tiny_system):
    found = json.loads(run("explain", NONSENSE, "--system", tiny_system, "-k", 2, "--json"))
    keys = "statement nonsense_probability prompt concepts explanation candidates system"
    assert list(found) == keys.split()
    assert (found["statement"], found["system"]) == (NONSENSE, "tiny")
    assert 0.5 < found["nonsense_probability"] < 1
    assert found["prompt"].endswith("knowledge about <mask>.")
    assert [list(concept) for concept in found["concepts"]] == [["text", "probability"]] * 2
    assert list(found["candidates"][0]) == ["text", "score"]


def test_what_a_system_lacks_is_null_and_given_concepts_are_used(run):
    arguments = ["--system", "paper-bert", "--concepts", "hot, air,,hot", "--json"]
    found = json.loads(run("explain", NONSENSE, *arguments))
    assert found["nonsense_probability"] is found["candidates"] is None
    assert [concept["text"] for concept in found["concepts"]] == ["hot", "air"]
    assert found["explanation"]


def test_a_command_explains_even_what_makes_sense(run, tiny_system):
    printed = run("explain", SENSIBLE, "--system", tiny_system)
    assert "seems to make sense" in printed
    assert "Explanation:" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "empty"),
        (["?!"], "no words"),
        (["word " * 101], "limit is 500"),
        (["Fish fly.", "-k", "0"], "k must be"),
        (["Fish fly.", "--template", "5"], "no template 5"),
        (["Fish fly.", "--system", "nope"], "no system 'nope'"),
        (["Fish fly.", "--concepts", "x" * 51], "limit is 50"),
        ([], "Give either"),
    ],
)
def test_bad_input_gets_one_line(refused, arguments, cause):
    assert cause in refused("explain", *arguments)


def test_a_file_keeps_its_columns_and_a_bad_row_its_place(run, refused, tiny_system, tmp_path):
    rows = [["Statement", "note"], [NONSENSE, "=1+1"], ["???", "b"], [SENSIBLE, "NA"]]
    given, out = write_rows(tmp_path / "in.csv", rows), tmp_path / "out.csv"
    run("explain", "--input", given, "--output", out, "--system", tiny_system)
    first, bad, last = read_rows(out)
    assert (
        list(first) == "id Statement note nonsense_probability concepts explanation error".split()
    )
    assert (first["id"], first["note"], first["concepts"].count("|")) == ("1", "'=1+1", 2)
    assert ("no words" in bad["error"], bad["explanation"]) == (True, "")
    assert float(last["nonsense_probability"]) < 0.5
    assert "is the input" in refused("explain", "--input", given, "--output", given)
    assert "already has the column" in refused("explain", "--input", out, "--output", given)


def test_validate_writes_a_submission_that_scores(run, tiny_system, tiny_comve, tmp_path):
    dev, out = tiny_comve / "ALL data/Dev Data", tmp_path / "a.csv"
    files = ["--input", dev / "subtaskA_dev_data.csv", "--output", out]
    run("validate", *files, "--system", tiny_system, "--format", "comve")
    assert out.read_text() == (dev / "subtaskA_gold_answers.csv").read_text()


def test_commands_without_a_model_do_not_import_torch():
    modules = "cli, commonwhy.study.exchange, commonwhy.study.creating, commonwhy.batch"
    code = f"import sys, commonwhy.{modules}; print({{'torch', 'gradio'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
