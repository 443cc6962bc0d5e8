import numpy as np
import pytest
import torch

from commonwhy.pipeline.quantised.decoder import Decoder, converted_decoder
from commonwhy.pipeline.quantised.decoder_source import is_supported
from commonwhy.pipeline.quantised.sessions import open_session
from tests.support.decoders import tiny_decoder

LLAMA_3 = {"rope_type": "llama3", "rope_theta": 100.0, "factor": 8.0, "low_freq_factor": 1.0}
LLAMA_3 |= {"high_freq_factor": 4.0, "original_max_position_embeddings": 16}
MODELS = {
    "smollm3": ("smollm3", {"no_rope_layer_interval": 2}),
    "llama": ("llama", {}),
    "llama with biases": ("llama", {"attention_bias": True, "mlp_bias": True}),
    "llama 3": ("llama", {"rope_parameters": LLAMA_3, "tie_word_embeddings": True}),
    "qwen2": ("qwen2", {}),
    "qwen3": ("qwen3", {"head_dim": 32}),
}
# The tails share a start, one is the start of another, and the replies end at different times.
PREFIX, TAILS = [5, 6, 7], [[8, 9, 10], [8, 9, 11, 12], [8, 9], [13]]
# What is left once the weights are rounded alike is the rounding of activations to 8 bits.
MOST_ERROR = 0.08


@torch.no_grad()
def round_weights(model, bits):
    """The decoder's rounding, written apart from it: blocks of 32, whose range holds zero."""
    for name, weight in model.named_parameters():
        if name.endswith("_proj.weight"):
            blocks, top = weight.view(-1, 32), 2**bits - 1
            low, high = blocks.amin(1, True).clamp(max=0), blocks.amax(1, True).clamp(min=0)
            step = (high - low) / top
            zero = (-low / step).round()
            blocks.copy_(((blocks / step + zero).round().clamp(0, top) - zero) * step)
    return model


def decoder_of(folder, model, bits):
    assert is_supported(model.config)
    converted = converted_decoder("tiny", folder, model.config, bits, print)
    return Decoder(open_session(converted, 1), converted, folder, model.config)


def logits_by_prompt(decoder):
    written, found = [[*PREFIX, *tail] for tail in TAILS], {}

    def choose(index, logits):
        found[tuple(written[index])] = logits
        written[index].append(20 + index)
        return 20 + index if len(written[index]) < 10 else None

    list(decoder.decode(decoder.read_prefix(PREFIX), TAILS, choose))
    assert len(found) == 4 + 3 + 5 + 6
    return found


@torch.no_grad()
def error(found, model):
    """The root mean square of the logits' errors, as a share of their spread."""
    exact = np.array([model(torch.tensor([prompt])).logits[0, -1].numpy() for prompt in found])
    return np.sqrt(np.mean((np.array(list(found.values())) - exact) ** 2)) / exact.std()


@pytest.mark.parametrize("bits", [8, 4])
@pytest.mark.parametrize("name", MODELS)
def test_each_prompt_gets_the_logits_of_transformers_with_rounded_weights(name, bits, tmp_path):
    architecture, options = MODELS[name]
    model = tiny_decoder(tmp_path, architecture, **options)
    found = logits_by_prompt(decoder_of(tmp_path, model, bits))
    assert error(found, round_weights(model, bits)) < MOST_ERROR


@pytest.mark.parametrize(
    ("name", "slip"),
    [
        ("smollm3", {"no_rope_layers": [1, 1, 1, 1]}),
        ("llama", {"rope_parameters": {"rope_type": "default", "rope_theta": 1000.0}}),
        ("llama 3", {"rope_parameters": {"rope_type": "default", "rope_theta": 100.0}}),
    ],
)
def test_a_graph_with_one_slip_is_past_the_bound(name, slip, tmp_path):
    architecture, options = MODELS[name]
    right = tiny_decoder(tmp_path / "right", architecture, **options)
    wrong = tiny_decoder(tmp_path / "wrong", architecture, **options | slip)
    found = logits_by_prompt(decoder_of(tmp_path / "wrong", wrong, 4))
    assert error(found, round_weights(right, 4)) > MOST_ERROR
