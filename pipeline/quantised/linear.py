"""Run an encoder's layers in int8 on x86 CPUs.

This stands in for `torch.ao.quantization.quantize_dynamic`, which gives a whole batch one range.
A few huge values in DeBERTa's feed-forward layers then drown the rest, and a result hangs on its
neighbours in the batch. CTranslate2 has no DeBERTa, and can't switch between adapters.
"""

import ctypes
from functools import cache
from typing import NamedTuple

import torch
from torch import nn

from commonwhy.pipeline.runtime.devices import cpu_capabilities


class RoundedLinear(NamedTuple):
    # The int8 weights, as oneDNN lays them out for this CPU. The rest have a float for each output.
    packed: torch.Tensor
    scales: torch.Tensor
    row_sums: torch.Tensor
    bias: torch.Tensor


def round_linear(linear: nn.Linear) -> RoundedLinear:
    weight = linear.weight.detach()
    scales = (weight.abs().amax(dim=1) / largest_weight()).clamp(min=1e-12)
    levels = (weight / scales.unsqueeze(1)).round()
    bias: torch.Tensor | None = linear.bias
    bias = torch.zeros(len(weight)) if bias is None else bias.detach().clone()
    return RoundedLinear(pack(levels), scales, levels.sum(dim=1) * scales, bias)


def pack(levels: torch.Tensor) -> torch.Tensor:
    packed: torch.Tensor = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), None)
    return packed


def bytes_of(packed: torch.Tensor) -> torch.Tensor:
    """A view of its memory, which is valid for as long as it lives."""
    memory = ctypes.c_uint8 * torch.ops.mkldnn._nbytes(packed)
    address = torch.ops.mkldnn.data_ptr(packed)
    return torch.frombuffer(memory.from_address(address), dtype=torch.uint8)


class Int8Linear(nn.Linear):
    """Each token's activations get a range of their own.

    It is an `nn.Linear` with an empty weight so that peft can put adapters on it.
    """

    def __init__(self, linear: nn.Linear | RoundedLinear) -> None:
        nn.Module.__init__(self)
        self._packed, *floats = round_linear(linear) if isinstance(linear, nn.Linear) else linear
        self.in_features, self.out_features = self._packed.shape
        self.weight = nn.Parameter(torch.empty(0), requires_grad=False)
        # Copies, so that a file which they are mapped from can be let go.
        self._scales, self._row_sums, self._bias = (one.clone() for one in floats)
        self._zero_points = torch.zeros(self.out_features, dtype=torch.long)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        rows = input.reshape(-1, self.in_features)
        low = rows.amin(dim=1, keepdim=True)
        step = ((rows.amax(dim=1, keepdim=True) - low) / 255).clamp_(min=1e-12)
        # torch converts floats to uint8 one by one, and to int16 with vector instructions.
        levels = (rows - low).div_(step).add_(0.5).to(torch.int16).to(torch.uint8)
        as_they_are = (1.0, 0)  # A scale and a zero point.
        product = torch.ops.onednn.qlinear_pointwise(
            *(levels, *as_they_are, self._packed, self._scales, self._zero_points, None),
            *(*as_they_are, torch.float32, "none", [], ""),
        )
        output = torch.addcmul(self._bias, product, step).addcmul_(low, self._row_sums)
        return output.view(*input.shape[:-1], self.out_features)


def has_int8(device: torch.device) -> bool:
    return device.type == "cpu" and is_x86() and _operators_work()


def is_x86() -> bool:
    return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


@cache
def _operators_work() -> bool:
    """They are private to torch, so a build may lack them, or take other arguments."""
    linear = nn.Linear(64, 16, bias=False, device="meta")
    rows = torch.linspace(0, 1, 128).view(2, 64)
    # Not drawn by chance, which would shift a training run's random numbers.
    linear.weight = nn.Parameter(torch.linspace(-1, 1, 1024).view(16, 64), requires_grad=False)
    try:
        with torch.autocast("cpu", enabled=False):
            rounded = round_linear(linear)
            is_right = torch.allclose(Int8Linear(rounded)(rows), linear(rows), atol=0.5)
            return is_right and bool(bytes_of(rounded.packed).any())
    except (AttributeError, RuntimeError, TypeError):
        return False


def layers_to_round(model: nn.Module) -> dict[str, nn.Linear]:
    """Embeddings and heads stay in fp32."""
    modules = model.named_modules()
    return {name: one for name, one in modules if type(one) is nn.Linear and ".layer." in name}


def quantise_layers(model: nn.Module) -> None:
    for name, linear in layers_to_round(model).items():
        model.set_submodule(name, Int8Linear(linear))


def largest_weight() -> int:
    # Without VNNI, products are summed in pairs in 16 bits, which full-range weights overflow.
    capabilities = cpu_capabilities()
    return 127 if capabilities.get("avx512_vnni") or capabilities.get("avx_vnni") else 63
