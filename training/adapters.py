"""Add LoRA adapters to a model, and save what was trained."""

import json
import re
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file

from commonwhy.core.errors import UserError
from commonwhy.pipeline.runtime.models import Model
from commonwhy.training.recipes import Lora

_LAYER_NUMBER = re.compile(r"\.(?:layer|layers|block)\.(\d+)\.")


def add_adapters(model: Model, lora: Lora) -> Model:
    layer_of = {
        name: int(found[1])
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear) and (found := _LAYER_NUMBER.search(name))
    }
    if lora.decoder_attention_only:
        layer_of = {
            name: layer
            for name, layer in layer_of.items()
            if re.search(r"decoder.*(attention|attn)", name, re.IGNORECASE)
        }
    if not layer_of:
        raise UserError(f"{type(model).__name__} has no layers that this recipe can adapt.")
    lowest = int((max(layer_of.values()) + 1) * (1 - lora.top_share))
    targets = [name for name, layer in layer_of.items() if layer >= lowest]
    config = LoraConfig(r=lora.rank, lora_alpha=2 * lora.rank, target_modules=targets)
    return get_peft_model(model, config)


def save_adapters(model: Model, folder: Path, base_model: str) -> None:
    """Write peft's format in fp16, which halves the size, naming the base as the user did."""
    weights = get_peft_model_state_dict(model, save_embedding_layers=False)
    halved = {name: weight.half().cpu().contiguous() for name, weight in weights.items()}
    save_file(halved, folder / "adapter_model.safetensors")
    config = model.peft_config["default"]
    described = {
        "peft_type": "LORA",
        "base_model_name_or_path": base_model,
        "r": config.r,
        "lora_alpha": config.lora_alpha,
        "target_modules": sorted(config.target_modules),
    }
    (folder / "adapter_config.json").write_text(json.dumps(described, indent=2) + "\n")
