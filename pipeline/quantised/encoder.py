"""Keep an encoder's int8 layers in the cache, so that a start neither reads nor rounds fp32."""

from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import xxhash

from commonwhy.pipeline.quantised.cache import cached_path, ensure_whole, model_identity
from commonwhy.pipeline.quantised.linear import (
    Int8Linear,
    RoundedLinear,
    bytes_of,
    largest_weight,
    layers_to_round,
    pack,
    round_linear,
)
from commonwhy.pipeline.runtime.adapters import read_adapter
from commonwhy.pipeline.runtime.models import Model, Role, empty_model, load_merged

# Two files, since the first is let go once oneDNN has its own copy, and the second stays mapped.
_ROUNDED, _EXACT = "rounded.pt", "exact.pt"


def load_int8_encoder(role: Role, base: Path, adapter: Path | None = None) -> Model:
    """The adapter is merged in before the rounding."""
    model = empty_model(role, base)
    shapes = {name: linear.weight.shape for name, linear in layers_to_round(model).items()}
    samples = {shape: _packed_sample(shape) for shape in sorted(set(shapes.values()))}
    depends_on = (
        role,
        model_identity(base),
        adapter and read_adapter(adapter).identity,
        largest_weight(),
        # The layout differs from one CPU to another, and the weights' names between versions.
        [xxhash.xxh3_64_hexdigest(bytes_of(one).numpy().data) for one in samples.values()],
        version("transformers"),
    )
    write = partial(_write, role, base, adapter)
    folder = ensure_whole(cached_path("encoders", repr(depends_on)), write)
    rounded, exact = (
        torch.load(folder / name, mmap=True, weights_only=True) for name in (_ROUNDED, _EXACT)
    )
    for name, (saved, *floats) in rounded.items():
        # Copying the bytes is ten times quicker than having oneDNN lay the weights out again.
        packed = samples[shapes[name]].clone()
        bytes_of(packed).copy_(saved)
        model.set_submodule(name, Int8Linear(RoundedLinear(packed, *floats)))
    for name, tensor in exact.items():
        owner, _, own = name.rpartition(".")
        setattr(model.get_submodule(owner), own, tensor)
    return model.eval()


def _packed_sample(shape: torch.Size) -> torch.Tensor:
    chance = np.random.default_rng(0)
    return pack(torch.from_numpy(chance.integers(-63, 64, tuple(shape), np.int8)))


def _write(role: Role, base: Path, adapter: Path | None, target: Path) -> None:
    model, rounded = load_merged(role, base, adapter), {}
    for name, linear in layers_to_round(model).items():
        packed, *floats = round_linear(linear)
        rounded[name] = (bytes_of(packed).clone(), *floats)
        model.set_submodule(name, torch.nn.Identity())
    # Unlike a state dict, these hold every buffer. torch's format keeps tied weights tied.
    exact = chain(model.named_parameters(remove_duplicate=False), model.named_buffers())
    for name, tensors in ((_ROUNDED, rounded), (_EXACT, dict(exact))):
        with (target / name).open("wb") as file:
            try:
                torch.save(tensors, file)
            except RuntimeError as error:
                # On a full disk torch fails again as it closes the archive, which hides the cause.
                if isinstance(error.__context__, OSError):
                    raise error.__context__ from None
                raise
