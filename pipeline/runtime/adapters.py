"""Low-rank adapters in PEFT's format, applied for one call at a time.

PEFT itself rebuilds a model around its adapters. Here the base model stays as it is, so that stages
with different adapters can share it.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torch.nn.functional import linear

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.pipeline.cards import weights_hash

_PREFIX, _DOWN, _UP = "base_model.model.", ".lora_A.weight", ".lora_B.weight"
# PEFT's options that change what an adapter's weights mean.
_VARIANTS = ("use_rslora", "use_dora", "rank_pattern", "alpha_pattern", "alora_invocation_tokens")


@dataclass(frozen=True)
class Update:
    """What is added to one linear layer's output."""

    down: torch.Tensor  # Rank by inputs.
    up: torch.Tensor  # Outputs by rank, with the adapter's scale in it.

    def add(
        self, _layer: nn.Module, inputs: tuple[torch.Tensor], base: torch.Tensor
    ) -> torch.Tensor:
        return (base + linear(linear(inputs[0].float(), self.down), self.up)).to(base.dtype)


@dataclass(frozen=True)
class Adapter:
    folder: Path
    scale: float
    # By the layer's name in the base model.
    updates: Mapping[str, Update]

    @property
    def identity(self) -> str:
        return f"{weights_hash(self.folder)} {self.scale}"

    def fitted_to(self, model: nn.Module) -> Self:
        """On the model's device."""
        shapes = {
            name: (layer.out_features, layer.in_features)
            for name, layer in model.named_modules()
            if isinstance(layer, nn.Linear)
        }
        for name, update in self.updates.items():
            if shapes.get(name) != (len(update.up), update.down.shape[1]):
                raise _unusable(self.folder, f"it has no layer {name} of that size to adapt")
        device = next(model.parameters()).device
        moved = {
            name: Update(update.down.to(device), update.up.to(device))
            for name, update in self.updates.items()
        }
        return replace(self, updates=moved)

    @contextmanager
    def applied_to(self, model: nn.Module) -> Iterator[None]:
        """No other call on the model may overlap this."""
        with ExitStack() as hooks:
            for name, update in self.updates.items():
                hooks.enter_context(model.get_submodule(name).register_forward_hook(update.add))
            yield


def read_adapter(folder: Path) -> Adapter:
    try:
        config = json.loads((folder / "adapter_config.json").read_bytes())
        scale = config["lora_alpha"] / config["r"]
        weights = load_file(folder / "adapter_model.safetensors")
        updates = {
            name.removeprefix(_PREFIX): Update(
                weights.pop(name + _DOWN).float(), weights.pop(name + _UP).float() * scale
            )
            for name in [key.removesuffix(_DOWN) for key in weights if key.endswith(_DOWN)]
        }
    except (OSError, ValueError, KeyError, TypeError, ZeroDivisionError, SafetensorError) as error:
        raise _unusable(folder, first_line(error)) from error
    if others := [*filter(config.get, _VARIANTS), *weights]:
        raise _unusable(folder, f"only plain LoRA is supported, and these have {others[0]}")
    return Adapter(folder, scale, updates)


def _unusable(folder: Path, cause: str) -> ModelUnavailableError:
    return ModelUnavailableError(
        f"Could not put the weights in {folder} on their base model: {cause}."
    )
