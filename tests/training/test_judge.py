import shutil

import pytest
import torch

import commonwhy
from commonwhy.pipeline.cards import read_card
from commonwhy.training.tasks import judge
from tests.support import write_rows
from tests.support.tiny import NONSENSE, SENSIBLE, STATEMENTS, WRONG_REASONS, training_arguments


def test_a_judge_learns_its_labels_and_keeps_its_numbers_in_its_card(
    run, refused, tiny_system, tiny_bases, tiny_comve, tmp_path, monkeypatch
):
    # The opposite of what the scorer knows, so that only the judge's own training can get it right.
    rows = [
        row
        for split in ("train", "dev")
        for one in STATEMENTS
        for row in (
            [split, one.id, "reference1", "", 0],
            [split, one.id, "mine", WRONG_REASONS[0], 3],
        )
    ]
    header = ["split", "id", "source", "explanation", "grade"]
    monkeypatch.setattr(judge, "LABELS", write_rows(tmp_path / "labels.csv", [header, *rows]))
    folder = tmp_path / "mine"
    command = ["train", "judge", *training_arguments("scorer", tiny_bases, tiny_comve, folder)[2:]]
    assert "Put both in" in refused(*command)
    for stage in ("validator", "scorer"):
        shutil.copytree(tiny_system / stage, folder / stage)
    # At the tiny scorer's own rate, unlearning can end in one score for every explanation.
    run(*command, "--learning-rate", "0.005")
    settings = read_card(folder / "judge").settings
    assert settings.weights["own_model"] > 0
    bad, good = commonwhy.load(folder).rate([NONSENSE] * 2, [SENSIBLE, WRONG_REASONS[0]])
    assert bad < 0.2 < 0.8 < good
    assert bad < settings.threshold


def test_the_validator_that_a_judge_asks_in_training_ignores_autocast(tiny_system):
    system = commonwhy.load(tiny_system)
    served = system.validate([NONSENSE, SENSIBLE])
    with torch.autocast("cpu", torch.bfloat16):
        assert system.validate([NONSENSE, SENSIBLE]) == served


def test_rate_needs_a_judge_and_an_explanation(tiny_system):
    with pytest.raises(commonwhy.UserError, match="paper-bert has no judge"):
        commonwhy.load("paper-bert").rate(NONSENSE, SENSIBLE)
    with pytest.raises(commonwhy.UserError, match="explanation is empty"):
        commonwhy.load(tiny_system).rate(NONSENSE, " ")
