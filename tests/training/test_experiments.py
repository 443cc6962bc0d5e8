import json
import re
import shutil
from dataclasses import replace

import pytest

from commonwhy.core.errors import DownloadError
from commonwhy.pipeline.runtime import hub
from commonwhy.training import recipes
from commonwhy.training.experiments import fang_zhang
from commonwhy.training.experiments.catalog import find_tables, steps_of
from commonwhy.training.experiments.fang_steps import Lm
from commonwhy.training.experiments.records import Results
from commonwhy.training.experiments.tables import fill
from commonwhy.training.sources import AllButOne, Case, Noisy, Predicted, Sweep, UpperBound
from tests.support import read_rows, tiny

CASE = Case("Fish fly.", "Fish swim in deep water.")


@pytest.fixture
def tiny_hub(tiny_bases, tmp_path, monkeypatch):
    """The papers' models are tiny ones here, and of the sentence encoders only one can be had."""
    models = {
        "sentence-transformers/bert-base-nli-mean-tokens": "encoder",
        "dslim/bert-base-NER": "names",
        "google-t5/t5-small": "generator",
        fang_zhang.BERT: "conceptor",
    }

    def fetch(name, revision=None, notify=None, check=None):
        if name not in models:
            raise DownloadError(f"Could not get the model {name}.", name)
        return tiny_bases / models[name]

    monkeypatch.setattr(hub, "fetch", fetch)
    monkeypatch.chdir(tmp_path)


def cells(printed, label):
    (line,) = (
        line for line in printed.splitlines() if re.match(rf"\| {re.escape(label)} +\|", line)
    )
    return [cell.strip() for cell in line.split("|")[2:-1]]


def test_markchom_s_tables_run_resume_and_own_up_to_what_could_not_run(
    run, tiny_hub, tiny_comve, tmp_path
):
    data = shutil.copytree(tiny_comve, tmp_path / "comve")
    command = ["reproduce", "markchom-1", "markchom-4", "--data", data]
    assert "24 steps" in run(*command, "--plan")
    first, last = run(*command).split("**Markchom et al., Table 4")
    assert "Trial" not in first
    for table in (first, last):
        assert re.fullmatch(r"[\d.]+ \([\d.]+–[\d.]+\)", cells(table, "BERT-base, mean, NLI")[1])
        assert cells(table, "No embeddings")[1]
        assert cells(table, "Majority vote")[1]
    (members,) = re.findall("Majority vote: .*", first + last)
    assert members.count(";") == 2
    cause = "sentence-transformers/bert-base-nli-max-tokens could not be downloaded"
    assert (first + last).count(f"BERT-base, max, NLI ({cause})") == 1
    assert "| BERT-base, max, NLI" not in first + last
    assert read_rows(tmp_path / "results/tables/markchom-1.csv")[2] == {
        "Model": "BERT-base, max, NLI",
        "Test, paper": "80.7",
        **dict.fromkeys(["Test, ours", "Test, low", "Test, high"], ""),
        "Note": f"Not run: {cause}.",
    }
    record = json.loads((tmp_path / "results/markchom/a-mlp-words.json").read_text())
    assert (record["settings"]["recipe"], record["settings"]["seed"]) == ("paper", 0)
    assert record["hardware"]
    assert record["versions"]["torch"]
    assert "a-mlp-words" not in run(*command, "--plan")

    (data / "ALL data/Trial Data").mkdir()
    for ours, theirs in (("dev_data", "trial_data"), ("gold_answers", "trial_answer")):
        shutil.copy(
            data / f"ALL data/Dev Data/subtaskA_{ours}.csv",
            data / f"ALL data/Trial Data/taskA_{theirs}.csv",
        )
    with_trial = run("reproduce", "markchom-1", "--data", data)
    assert "also in train" in with_trial
    assert cells(with_trial, "No embeddings")[2] == "50.4"


