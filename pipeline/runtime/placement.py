"""Which device a large model runs on, and whether it fits there."""

from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import PreTrainedConfig

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.warnings import warn
from commonwhy.pipeline.runtime.devices import inference_dtype
from commonwhy.pipeline.runtime.memory import available_memory, total_memory

# For the activations and the KV cache, beside the weights.
_HEADROOM = 1.2
# Those of `best`, a large DeBERTa and a large RoBERTa.
_ENCODER_PARAMETERS = 800_000_000


@dataclass(frozen=True)
class Footprint:
    """The bytes of a model's weights, in the form that it runs in on each kind of device."""

    name: str
    on_gpu: float
    on_cpu: float

    def needs(self, device: torch.device) -> float:
        return _HEADROOM * (self.on_cpu if device.type == "cpu" else self.on_gpu)


def bytes_in(folder: Path, pattern: str = "model*.safetensors") -> int:
    return sum(path.stat().st_size for path in folder.glob(pattern))


def count_parameters(config: PreTrainedConfig, saved_bytes: int) -> int:
    return saved_bytes // int(getattr(config.dtype, "itemsize", 4))


def where_it_fits(model: Footprint, gpu: torch.device) -> torch.device:
    """The GPU if that leaves room for the encoders, whether or not they are loaded yet."""
    encoders = _ENCODER_PARAMETERS * inference_dtype(gpu).itemsize
    room = max(0, _free_memory(gpu) - max(0, encoders - _held_memory(gpu)))
    if model.needs(gpu) <= room:
        return gpu
    warn(
        f"{model.name} runs on the CPU, which is slower. It needs {_gb(model.needs(gpu))} of "
        f"memory on {gpu}, and {_gb(room)} are free beside the other stages."
    )
    return torch.device("cpu")


def require_free_memory(model: Footprint, device: torch.device) -> None:
    """The system would otherwise kill the whole server, with no word of why."""
    if model.needs(device) > (free := _free_memory(device)):
        raise ModelUnavailableError(
            f"{model.name} needs {_gb(model.needs(device))} of memory on {device}, "
            f"and {_gb(free)} are free."
        )


def require_capacity(model: Footprint, devices: list[torch.device]) -> None:
    """Refuse a model that would fit on none of them, even with every other program closed."""
    if all(model.needs(device) > _capacity(device) for device in devices):
        lacks = (
            f"{_gb(model.needs(device))} of memory on {device}, which has {_gb(_capacity(device))}"
            for device in dict.fromkeys(devices)
        )
        raise ModelUnavailableError(f"{model.name} needs {', or '.join(lacks)}.")


def _free_memory(device: torch.device) -> int:
    if device.type == "cuda":
        torch.cuda.empty_cache()  # What torch keeps for reuse would count as taken.
        return torch.cuda.mem_get_info(device)[0]
    if device.type == "mps":
        return min(available_memory(), _capacity(device) - _held_memory(device))
    return available_memory()


def _held_memory(gpu: torch.device) -> int:
    if gpu.type == "cuda":
        return torch.cuda.memory_allocated(gpu)
    return torch.mps.current_allocated_memory()


def _capacity(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[1]
    return torch.mps.recommended_max_memory() if device.type == "mps" else total_memory()


def _gb(size: float) -> str:
    return f"{size / 1e9:.1f} GB"
