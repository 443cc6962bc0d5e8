"""Train in bf16 where the hardware multiplies it natively, which is two to three times as fast."""

import torch

from commonwhy.pipeline.devices import inference_dtype


def trains_in_bf16(device: torch.device) -> bool:
    if device.type == "cpu":
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return inference_dtype(device) == torch.bfloat16


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=trains_in_bf16(device))


def narrow_frozen_weights(model: torch.nn.Module) -> None:
    """Autocast would otherwise convert them again at every step."""
    for module in model.modules():
        if isinstance(module, torch.nn.Linear) and not module.weight.requires_grad:
            # A new parameter, so that an embedding tied to this weight keeps its precision.
            module.weight = torch.nn.Parameter(module.weight.bfloat16(), requires_grad=False)
