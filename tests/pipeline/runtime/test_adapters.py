import peft
import pytest
import torch

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.pipeline.runtime.adapters import read_adapter
from tests.support.decoders import tiny_decoder

TOKENS = torch.tensor([[5, 6, 7, 8]])


def adapted(folder, **options):
    """Saves an adapter in the folder, and returns PEFT's own model of it."""
    config = peft.LoraConfig(
        target_modules=["k_proj", "up_proj"], r=4, lora_alpha=6, init_lora_weights=False, **options
    )
    model = peft.get_peft_model(tiny_decoder(folder / "base", "llama"), config)
    model.save_pretrained(folder)
    return model.eval()


def test_an_adapter_gives_the_logits_of_peft_and_leaves_the_base_alone(tmp_path):
    wanted, model = adapted(tmp_path)(TOKENS).logits, tiny_decoder(tmp_path / "base", "llama")
    before = model(TOKENS).logits
    with read_adapter(tmp_path).fitted_to(model).applied_to(model):
        torch.testing.assert_close(model(TOKENS).logits, wanted, atol=1e-4, rtol=0)
    assert torch.equal(model(TOKENS).logits, before)
    assert not torch.allclose(before, wanted, atol=0.1)


def test_an_adapter_for_another_model_is_refused(tmp_path):
    adapted(tmp_path)
    with pytest.raises(ModelUnavailableError, match=r"no layer model\.layers\.0\..* of that size"):
        read_adapter(tmp_path).fitted_to(tiny_decoder(tmp_path / "wide", "llama", hidden_size=128))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"use_dora": True}, "use_dora"),
        ({"use_rslora": True}, "use_rslora"),
        ({"modules_to_save": ["norm"]}, "norm"),
    ],
)
def test_what_is_not_plain_lora_is_refused(options, named, tmp_path):
    adapted(tmp_path, **options)
    with pytest.raises(ModelUnavailableError, match=f"only plain LoRA.*{named}"):
        read_adapter(tmp_path)
