"""The language models that the CPU's decoder knows, and the reading of their saved weights."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import safe_open
from transformers import PreTrainedConfig

EMBEDDINGS = "model.embed_tokens.weight"
# This many weights share a scale, and so do this many activations when they are rounded to 8 bits.
BLOCK = 32


def is_supported(config: PreTrainedConfig) -> bool:
    if config.model_type not in ("llama", "smollm3", "qwen2", "qwen3"):
        return False
    inputs = (config.hidden_size, config.intermediate_size, _heads_width(config))
    return (
        config.hidden_act == "silu"
        and config.rope_parameters["rope_type"] in ("default", "llama3")
        and not any(size % (2 * BLOCK) for size in inputs)
        and not getattr(config, "use_sliding_window", False)
        and not hasattr(config, "quantization_config")
    )


def _heads_width(config: PreTrainedConfig) -> int:
    return int(config.num_attention_heads * head_width(config))


def head_width(config: PreTrainedConfig) -> int:
    usual = config.hidden_size // config.num_attention_heads
    return int(getattr(config, "head_dim", None) or usual)


def weight_files(folder: Path) -> dict[str, Path]:
    """Each weight's name, with the file that holds it."""
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("model*.safetensors")):
        with safe_open(path, "pt") as file:
            files |= dict.fromkeys(file.keys(), path)
    return files


def read_weight(files: Mapping[str, Path], name: str) -> torch.Tensor:
    """Mapped from its file, in the precision that it was saved in."""
    with safe_open(files[name], "pt") as file:
        weight: torch.Tensor = file.get_tensor(name)
        return weight
