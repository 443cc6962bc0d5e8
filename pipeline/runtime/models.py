"""Load base models, and put trained weights on them."""

from pathlib import Path
from typing import Any, Literal

import torch
import transformers
from safetensors import SafetensorError

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.pipeline.cards import Card, Stage
from commonwhy.pipeline.runtime.devices import inference_dtype

# The Auto classes hand out types that transformers doesn't describe to a type checker.
Model = Any

Role = Stage | Literal["sentence encoder", "named-entity model"]

# For every `from_pretrained` of a model. On CUDA, transformers would otherwise swap layers for
# unpinned code from the hub, which needs a connection and a C compiler.
NO_REMOTE_CODE: dict[str, Any] = {"trust_remote_code": False, "use_kernels": False}

_LOADERS: dict[Role, Any] = {
    "validator": transformers.AutoModelForSequenceClassification,
    "scorer": transformers.AutoModelForSequenceClassification,
    "judge": transformers.AutoModelForSequenceClassification,
    "conceptor": transformers.AutoModelForMaskedLM,
    "generator": transformers.AutoModelForSeq2SeqLM,
    "sentence encoder": transformers.AutoModel,
    "named-entity model": transformers.AutoModelForTokenClassification,
}


def load_base(role: Role, folder: Path) -> Model:
    """The model in fp32 on the CPU, whatever it was saved in."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = _LOADERS[role].from_pretrained(folder, dtype=torch.float32, **NO_REMOTE_CODE)
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelUnavailableError(
            f"Could not load {folder} as a {role}: {first_line(error)}."
        ) from error
    return model


def empty_model(role: Role, folder: Path) -> Model:
    """The model's layers, with no weights in them."""
    transformers.logging.set_verbosity_error()
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    with torch.device("meta"):
        return _LOADERS[role].from_config(config, dtype=torch.float32, trust_remote_code=False)


def put_adapter(model: Model, folder: Path) -> Model:
    # Here, since a start with converted models has no use for it.
    from peft import PeftModel

    try:
        if not isinstance(model, PeftModel):
            return PeftModel.from_pretrained(model, folder, torch_device="cpu")
        # Training goes on from these weights, in the adapter that it has made.
        model.load_adapter(folder, "default", torch_device="cpu")
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise ModelUnavailableError(
            f"Could not put the weights in {folder} on their base model: {first_line(error)}."
        ) from error
    return model


def ready_on(model: Model, device: torch.device) -> Model:
    return model.to(device=device, dtype=inference_dtype(device)).eval()


def weights_of(folder: Path, card: Card, base_folder: Path) -> tuple[Path, Path | None]:
    """The folders of a trained stage's whole model, and of any adapter on it."""
    whole = folder if card.weights == "full" else base_folder
    return whole, folder if card.weights == "lora" else None


def load_merged(role: Role, folder: Path, adapter: Path | None) -> Model:
    """The model in fp32 on the CPU, with the adapter merged in."""
    model = load_base(role, folder)
    return (put_adapter(model, adapter).merge_and_unload() if adapter else model).eval()


def load_trained(folder: Path, card: Card, base_folder: Path) -> Model:
    return load_merged(card.settings.stage, *weights_of(folder, card, base_folder))
