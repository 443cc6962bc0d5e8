"""Load base models, and put trained weights on them."""

from pathlib import Path
from typing import Any

import torch
import transformers
from peft import PeftModel
from safetensors import SafetensorError

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.pipeline.cards import Card, Stage
from commonwhy.pipeline.deberta import trim_relative_positions
from commonwhy.pipeline.devices import inference_dtype

# The Auto classes hand out types that transformers doesn't describe to a type checker.
Model = Any

_LOADERS: dict[Stage, Any] = {
    "validator": transformers.AutoModelForSequenceClassification,
    "conceptor": transformers.AutoModelForMaskedLM,
    "generator": transformers.AutoModelForSeq2SeqLM,
}


def load_base(stage: Stage, folder: Path) -> Model:
    """The model in fp32 on the CPU, whatever it was saved in."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = _LOADERS[stage].from_pretrained(folder, dtype=torch.float32)
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelUnavailableError(
            f"Could not load {folder} as a {stage}: {first_line(error)}."
        ) from error
    trim_relative_positions(model)
    return model


def load_trained(folder: Path, card: Card, base_folder: Path, device: torch.device) -> Model:
    """The trained model, with its adapter merged in, ready to run."""
    model = load_base(card.settings.stage, folder if card.weights == "full" else base_folder)
    if card.weights == "lora":
        try:
            adapted = PeftModel.from_pretrained(model, folder, torch_device="cpu")
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise ModelUnavailableError(
                f"Could not put the weights in {folder} on {card.base_model}: {first_line(error)}."
            ) from error
        model = adapted.merge_and_unload()
    return model.to(device=device, dtype=inference_dtype(device)).eval()
