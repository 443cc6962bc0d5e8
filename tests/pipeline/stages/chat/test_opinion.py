"""The generator's second opinion on the verdicts that the validator doubts."""

import shutil

import pytest
import torch
import transformers
from scipy.special import expit

from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.steps import Options
from tests.support.tiny import (
    NONSENSE,
    RUSSIAN,
    SENSIBLE,
    WRONG_REASONS,
    with_card,
    write_doubting_system,
)

WEIGHTS = {"validator_weight": 0.5, "own_weight": 2, "bias": -1}
PROMPT = {"instruction": "Judge.", "examples": [["fish fly", False], ["Fish swim.", True]]}


@pytest.fixture(scope="module")
def folder(tiny_system, tmp_path_factory):
    return write_doubting_system(tmp_path_factory.mktemp("asks"), tiny_system, **WEIGHTS, **PROMPT)


def no_less_yes(folder, statement):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "chat")
    model = transformers.AutoModelForCausalLM.from_pretrained(folder / "chat")
    prompt = (
        "Judge.\nStatement: Fish fly.\nMakes sense: No\n\n"
        f"Statement: Fish swim.\nMakes sense: Yes\n\nStatement: {statement}\nMakes sense:"
    )
    with torch.no_grad():
        logits = model(**tokenizer(prompt, add_special_tokens=False, return_tensors="pt")).logits
    no, yes = logits[0, -1, tokenizer.encode(" No Yes", add_special_tokens=False)]
    return float(no - yes)


@pytest.mark.parametrize(("plain", "within"), [(True, 0.1), (False, 0.25)])
def test_a_doubted_verdict_weighs_in_the_answer_of_the_generator(folder, plain, within):
    system, texts = open_system(str(folder), Runtime("cpu", plain=plain)), [NONSENSE, SENSIBLE]
    expected = [0.5 + 2 * no_less_yes(folder, text) - 1 for text in texts]
    traces = system.verdicts(texts)
    assert [one.nonsense_logit for one in traces] == pytest.approx(expected, abs=within)
    assert [one.second_opinion for one in traces] == ["given", "given"]


def test_every_way_of_asking_gives_one_verdict(folder):
    system = open_system(str(folder), Runtime("cpu", plain=True))
    first, second, shouted = system.validate([NONSENSE, SENSIBLE, NONSENSE.upper().rstrip(".")])
    assert first != pytest.approx(second)
    assert shouted == pytest.approx(first, abs=0.005)
    assert system.compare([(NONSENSE, SENSIBLE)])[0].index == int(second > first)
    (trace,), options = system.start([NONSENSE], Options()), Options()
    steps = system.steps([trace], options)
    names = [next(steps).stage for _ in range(4)]
    assert names == ["validator", "validator", "second opinion", "second opinion"]
    assert trace.nonsense_probability == pytest.approx(first, abs=0.005)


@pytest.mark.parametrize(("text", "logit"), [(NONSENSE, 2.3), (NONSENSE, -2.3), (RUSSIAN, 0)])
def test_a_sure_or_foreign_verdict_loads_no_generator(folder, text, logit, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "sure")
    with_card(copy / "validator", settings={"stage": "validator", "scale": 0, "shift": logit})
    system = open_system(str(copy), Runtime("cpu"))
    assert system.validate([text]) == pytest.approx([expit(logit)])
    assert not system.stages.is_ready("generator")


def test_a_doubted_choice_follows_the_generator_in_any_order(folder):
    system, reasons = open_system(str(folder), Runtime("cpu")), [SENSIBLE, *WRONG_REASONS]
    (alone,) = system.rankings([(NONSENSE, reasons)], second_opinion=False)
    assert (alone.logits, alone.second_opinion) == ([0, 0, 0], "due")
    assert not system.stages.is_ready("generator")
    found, turned = system.rankings([(NONSENSE, reasons), (NONSENSE, reasons[::-1])])
    own = system.stages.load("generator").reason_opinion.own_logits(found.reasons)
    assert len(set(own)) == 3
    assert found.logits == pytest.approx([system.spec.reason_opinion.own_weight * x for x in own])
    assert turned.logits[::-1] == pytest.approx(found.logits, abs=0.01)
    assert system.choose([(NONSENSE, reasons)])[0].index == own.index(max(own))


def test_a_doubted_choice_in_another_language_loads_no_generator(folder):
    system = open_system(str(folder), Runtime("cpu"))
    (found,) = system.rankings([(RUSSIAN, [SENSIBLE, *WRONG_REASONS])])
    assert found.second_opinion is None
    assert not system.stages.is_ready("generator")


def test_the_weights_of_best_are_not_used_for_another_generator(tmp_path):
    (tmp_path / "other.toml").write_text('like = "best"\ngenerator = "hf:someone/model"')
    assert find_system("best").opinion
    assert find_system(str(tmp_path / "other.toml")).opinion is None
    assert find_system("light").opinion is None
