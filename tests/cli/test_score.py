import json

import pytest

from commonwhy.core.statements import Statement
from commonwhy.training.metrics.bleu import official_bleu
from commonwhy.training.metrics.concepts import concept_precision
from tests.support import write_rows


@pytest.mark.parametrize(
    ("predictions", "bleu", "repeats"),
    [
        ("peers/justers.csv", 16.12, False),
        ("peers/butfit_gpt2.csv", 16.04, False),
        ("peers/butfit_bart.csv", 22.07, False),
        (None, 17.23, True),
    ],
)
def test_the_official_bleu_figures(run, shared, tmp_path, predictions, bleu, repeats):
    test = shared / "comve/ALL data/Test Data"
    statements = test / "subtaskC_test_data.csv"
    copied = tmp_path / "copied.csv"
    copied.write_bytes(statements.read_bytes().partition(b"\n")[2])
    files = ["--predictions", shared / predictions if predictions else copied]
    files += ["--gold", test / "subtaskC_gold_answers.csv", "--statements", statements]
    scores = json.loads(run("score", "c", *files, "--json"))
    assert (round(scores["bleu"], 2), round(scores["copy_bleu"], 2)) == (bleu, 17.23)
    assert scores["bleu_interval"][0] < bleu < scores["bleu_interval"][1]
    assert (scores["repeats"] == 100) == repeats


def test_bleu_takes_the_shortest_reference_and_minds_case():
    assert official_bleu(["a b c d e"], [["a b c d e f", "z"]]) == pytest.approx(100)
    assert official_bleu(["a b c d"], [["a b c d e f"]]) == pytest.approx(60.653, abs=1e-3)
    assert official_bleu(["A b c d"], [["a b c d"]]) == 0
    assert official_bleu([""], [["a b c d"]]) == 0


def test_concept_precision_averages_over_references():
    statement = Statement("1", "Fish fly.", ("Fish swim in water.", "Fish have no wings."))
    assert concept_precision([["water", "wing", "swim", "fish"]], [statement]) == 37.5


@pytest.mark.parametrize(
    ("subtask", "gold", "given"), [("a", "0110", "0111"), ("b", "ABCA", "abcc")]
)
def test_accuracy_goes_by_id(run, tmp_path, subtask, gold, given):
    answers = write_rows(tmp_path / "gold.csv", enumerate(gold))
    predictions = write_rows(tmp_path / "mine.csv", list(enumerate(given))[::-1])
    scores = run("score", subtask, "--predictions", predictions, "--gold", answers, "--json")
    assert json.loads(scores)["accuracy"] == 75


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 0]], "no row for id '2'"),
        ([[1, 0], [2, 1], [3, 1]], "lacks: '3'"),
        ([[1, 0], [2, 1], [2, 0]], "line 3: repeated id '2'"),
        ([[1, 0], [2, 7]], "line 2: '7' is not one of"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(refused, tmp_path, rows, cause):
    gold = write_rows(tmp_path / "gold.csv", [[1, 0], [2, 1]])
    mine = write_rows(tmp_path / "mine.csv", rows)
    assert cause in refused("score", "a", "--predictions", mine, "--gold", gold)
