import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.harness.server import ROOT
from tests.support.tiny import NONSENSE, RUSSIAN, SENSIBLE


def test_json_has_the_documented_shape(run, tiny_system):
    found = json.loads(run("explain", NONSENSE, "--system", tiny_system, "-k", 2, "--json"))
    keys = "statement nonsense_probability prompt concepts explanation candidates system"
    keys += " nonsense_verdict convincing written_from"
    assert list(found) == keys.split()
    assert (found["statement"], found["system"]) == (NONSENSE, "tiny")
    assert 0.5 < found["nonsense_probability"] < 1
    assert found["prompt"].endswith("knowledge about <mask>.")
    assert [list(concept) for concept in found["concepts"]] == [["text", "probability"]] * 2
    assert list(found["candidates"][0]) == ["text", "score", "concepts"]
    assert found["written_from"] == [concept["text"] for concept in found["concepts"]]


def test_what_a_system_lacks_is_null_and_given_concepts_are_used(run, paper_bert):
    arguments = ["--system", paper_bert, "--concepts", "hot, air,,hot", "--json"]
    found = json.loads(run("explain", NONSENSE, *arguments))
    assert found["nonsense_probability"] is found["candidates"] is None
    assert [concept["text"] for concept in found["concepts"]] == ["hot", "air"]
    assert found["explanation"]


def test_a_system_without_verdicts_still_names_another_language(run, paper_bert):
    assert "doesn't look like English" in run("explain", RUSSIAN, "--system", paper_bert)
    assert "English" not in run("explain", NONSENSE, "--system", paper_bert)


def test_a_command_explains_even_what_makes_sense(run, tiny_system):
    printed = run("explain", SENSIBLE, "--system", tiny_system)
    assert "seems to make sense" in printed
    assert all(line in printed for line in ("Explanation:", "Written:     from", "Convincing:"))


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


def test_select_first_skips_the_picking(run, tiny_system, tmp_path):
    folder = shutil.copytree(tiny_system, tmp_path / "mine")
    picked = json.loads(run("explain", NONSENSE, "--system", folder, "--json"))
    (folder / "scorer/adapter_model.safetensors").write_text("never read")
    first = json.loads(run("explain", NONSENSE, "--system", folder, "--select", "first", "--json"))
    for found in (picked, first):
        assert found["explanation"] == max(found["candidates"], key=lambda c: c["score"])["text"]
    assert picked["candidates"] != first["candidates"]
    assert {c["text"] for c in picked["candidates"]} == {c["text"] for c in first["candidates"]}


def test_bench_times_the_stages_beside_both_peers(run, tiny_system):
    found = json.loads(
        run(
            "bench",
            "--system",
            tiny_system,
            "--singles",
            2,
            "--batches",
            1,
            "--device",
            "cpu",
            "--json",
        )
    )
    assert next(iter(found)) == "speedup"
    ours, bare, plain = found["seconds"].values()
    assert list(ours["single"]) == ["validator", "conceptor", "generator", "picking", "whole"]
    assert list(bare["batch"]) == ["generator"]
    ratio = plain["single"]["whole"]["median"] / ours["single"]["whole"]["median"]
    assert found["speedup"]["single"] == pytest.approx(ratio, abs=0.03)
    assert min(found["peak_memory_gb"].values()) > 0.1


def test_commands_without_a_model_do_not_import_torch():
    workflows = ("study.exporting", "study.importing", "study.creating", "batch.running")
    modules = ", commonwhy.workflows.".join(("cli", *workflows))
    code = f"import sys, commonwhy.{modules}; print({{'torch', 'gradio'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
