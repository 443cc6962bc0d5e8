"""What a chat model's small files tell, before its weights are downloaded or read."""

from pathlib import Path

import transformers

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.quantised.decoder_source import is_supported
from commonwhy.pipeline.runtime.placement import Footprint, count_parameters, require_capacity
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import Tokenizer, load_tokenizer


def check_download(card: Card, bits: int, runtime: Runtime, folder: Path, size: int) -> None:
    """`folder` has all but the weights, which take `size` bytes."""
    config = read_config(card, folder)
    require_chat_template(card.model_name, load_tokenizer(folder))
    require_capacity(footprint(card, config, bits, runtime, size), runtime.allowed_devices)


def read_config(card: Card, folder: Path) -> transformers.PreTrainedConfig:
    """Refuses a model that is no causal language model."""
    config: transformers.PreTrainedConfig
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, KeyError) as error:
        raise not_loaded(card, first_line(error)) from error
    if config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise not_loaded(card, f"its architecture is {config.model_type}")
    return config


def require_chat_template(name: object, tokenizer: Tokenizer) -> None:
    if not tokenizer.chat_template:
        raise ModelUnavailableError(
            f"{name} has no chat template. Choose an instruction-tuned model."
        )


def is_quantised_on_cpu(config: transformers.PreTrainedConfig, runtime: Runtime) -> bool:
    return runtime.quantises and is_supported(config)


def footprint(
    card: Card, config: transformers.PreTrainedConfig, bits: int, runtime: Runtime, size: int
) -> Footprint:
    parameters = count_parameters(config, size)
    # Each block of 32 rounded weights has a scale of 32 bits.
    on_cpu = parameters * (bits + 1) / 8 if is_quantised_on_cpu(config, runtime) else size
    return Footprint(card.model_name, on_gpu=parameters * 2, on_cpu=on_cpu)


def not_loaded(card: Card, cause: str) -> ModelUnavailableError:
    return ModelUnavailableError(f"Could not load {card.model_name} as a chat model: {cause}.")
