"""Cards that users hold open as they did, and a wrong one names its fault."""

import json
import shutil
from pathlib import Path

import pytest

from commonwhy.core.errors import UserError
from commonwhy.pipeline.cards import read_card, write_card
from commonwhy.pipeline.catalog import BUNDLED, find_system
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from tests.support.tiny import NONSENSE, with_card, write_doubting_system

# The cards of version 0.2.0, without their weights.
RELEASED = Path(__file__).with_name("released_cards")


def settings_in(folder):
    return json.loads((folder / "card.json").read_text())["settings"]


def kinds(spec):
    return [card.settings.kind for card in spec.cards.values()]


def test_a_copy_of_the_released_best_keeps_its_second_opinion_on_verdicts():
    spec, old = find_system(str(RELEASED / "best")), settings_in(RELEASED / "best" / "generator")
    assert kinds(spec) == ["second-opinion", "masked-lm", "chat", "nli", "logistic"]
    validator, generator = spec.cards["validator"].settings, spec.cards["generator"]
    assert (validator.first_weight, validator.second_weight) == (0.684, 0.296)
    assert (validator.bias, validator.first.scale) == (0.461, 0.8078950375612668)
    assert list(map(list, validator.second.examples)) == old["opinion"]["examples"]
    asked = (validator.second_model, validator.second_revision, validator.second.bits)
    assert asked == (generator.base_model, generator.base_revision, generator.settings.bits)
    assert list(generator.settings.prompts) == old["prompts"]
    assert "scorer" not in spec.explaining_stages


def test_a_copy_of_the_released_light_has_no_second_opinion(tmp_path):
    for system in ("best", "light"):
        shutil.copytree(RELEASED / system, tmp_path / "mine", dirs_exist_ok=True)
    spec = find_system(str(tmp_path / "mine"))
    assert kinds(spec) == ["nli", "masked-lm", "seq2seq", "nli", "logistic"]
    assert spec.picks
    assert "scorer" in spec.explaining_stages


def test_a_released_second_opinion_gives_the_verdict_of_a_new_one(tiny_system, tmp_path):
    weights = {"first_weight": 0.684, "second_weight": 0.296, "bias": 0.461}
    old = settings_in(RELEASED / "best" / "generator") | {"bits": 8}
    prompt = {name: old["opinion"][name] for name in ("instruction", "examples")}
    folder = write_doubting_system(tmp_path, tiny_system, 1, prompt, **weights)
    (new,) = open_system(str(folder), Runtime("cpu")).verdicts([NONSENSE])
    with_card(folder / "generator", format=1, settings=old)
    with_card(
        folder / "validator", format=1, settings={"stage": "validator", "scale": 0, "shift": 1}
    )
    assert open_system(str(folder), Runtime("cpu")).verdicts([NONSENSE]) == [new]
    assert new.nonsense_logit != 1


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*/*/card.json")), ids=lambda p: p.parts[-3])
def test_a_card_is_written_whole_and_its_kind_is_found_without_a_format(path, tmp_path):
    card, folder = read_card(path.parent), tmp_path / path.parent.name
    folder.mkdir()
    write_card(folder, card)
    assert read_card(folder) == card
    if card.settings.kind == "masked-lm-and-chat":
        return  # No card without a format has this kind.
    settings = getattr(card.settings, "first", card.settings)
    old = card.model_dump(exclude={"format"}) | {"settings": settings.model_dump(exclude={"kind"})}
    (folder / "card.json").write_text(json.dumps(old))
    assert read_card(folder).settings == settings


@pytest.mark.parametrize("system", [BUNDLED / "best", RELEASED / "best"], ids=["new", "released"])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"bits": 5}, "settings, bits: it should be 4 or 8"),
        ({"kind": "nli"}, "no generator of the kind 'nli', only seq2seq, chat"),
        ({"stage": "writer"}, "settings, stage: it should be"),
    ],
)
def test_a_wrong_setting_is_named(system, change, cause, tmp_path):
    folder = shutil.copytree(system / "generator", tmp_path / "generator")
    with_card(folder, settings=settings_in(folder) | change)
    with pytest.raises(UserError, match=cause):
        find_system(str(tmp_path))