@pytest.mark.parametrize("recipe", ["cpu", "paper"])
def test_fang_and_zhang_s_steps_run_end_to_end(
    run, tiny_hub, tiny_comve, tmp_path, monkeypatch, recipe
):
    """Few rows of each kind: the rest differ only in their settings."""
    short = [replace(one, dev_size=2, evaluations=1) for one in recipes.RECIPES]
    monkeypatch.setattr(recipes, "RECIPES", short)
    wanted = {"BERT-base", "BERT-large", "The statement, copied", "BERT-base, 20%"}
    if recipe == "cpu":
        wanted |= {"Knowledge graph", "k = 2", "BERT-base, 0%, unfiltered"}
    names = ["fang-2", "fang-figure-2", "fang-6"]
    graph = tiny.write_graph(tmp_path / "graph.tsv")
    command = ["reproduce", *names, "--recipe", recipe, "--data", tiny_comve, "--graph", graph]
    command += [f"--row={label}" for label in wanted]
    printed = run(*command)
    assert cells(printed, "BERT-base")[0] == "19.67"
    assert f"BERT-large ({fang_zhang.BERT_LARGE} could not be downloaded)" in printed
    for table in find_tables(names, recipe):
        for found in fill(table, Results(tmp_path / "results")).rows:
            if found.row.label in wanted - {"BERT-large"}:
                assert found.ours[table.columns[0].figure].interval
    assert re.search("no result yet: .*Upper bound", printed)
    assert "1 step to run" in run(*command, "--plan")


def test_the_main_rows_are_compared_in_pairs(run, tiny_hub, tiny_comve, tmp_path, monkeypatch):
    short = [replace(one, dev_size=2, max_steps=2) for one in recipes.RECIPES]
    monkeypatch.setattr(recipes, "RECIPES", short)
    wanted = ["Random concepts vs No concepts", "RoBERTa-large vs No concepts"]
    command = ["reproduce", "fang-main", "fang-differences", "--data", tiny_comve]
    printed = run(*command, *(f"--row={label}" for label in wanted))
    assert cells(printed, wanted[0])[0] == "-2.14"
    assert f"{wanted[1]} (one of its two rows has no result)" in printed
    main, leads = (
        {found.row.label: found.ours for found in fill(table, Results(tmp_path / "results")).rows}
        for table in find_tables(["fang-main", "fang-differences"])
    )
    gap = main["Random concepts"]["rouge_1"].value - main["No concepts"]["rouge_1"].value
    assert leads[wanted[0]]["rouge_1"].value == pytest.approx(gap, abs=0.011)


def test_a_sweep_shares_a_generator_only_on_the_cpu_recipe():
    assert len(set(steps_of(find_tables(["fang-figure-3"], "cpu")))) == 1
    assert len(set(steps_of(find_tables(["fang-figure-3"], "paper")))) == 1 + 3 + 5 + 8


@pytest.mark.parametrize(
    ("model", "recipe", "rate"),
    [
        ("FacebookAI/roberta-base", "cpu", 1e-3),
        ("FacebookAI/roberta-large", "cpu", 3e-4),
        ("google-bert/bert-large-uncased", "cpu", 3e-4),
        ("FacebookAI/roberta-large", "paper", 2e-5),
    ],
)
def test_only_a_large_conceptor_s_adapters_learn_more_slowly(model, recipe, rate):
    assert Lm(model).recipe(recipe).learning_rate == rate


def test_the_upper_bound_is_all_that_the_reference_adds():
    assert sorted(UpperBound(0).concepts([CASE])[0]) == ["deep", "in", "swim", "water"]


@pytest.mark.parametrize(("correct", "k", "hits"), [(0, 3, 0), (2, 5, 2), (8, 8, 4)])
def test_m_correct_words_among_k(correct, k, hits):
    noise = Noisy(["swim", *(f"word{n}" for n in range(12))], k, correct, 0)
    for concepts in noise.concepts([CASE] * 20):
        assert len(set(concepts)) == k
        assert sum(not word.startswith("word") for word in concepts) == hits


def test_all_but_one_drops_any_concept_and_keeps_the_order():
    source = AllButOne(Predicted(lambda texts: [["a", "b", "c"]] * len(texts), 3), seed=0)
    assert set(source.concepts([CASE] * 50)) == {("a", "b"), ("a", "c"), ("b", "c")}


def test_a_sweep_takes_its_sources_in_turn():
    sources = [Predicted(lambda texts: [["a", "b"]] * len(texts), k) for k in (1, 2)]
    assert Sweep(sources).concepts([CASE] * 3) == [("a",), ("a", "b"), ("a",)]


def test_an_unknown_table_is_named(refused):
    assert "fang-figure-2" in refused("reproduce", "table-9")
    assert "'Upper bound'" in refused("reproduce", "fang-2", "--row", "upper")
