"""The tutorial's experiment, with its own files and commands."""

import json
import re
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

TUTORIAL = Path(__file__).parents[1] / "docs/tutorial.md"


def test_the_experiment_gives_a_table_with_the_scores_of_score(
    run, sqlite, comve, tmp_path, monkeypatch
):
    section = TUTORIAL.read_text(encoding="utf-8").partition("## Ask whether concepts help")[2]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("COMMONWHY_DATA", str(comve))
    Path("mine.py").write_text(blocks["python"])
    Path("mine.toml").write_text(blocks["toml"])
    download, *commands = blocks["sh"].splitlines()
    assert download == "commonwhy data comve"  # The fixture has done that.
    _, report, _ = (run(*shlex.split(line)[1:]) for line in commands)

    sources = ("none", "random", "predicted", "gold")
    names = [f"{system}+{source}" for system in ("paper-bert", "mine") for source in sources]
    table = report.partition("Automatic scores")[2]
    assert [name for name in names if name not in table] == []
    assert len(pd.read_csv("concepts/cases.csv")) == 8 * 200

    outputs, gold = "concepts/outputs.csv", "concepts/statements.csv"
    files = ["--predictions", outputs, "--gold", gold, "--statements", gold]
    scored = json.loads(run("score", "c", *files, "--json"))
    scores = pd.read_csv("concepts/scores.csv")
    assert list(scores["system"].unique()) == names
    for row in scores.itertuples():
        theirs = scored[f"{outputs}:{row.system}"]
        expected = [theirs[row.measure], *theirs[f"{row.measure}_interval"]]
        assert [row.value, row.low, row.high] == pytest.approx(expected, abs=1e-6)

    value = scores.set_index(["measure", "system"])["value"]
    precision = value["concept_precision"]
    assert precision["mine+random"] < precision["mine+predicted"] < precision["mine+gold"]
    assert precision["mine+predicted"] == precision["paper-bert+predicted"]
    assert value["rouge_l", "mine+gold"] > value["rouge_l", "mine+random"]
