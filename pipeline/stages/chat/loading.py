"""Load a chat model on this machine, in the form that suits the device."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import torch
import transformers
from safetensors import SafetensorError

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import Card, weights_hash
from commonwhy.pipeline.quantised.decoder import Decoder, converted_decoder
from commonwhy.pipeline.quantised.decoder_graph import is_supported
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.runtime.devices import chat_dtype
from commonwhy.pipeline.runtime.memory import available_memory
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.chat.local import LocalModel, QuantisedModel, TransformersModel
from commonwhy.pipeline.stages.chat.settings import ChatSettings

# For the activations and the KV cache, beside the weights.
_HEADROOM = 1.2
_LOAD_ERRORS = (OSError, ValueError, KeyError, ImportError, SafetensorError)


def prepare_local(card: Card, bits: int, runtime: Runtime, notify: Notify) -> Path | None:
    """Download the model. Where it is to run quantised, convert it, and return that folder."""
    source = runtime.fetch_base(card, notify)
    try:
        config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
        if runtime.device.type != "cpu" or runtime.plain or not is_supported(config):
            return None
        return converted_decoder(card.model_name, source, _revision(source), config, bits, notify)
    except _LOAD_ERRORS as error:
        raise _not_loaded(card, error) from error


def load_local(card: Card, settings: ChatSettings, runtime: Runtime) -> LocalModel:
    return _load_weights(card, settings.bits, runtime)(settings)


def prepare_for_stage(card: Card, bits: int, runtime: Runtime, notify: Notify) -> None:
    with _offering_light():
        prepare_local(card, bits, runtime, notify)


def load_for_stage(card: Card, settings: ChatSettings, runtime: Runtime) -> LocalModel:
    """Stages that prompt the same model share one copy of its weights."""
    key = (card.base_model, card.base_revision, settings.bits)
    with _offering_light():
        return runtime.shared(key, partial(_load_weights, card, settings.bits, runtime))(settings)


@contextmanager
def _offering_light() -> Iterator[None]:
    try:
        yield
    except ModelUnavailableError as error:
        # The same error, since its class tells a failed download from the rest.
        error.args = (f"{error} The system light needs no chat model.",)
        raise


def _load_weights(card: Card, bits: int, runtime: Runtime) -> Callable[[ChatSettings], LocalModel]:
    """Returns what puts a prompt on them."""
    source, device = runtime.fetch_base(card), runtime.device
    facts: dict[str, object] = {"model": card.model_name, "revision": _revision(source)}
    if converted := prepare_local(card, bits, runtime, lambda _: None):
        _require_memory(card, _size(converted, "decoder.*"), device)
        config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
        facts["precision"] = f"{bits}-bit weights"
        return partial(QuantisedModel, Decoder(converted, source, config), source, facts)
    _require_memory(card, _size_when_loaded(source, device), device)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModelForCausalLM.from_pretrained(
            source,
            dtype=chat_dtype(device, runtime.plain),
            device_map=device,
            trust_remote_code=False,
        )
    except _LOAD_ERRORS as error:
        raise _not_loaded(card, error) from error
    facts["precision"] = str(model.dtype).removeprefix("torch.")
    return partial(TransformersModel, model.eval(), threading.Lock(), source, facts)


def _revision(source: Path) -> str:
    return hub.revision_of(source) or f"local weights {weights_hash(source)}"


def _size(folder: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in folder.glob(pattern))


def _size_when_loaded(source: Path, device: torch.device) -> int:
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    halved = device.type != "cpu" and config.dtype == torch.float32
    return _size(source, "model*.safetensors") // (2 if halved else 1)


def _require_memory(card: Card, weights: int, device: torch.device) -> None:
    """The system would otherwise kill the whole server, with no word of why."""
    on_gpu = device.type == "cuda"
    if on_gpu:
        torch.cuda.empty_cache()  # What torch keeps for reuse would count as taken.
    free = torch.cuda.mem_get_info(device)[0] if on_gpu else available_memory()
    if weights * _HEADROOM > free:
        raise ModelUnavailableError(
            f"{card.model_name} needs {weights * _HEADROOM / 1e9:.1f} GB of memory on {device}, "
            f"and {free / 1e9:.1f} GB are free."
        )


def _not_loaded(card: Card, error: Exception) -> ModelUnavailableError:
    return ModelUnavailableError(
        f"Could not load {card.model_name} as a chat model: {first_line(error)}."
    )
