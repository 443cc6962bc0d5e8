import json

import pytest
import torch
import transformers

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.pipeline.cards import SavedStage, weights_hash
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.runtime.adapters import read_adapter
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.chat import loading
from tests.support.chat import small_chat_folder
from tests.support.decoders import tiny_adapter, tiny_decoder

QUESTION, WORDS = "The goldfish climbed a tree.", ["Fish", "Trees", "No", "water", "climb", "a"]


@pytest.mark.parametrize(("plain", "tolerance"), [(True, 1e-4), (False, 0.15)])
def test_stages_with_and_without_an_adapter_share_a_model(plain, tolerance, tmp_path, monkeypatch):
    tokenizer = transformers.AutoTokenizer.from_pretrained(small_chat_folder())
    model = tiny_decoder(tmp_path, "smollm3", vocab_size=len(tokenizer))
    tokenizer.save_pretrained(tmp_path)
    adapted = tiny_adapter(tmp_path / "generator", model)
    base = find_system(f"hf:{tmp_path}").saved("generator")
    settings = base.card.settings.model_copy(update={"max_new_tokens": 1, "examples": ()})
    base = base.with_card(settings=settings)
    trained = SavedStage(tmp_path / "generator", base.with_card(weights="lora").card)
    monkeypatch.setattr(loading, "chat_dtype", lambda *_: torch.float32)
    loads, load = [], loading._load_weights
    monkeypatch.setattr(loading, "_load_weights", lambda *given: loads.append(1) or load(*given))
    runtime = Runtime("cpu", plain=plain)
    with_it, without = (runtime.load(saved, print).stage for saved in (trained, base))
    assert len(loads) == 1
    for stage, reference in ((with_it, adapted), (without, model), (with_it, adapted)):
        chat = stage._model
        exact = reference(torch.tensor([chat._prompt(QUESTION)])).logits[0, -1]
        expected = exact[[chat._pieces(word)[0] for word in WORDS]].tolist()
        assert chat.first_word_logits([QUESTION], WORDS)[0] == pytest.approx(
            expected, abs=tolerance
        )
    assert json.loads(with_it.provenance())["adapter"] == weights_hash(trained.folder)
    assert "adapter" not in json.loads(without.provenance())


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"use_dora": True}, "use_dora"),
        ({"use_rslora": True}, "use_rslora"),
        ({"modules_to_save": ["norm"]}, "norm"),
    ],
)
def test_what_is_not_plain_lora_is_refused(options, named, tmp_path):
    tiny_adapter(tmp_path / "adapter", tiny_decoder(tmp_path, "llama"), **options)
    with pytest.raises(ModelUnavailableError, match=f"only plain LoRA.*{named}"):
        read_adapter(tmp_path / "adapter")
