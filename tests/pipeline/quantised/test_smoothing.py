import ctranslate2
import pytest
import torch
import transformers

from commonwhy.pipeline.quantised import conversion
from commonwhy.pipeline.quantised.beam_search import source_tokens
from commonwhy.pipeline.quantised.smoothing import smooth
from commonwhy.pipeline.runtime.tokens import encode
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings

TEXT, REASON = "The cat ironed my shirts.", "A cat has no hands to hold an iron with."
SETTINGS = GeneratorSettings()


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")


def t5_with_a_loud_channel(flan):
    torch.manual_seed(0)
    config = transformers.T5Config(
        **{"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4},
        feed_forward_proj="gated-gelu" if flan else "relu",
        decoder_start_token_id=0,
        tie_word_embeddings=not flan,
    )
    model = transformers.T5ForConditionalGeneration(config).eval().requires_grad_(False)
    if flan:
        model.lm_head.weight = torch.nn.Parameter(torch.randn(config.vocab_size, 32) / 4, False)
    for block in (*model.encoder.block, *model.decoder.block):
        dense = block.layer[-1].DenseReluDense
        (dense.wi_1 if flan else dense.wi).weight[0] *= 1000
        dense.wo.weight[:, 0] /= 1000
    return model


def log_probabilities(model, tokenizer):
    labels = encode(tokenizer, [REASON])["input_ids"]
    logits = model(**encode(tokenizer, [TEXT]), labels=labels).logits
    return logits.log_softmax(-1).gather(-1, labels.unsqueeze(-1)).flatten()


@pytest.mark.parametrize("flan", [False, True])
def test_smoothing_changes_the_weights_and_not_the_outputs(tokenizer, flan):
    model = t5_with_a_loud_channel(flan)
    reader = model.encoder.block[0].layer[-1].DenseReluDense.wo.weight[:, 0]
    before, size = log_probabilities(model, tokenizer), reader.norm()
    smooth(model, tokenizer, SETTINGS)
    assert reader.norm() > size * 100
    torch.testing.assert_close(log_probabilities(model, tokenizer), before, atol=1e-4, rtol=0)


@pytest.mark.parametrize("flan", [False, True])
def test_a_loud_channel_does_not_drown_the_rest_in_int8(flan, tokenizer, tmp_path, monkeypatch):
    def error(name):
        model = t5_with_a_loud_channel(flan)
        exact = log_probabilities(model, tokenizer)
        for part in (model.config, tokenizer):
            part.save_pretrained(tmp_path)
        conversion.write_int8(model, tmp_path, SETTINGS, tmp_path / name)
        (scored,) = ctranslate2.Translator(str(tmp_path / name), compute_type="int8").score_batch(
            source_tokens(tokenizer, [TEXT]), [tokenizer.tokenize(REASON)]
        )
        return (torch.tensor(scored.log_probs) - exact).abs().mean()

    smoothed = error("smoothed")
    monkeypatch.setattr(conversion, "needs_smoothing", lambda _model: False)
    assert smoothed < error("plain") / 3
