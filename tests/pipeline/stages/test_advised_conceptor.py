import json
import shutil

import pytest
import torch

import commonwhy
from commonwhy.pipeline.cards import read_card
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.quantised.cache import model_identity
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.chat.loading import load_local
from commonwhy.pipeline.stages.chat.model import adviser_of
from tests.support.chat import small_chat_folder
from tests.support.tiny import NONSENSE, with_card, write_doubting_system

EXAMPLES = [["He wears a waffle as a hat.", "food, eat"]]


@pytest.fixture(scope="module")
def advised(tiny_system, tmp_path_factory):
    return add_conceptor(tmp_path_factory.mktemp("advised"), tiny_system, small_chat_folder())


@pytest.fixture(scope="module")
def doubting(tiny_system, tmp_path_factory):
    """Its second opinion, adviser and generator are one tiny chat model."""
    folder = write_doubting_system(tmp_path_factory.mktemp("doubting"), tiny_system)
    return add_conceptor(folder, tiny_system, folder / "chat")


def add_conceptor(folder, tiny_system, adviser):
    conceptor = shutil.copytree(tiny_system / "conceptor", folder / "conceptor")
    settings = read_card(conceptor).settings.model_dump() | {
        "kind": "masked-lm-and-chat",
        "second_model": str(adviser),
        "second_weight": 0.25,
        "instruction": "Give key words.",
        "examples": EXAMPLES,
    }
    with_card(conceptor, settings=settings)
    return folder


@torch.no_grad()
def test_the_logits_are_the_weighted_mean_of_the_two_models(advised, tiny_system):
    both, masked = (
        open_system(str(one)).stages.load("conceptor") for one in (advised, tiny_system)
    )
    card = adviser_of(find_system(str(advised)).saved("conceptor")).card
    chat = load_local(card, card.settings, Runtime("cpu"))
    words = ["food", "water", "big"]
    places = [both.words.index(word) for word in words]
    advice = torch.tensor(chat.first_word_logits([f"Statement: {NONSENSE}\nKey words:"], words))
    wanted = 0.75 * masked.logits([NONSENSE], 0)[:, places] + 0.25 * advice
    assert torch.allclose(both.logits([NONSENSE], 0)[:, places], wanted, atol=1e-3)

    shares = both.logits([NONSENSE], 0)[0].softmax(dim=0)
    split = torch.tensor([len(pieces) > 1 for pieces in chat.spell(both.words)])
    assert split.any()
    assert shares[split].sum() == 0
    (found,) = both.extract([NONSENSE], 1)
    top = found.concepts[0]
    assert top.probability == pytest.approx(shares[both.words.index(top.text)].item(), rel=1e-3)


def test_a_generator_of_ones_own_gets_the_same_concepts(advised):
    def write(statement, concepts):
        return " ".join(concepts)

    found = commonwhy.load(advised, generator=write).explain(NONSENSE)
    (alone,) = open_system(str(advised)).stages.load("conceptor").extract([NONSENSE], 3)
    assert found.explanation == " ".join(concept.text for concept in alone.concepts)


def test_a_study_records_the_adviser(doubting):
    stages = open_system(str(doubting), Runtime("cpu")).stages
    stages.load("conceptor")
    assert json.loads(stages.provenance().partition("conceptor: advised by ")[2]) == {
        "model": "chat",
        "revision": model_identity(doubting / "chat"),
        "device": "cpu",
        "precision": "8-bit weights",
        "max_new_tokens": 1,
        "weight": 0.25,
    }


@pytest.fixture(params=["openai:any", "mine.py:write"])
def other_generator(request, doubting, tmp_path, monkeypatch):
    # The generator is never asked, so nothing listens there.
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost/v1")
    (tmp_path / "mine.py").write_text("def write(statement, concepts):\n    return statement\n")
    path = tmp_path / "mine.toml"
    path.write_text(f"like = '{doubting}'\ngenerator = '{request.param}'")
    return open_system(str(path), Runtime("cpu"))


def test_the_second_opinions_prompt_is_read_with_an_adviser_that_shares_its_model(
    other_generator, tmp_path, monkeypatch
):
    monkeypatch.setenv("COMMONWHY_CACHE", str(tmp_path))
    other_generator.stages.load("conceptor")
    read = set(tmp_path.glob("prefixes/*/keys.npy"))
    assert "opinion of chat" in other_generator.verdicts([NONSENSE])[0].assessment.note
    assert len(read) == 2
    assert set(tmp_path.glob("prefixes/*/keys.npy")) == read


def test_the_adviser_gets_the_head_start_when_the_generator_has_no_model(other_generator):
    stages, expected = other_generator.stages, []
    stages.runtime.expect = expected.append
    stages.expect(["validator", "generator"])
    assert expected == []
    stages.expect(["conceptor", "generator"])
    assert expected == [adviser_of(stages.spec.saved("conceptor"))]
