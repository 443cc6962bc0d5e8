"""Train in the fastest precision that the hardware has: bf16, else int8 for frozen layers."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers.activations import NewGELUActivation

from commonwhy.pipeline.quantised.linear import Int8Linear, has_int8
from commonwhy.pipeline.runtime.devices import cpu_capabilities, inference_dtype

# In a narrower model, rounding the activations costs about what the products save.
_NARROWEST_FOR_INT8 = 768


def trains_in_bf16(device: torch.device) -> bool:
    if device.type == "cpu":
        return bool(cpu_capabilities().get("avx512_bf16"))
    return inference_dtype(device) == torch.bfloat16


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=trains_in_bf16(device))


def fastest_attention(device: torch.device) -> AbstractContextManager[object]:
    """On a CPU in bf16, fused attention runs backwards more slowly than the plain kind."""
    plain = device.type == "cpu" and trains_in_bf16(device)
    return sdpa_kernel(SDPBackend.MATH) if plain else nullcontext()


def narrow_frozen_weights(model: nn.Module, device: torch.device) -> None:
    frozen = {
        name: module
        for name, module in model.named_modules()
        if type(module) is nn.Linear and not module.weight.requires_grad
    }
    for name, linear in frozen.items():
        in_layer = ".layer." in name
        if trains_in_bf16(device):
            # Autocast would otherwise convert them again at every step. A new parameter, so that
            # an embedding tied to this weight keeps its precision.
            linear.weight = nn.Parameter(linear.weight.bfloat16(), requires_grad=False)
        elif has_int8(device) and in_layer and min(linear.weight.shape) >= _NARROWEST_FOR_INT8:
            model.set_submodule(name, FrozenInt8Linear(linear))


def fuse_activations(model: nn.Module) -> None:
    """Flan-T5 spells its GELU out in eight operations. torch has the same function as one."""
    for name, module in list(model.named_modules()):
        if isinstance(module, NewGELUActivation):
            model.set_submodule(name, nn.GELU(approximate="tanh"))


class FrozenInt8Linear(Int8Linear):
    """Passes gradients on to the adapters below it, through an int8 copy of its transpose."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear)
        transpose = nn.Linear(linear.out_features, linear.in_features, bias=False, device="meta")
        transpose.weight = nn.Parameter(linear.weight.T.contiguous(), requires_grad=False)
        self.transpose = Int8Linear(transpose)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        output: torch.Tensor = _Product.apply(input, super().forward, self.transpose)  # type: ignore[no-untyped-call]
        return output


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, input: torch.Tensor, product: Any, transpose: Any) -> Any:
        context.transpose = transpose
        return product(input)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        return context.transpose(gradient), None, None
