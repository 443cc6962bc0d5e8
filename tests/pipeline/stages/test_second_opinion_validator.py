"""A chat model's second opinion on the verdicts that the first validator doubts."""

import pytest
import torch
import transformers
from scipy.special import expit

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.events import Finished
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.second_opinion import second_of
from commonwhy.pipeline.steps import Options
from tests.support.tiny import (
    NONSENSE,
    RUSSIAN,
    SENSIBLE,
    write_doubting_system,
)

WEIGHTS = {"first_weight": 0.5, "second_weight": 2, "bias": -1}
PROMPT = {"instruction": "Judge.", "examples": [["fish fly", False], ["Fish swim.", True]]}


@pytest.fixture(scope="module")
def folder(tiny_system, tmp_path_factory):
    return write_doubting_system(tmp_path_factory.mktemp("asks"), tiny_system, 1, PROMPT, **WEIGHTS)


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
    assert all("opinion of chat" in one.assessment.note for one in traces)


def test_a_long_statement_gets_the_first_verdict_alone(folder):
    system = open_system(str(folder), Runtime("cpu", plain=True))
    short, long = system.verdicts([" ".join(["fish"] * count) for count in (12, 13)])
    assert "opinion of chat" in short.assessment.note
    assert (long.nonsense_logit, long.assessment.note) == (1, "")


def test_every_way_of_asking_gives_one_verdict(folder):
    system = open_system(str(folder), Runtime("cpu", plain=True))
    first, second, shouted = system.validate([NONSENSE, SENSIBLE, NONSENSE.upper().rstrip(".")])
    assert first != pytest.approx(second)
    assert shouted == pytest.approx(first, abs=0.005)
    assert system.compare([(NONSENSE, SENSIBLE)])[0].index == int(second > first)
    assert system.stages.load("generator")._model._model is chat_validator(system)._model._model
    events = system.events(system.start([NONSENSE], Options()), system.plan(Options()))
    (trace,) = next(event for event in events if isinstance(event, Finished)).traces
    assert trace.nonsense_probability == pytest.approx(first, abs=0.005)


def test_its_prompt_is_read_when_the_generator_is_loaded(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMONWHY_CACHE", str(tmp_path))
    system = open_system(str(folder), Runtime("cpu"))
    system.stages.load("generator")
    read = set(tmp_path.glob("prefixes/*/keys.npy"))
    assert "opinion of chat" in system.verdicts([NONSENSE])[0].assessment.note
    assert len(read) == 2
    assert set(tmp_path.glob("prefixes/*/keys.npy")) == read


def chat_validator(system):
    return system.stages.runtime.load(second_of(system.spec.saved("validator")), print).stage


@pytest.mark.parametrize(("text", "logit"), [(NONSENSE, 2.3), (NONSENSE, -2.3), (RUSSIAN, 0)])
def test_a_sure_or_foreign_verdict_needs_no_chat_model(tiny_system, text, logit, tmp_path):
    folder = write_doubting_system(tmp_path, tiny_system, logit, second_model="lab/absent")
    assert open_system(str(folder), Runtime("cpu")).validate([text]) == pytest.approx(
        [expit(logit)]
    )


def test_choosing_and_rating_need_no_chat_model_and_a_doubt_fails_without_it(tiny_system, tmp_path):
    folder = write_doubting_system(tmp_path, tiny_system)
    (folder / "chat" / "config.json").unlink()
    system = open_system(str(folder), Runtime("cpu"))
    assert system.choose([(NONSENSE, [SENSIBLE, SENSIBLE])])[0].probabilities == (0.5, 0.5)
    assert 0 < system.rate([Reason(NONSENSE, SENSIBLE)])[0] < 1
    with pytest.raises(ModelUnavailableError, match="light needs no chat model"):
        system.validate([NONSENSE])


def test_light_has_the_first_validator_of_best_alone():
    best, own = (find_system(name).saved("validator") for name in ("best", "light"))
    assert (own.folder, own.card.settings) == (best.folder, best.card.settings.first)
