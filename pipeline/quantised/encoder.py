"""Keep an encoder's int8 layers in the cache, so that a start neither reads nor rounds fp32."""

from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import torch

from commonwhy.pipeline.quantised.cache import cached_path, ensure_whole, model_identity
from commonwhy.pipeline.quantised.linear import (
    Int8Linear,
    RoundedLinear,
    largest_weight,
    layers_to_round,
    round_linear,
)
from commonwhy.pipeline.runtime.adapters import read_adapter
from commonwhy.pipeline.runtime.models import Model, Role, empty_model, load_merged

# Two files, since the first is let go once oneDNN has its own copy, and the second stays mapped.
_ROUNDED, _EXACT = "rounded.pt", "exact.pt"


def load_int8_encoder(role: Role, base: Path, adapter: Path | None = None) -> Model:
    """The adapter is merged in before the rounding."""
    merged = adapter and read_adapter(adapter).identity
    # transformers may rename a model's weights from one version to the next.
    key = f"{role} {model_identity(base)} {merged} {largest_weight()} {version('transformers')}"
    folder = ensure_whole(cached_path("encoders", key), partial(_write, role, base, adapter))
    rounded, exact = (
        torch.load(folder / name, mmap=True, weights_only=True) for name in (_ROUNDED, _EXACT)
    )
    model = empty_model(role, base)
    for name, parts in rounded.items():
        model.set_submodule(name, Int8Linear(RoundedLinear(*parts)))
    for name, tensor in exact.items():
        owner, _, own = name.rpartition(".")
        setattr(model.get_submodule(owner), own, tensor)
    return model.eval()


def _write(role: Role, base: Path, adapter: Path | None, target: Path) -> None:
    model, rounded = load_merged(role, base, adapter), {}
    for name, linear in layers_to_round(model).items():
        rounded[name] = tuple(round_linear(linear))
        model.set_submodule(name, torch.nn.Identity())
    # Unlike a state dict, these hold every buffer. torch's format keeps tied weights tied.
    exact = chain(model.named_parameters(remove_duplicate=False), model.named_buffers())
    for name, tensors in ((_ROUNDED, rounded), (_EXACT, dict(exact))):
        with (target / name).open("wb") as file:
            torch.save(tensors, file)
