"""Rescale a T5's channels so that it loses less in int8 (SmoothQuant, Xiao et al., 2023).

A few channels of its activations are far larger than the rest, which then round to zero.
Dividing a channel where it is made, and multiplying it where it is read, changes no output.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from commonwhy.pipeline.results import Query
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer, encode
from commonwhy.pipeline.stages.seq2seq.inputs import generator_input
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings

# Model-written. They only show which channels are large, which hardly depends on the text.
_SAMPLES = {
    Query("He dried his hair with a brick."): "A brick cannot soak up water.",
    Query("the goldfish climbed the stairs", ("legs", "fish")): "Goldfish have no legs",
    Query("She posted the letter in her shoe.", as_fact=True): "Letters go in a mailbox.",
    Query("We sailed across the car park", ("boat",), as_fact=True): "boats need water to float",
    Query("My uncle is two years old, and he drives a bus to work every day."): (
        "A two-year-old is too young to drive or to have a job."
    ),
    Query("Snow keeps soup hot.", ("cold", "melt", "ice"), given=True): "Snow is cold.",
    Query("I read the news on a carrot"): "There is nothing printed on a vegetable",
    Query("The baker kneads gravel.", ("bread", "dough", "stone"), as_fact=True): (
        "Bread is made from dough, not from stones."
    ),
}


@dataclass(frozen=True)
class _Link:
    """A norm or a linear layer, and every layer that reads its channels."""

    maker: Any
    readers: list[nn.Linear]


def needs_smoothing(model: Model) -> bool:
    config = model.config
    return config.model_type == "t5" and bool(config.is_gated_act or config.dense_act_fn == "relu")


@torch.no_grad()
def smooth(model: Model, tokenizer: Tokenizer, settings: GeneratorSettings) -> None:
    """Change the weights in place."""
    # The head may be tied to the embeddings, which must stay as they are.
    model.lm_head.weight = nn.Parameter(model.lm_head.weight.clone())
    links = list(_links(model))
    largest: dict[nn.Module, torch.Tensor] = {}

    def note(layer: nn.Module, arguments: tuple[torch.Tensor, ...]) -> None:
        largest[layer] = arguments[0].abs().flatten(0, -2).amax(dim=0)

    hooks = [link.readers[0].register_forward_pre_hook(note) for link in links]
    inputs = encode(tokenizer, [generator_input(query, settings) for query in _SAMPLES])
    model(**inputs, labels=encode(tokenizer, list(_SAMPLES.values()))["input_ids"])
    for hook in hooks:
        hook.remove()
    for link in links:
        activations = largest[link.readers[0]]
        # A channel that is quiet on the samples may be loud on other texts.
        activations = activations.clamp(min=activations.median().item() or 1)
        weights = torch.stack([_column_sizes(reader) for reader in link.readers]).amax(dim=0)
        scales = (activations / weights.clamp(min=1e-4)).sqrt()
        scales /= scales.median()
        link.maker.weight.div_(scales if link.maker.weight.ndim == 1 else scales.unsqueeze(1))
        for reader in link.readers:
            reader.weight.mul_(scales)


def _column_sizes(layer: nn.Linear) -> torch.Tensor:
    """Each column's root mean square, where a row's largest weight counts as 1, as in int8."""
    sizes = layer.weight.abs()
    return (sizes / sizes.amax(dim=1, keepdim=True).clamp(min=1e-12)).square().mean(dim=0).sqrt()


def _links(model: Model) -> Iterator[_Link]:
    reading_encoder = []
    for block in (*model.encoder.block, *model.decoder.block):
        first, *crossing, last = block.layer
        own = first.SelfAttention
        yield _Link(own.v, [own.o])
        yield _Link(first.layer_norm, [own.q, own.k, own.v])
        for layer in crossing:
            cross = layer.EncDecAttention
            yield _Link(cross.v, [cross.o])
            yield _Link(layer.layer_norm, [cross.q])
            reading_encoder += [cross.k, cross.v]
        dense = last.DenseReluDense
        # A positive scale passes through the original T5's ReLU, and through Flan-T5's product.
        widening = [dense.wi_0, dense.wi_1] if model.config.is_gated_act else [dense.wi]
        yield _Link(widening[-1], [dense.wo])
        yield _Link(last.layer_norm, widening)
    yield _Link(model.encoder.final_layer_norm, reading_encoder)
    yield _Link(model.decoder.final_layer_norm, [model.lm_head])
