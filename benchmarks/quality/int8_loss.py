"""How far int8 moves a generator's log probabilities of the references' tokens, on dev."""

import argparse
import tempfile
from pathlib import Path

import ctranslate2
import torch

from benchmarks import machine
from commonwhy.data.comve import Comve
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.quantised.beam_search import source_tokens
from commonwhy.pipeline.quantised.conversion import converted_generator
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.runtime.models import load_trained
from commonwhy.pipeline.runtime.tokens import encode, load_tokenizer


def measure(system, statements, plainly_converted):
    print(machine())
    card, folder = system.cards["generator"], system.saved("generator").folder
    base = hub.fetch(card.base_model, card.base_revision, print)
    model, tokenizer = load_trained(folder, card, base), load_tokenizer(base)
    inputs = [card.settings.instruction + one.text for one in statements]
    references = [one.references[0] for one in statements]
    targets = encode(tokenizer, references)
    with torch.no_grad():
        logits = model(**encode(tokenizer, inputs), labels=targets["input_ids"]).logits
    exact = logits.log_softmax(-1).gather(-1, targets["input_ids"].unsqueeze(-1)).squeeze(-1)
    exact = exact[targets["attention_mask"].bool()]

    class Plain(ctranslate2.converters.TransformersConverter):
        def load_model(self, *_args, **_options):
            return model

    Plain(str(base)).convert(plainly_converted, quantization="int8", force=True)
    ours = converted_generator(folder, card, base, print)
    for name, path in (("CTranslate2's conversion", plainly_converted), ("Ours", ours)):
        scored = ctranslate2.Translator(str(path), compute_type="int8").score_batch(
            source_tokens(tokenizer, inputs),
            [tokens[:-1] for tokens in source_tokens(tokenizer, references)],
        )
        rounded = torch.tensor([value for one in scored for value in one.log_probs])
        print(f"{name}: a token moves by {(rounded - exact).abs().mean():.3f} on average")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--system", default="light")
    parser.add_argument("--statements", type=int, default=48)
    options = parser.parse_args()
    dev = Comve(options.data).statements("dev")[: options.statements]
    with tempfile.TemporaryDirectory() as scratch:
        measure(find_system(options.system), dev, scratch)
