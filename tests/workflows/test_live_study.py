"""What can be done with the study that "Judge this" fills."""

import re
import shlex
from types import SimpleNamespace

import commonwhy
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store.studies import get_study, overview
from commonwhy.annotation.studies.live import keep_shown
from commonwhy.pipeline.cards import read_card, weights_hash
from commonwhy.pipeline.catalog import BUNDLED
from commonwhy.web.pages.evaluate import _offer_studies
from docs.refresh import DOCS
from tests.support import read_rows, write_rows
from tests.support.live import judge, live_study, shown


def documented(start):
    guide = (DOCS / "guides/explaining.md").read_text(encoding="utf-8")
    return shlex.split(re.search(f"^commonwhy ({start}.*)", guide, re.MULTILINE)[1])


def test_it_is_marked_as_not_blind_wherever_its_figures_go(sqlite, run, tmp_path):
    live_study(sqlite)
    run("study", "export", "live", "--output", tmp_path)
    texts = [run("study", "list"), run("study", "report", "live")]
    for name in ("methods.txt", "methods.tex", "table.tex", "scores.tex", "datasheet.md"):
        texts.append((tmp_path / name).read_text(encoding="utf-8"))
    for text in texts:
        assert "not blind" in text.lower()
        assert not re.search("saw no system|before seeing|has one output for each", text)
    marks = {
        path.stem: {row.get("blind") for row in rows}
        for path in tmp_path.glob("*.csv")
        if (rows := read_rows(path))
    }
    assert marks.pop("outputs") == marks.pop("statements") == {None}
    assert {"summary", "scores", "score_differences", "agreement", "texts", "history"} < set(marks)
    assert marks == {name: {"0"} for name in marks}
    picker, _ = _offer_studies(SimpleNamespace(database=sqlite), None)
    assert (picker["value"], picker["info"]) == ("live", "Not blind: live.")
    assert "Automatic scores of up to 2 statements." in texts[5]
    reasonable = {row["Model"]: row["Reasonable"] for row in read_rows(tmp_path / "summary.csv")}
    assert list(map(float, reasonable.values())) == [0.5, 1, 0]


def test_an_imported_answer_needs_an_output_that_was_shown(sqlite, refused, tmp_path):
    live_study(sqlite)
    rows = [["id", "system", "annotator", "Reasonable"], [3, "alpha", "ana", 1]]
    said = refused("study", "import", "live", write_rows(tmp_path / "judged.csv", rows))
    assert "no output of alpha for the id '3'" in said


def test_its_statements_alone_start_a_blind_study(sqlite, run, refused, tmp_path):
    live_study(sqlite)
    rows = [["id", "explanation"], *([item, "It can't be."] for item in "123")]
    ours = write_rows(tmp_path / "ours.csv", rows)
    create = ["study", "create", "blind", "--like", "live", "--outputs", f"alpha={ours}"]
    assert "afresh" in refused(*create, "--afresh")
    run(*create)
    study, found = get_study(sqlite, "blind"), overview(sqlite, "blind")
    assert (study.is_blind, study.round, study.rubric) == (True, 1, Rubric.named("paper"))
    assert (found.statements, found.systems, found.items_done) == (3, ("alpha",), 0)
    assert "chosen on the Explain page" in commonwhy.read_report("blind").methods


def test_the_documented_commands_train_on_its_corrections(sqlite, run, tmp_path, monkeypatch):
    for statement in ("Snow burns.", "Fire freezes.", "Water is dry."):
        judge(sqlite, shown(statement, "That is rare."), yes=False)
    keep_shown(sqlite, shown("Cats bark.", "Cats are small."))
    monkeypatch.chdir(tmp_path)
    run(*documented("study export live"))
    run(*documented("train generator"), "--device", "cpu")
    trained, start = tmp_path / "corrected/generator", BUNDLED / "paper-t5/generator"
    assert weights_hash(trained) != weights_hash(start)
    assert re.search(r"texts\.csv.*\b2 ", read_card(trained).data)
