"""Choose where models run, and in which precision."""

import shutil
from typing import Any, Literal

import torch

from commonwhy.core.errors import UserError, first_line
from commonwhy.core.warnings import warn


def choose_device(name: str = "auto") -> torch.device:
    """The first of CUDA, Apple's MPS and the CPU that works; or the named device, if it does."""
    device = _find_device(name)
    if device.type == "cuda":
        # cuDNN plans its attention anew for each length and thread, and so for each token that is
        # written. On a Hopper card, where torch prefers it, that triples a generator's time.
        torch.backends.cuda.enable_cudnn_sdp(False)
    return device


def _find_device(name: str) -> torch.device:
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    others = ["mps"] * torch.backends.mps.is_available()
    if name == "auto":
        return _first_that_works(["cuda", *cards[1:], *others] if cards else others)
    present = [*["cuda"] * bool(cards), *cards, *others, "cpu"]
    if name not in present:
        raise UserError(f"There is no device {name!r} here. Choose auto, {', '.join(present)}.")
    if name != "cpu" and (fault := _fault_of(name)):
        raise UserError(f"The device {name} doesn't work: {fault}. Choose --device cpu.")
    return torch.device(name)


def _first_that_works(gpus: list[str]) -> torch.device:
    chosen, passed_over = "cpu", []
    for name in gpus:
        if not (fault := _fault_of(name)):
            chosen = name
            break
        passed_over.append(f"{name} doesn't work ({fault})")
    if not gpus and torch.version.cuda is None and shutil.which("nvidia-smi"):
        passed_over.append("this build of torch has no CUDA, though NVIDIA's driver is installed")
    if passed_over:
        warn(f"Running on {chosen}: {'; '.join(passed_over)}.")
    return torch.device(chosen)


def _fault_of(name: str) -> str | None:
    """torch also counts a card whose driver is too old, or for which it has no kernels."""
    try:
        ones = torch.ones(8, 8, device=name)
        total = (ones @ ones).sum().item()
    # A build without CUDA asserts.
    except (RuntimeError, AssertionError) as error:
        return first_line(error)
    return None if total == 8**3 else "it computes wrong results"


def cpu_capabilities() -> dict[str, Any]:
    """Empty in an older torch, which can't tell. Every caller then takes the safe way."""
    return dict(getattr(torch.cpu, "get_capabilities", dict)())


def has_bf16(gpu: torch.device) -> bool:
    if gpu.type == "mps":
        return torch.backends.mps.is_macos_or_newer(14, 0)
    return gpu.type == "cuda" and torch.cuda.get_device_capability(gpu) >= (8, 0)


def inference_dtype(device: torch.device) -> torch.dtype:
    """Never fp16, in which T5 gives NaNs. Training follows this, and is untried in bf16 on MPS."""
    return torch.bfloat16 if device.type != "mps" and has_bf16(device) else torch.float32


def chat_dtype(device: torch.device, plain: bool) -> torch.dtype | Literal["auto"]:
    """16 bits on a GPU, so that `best` fits one of 15 GB. Some models overflow in fp16."""
    if device.type != "cpu":
        return torch.bfloat16 if has_bf16(device) else torch.float16
    if not plain:
        return "auto"  # As it was saved, since fp32 would take twice the memory.
    return torch.bfloat16 if cpu_capabilities().get("avx512_bf16") else torch.float32
