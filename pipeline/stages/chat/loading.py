"""Load a chat model on this machine, in the form that suits the device."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import transformers
from safetensors import SafetensorError

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import Card, SavedStage, weights_hash
from commonwhy.pipeline.quantised.decoder import Decoder, converted_decoder
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.runtime.adapters import Adapter, read_adapter
from commonwhy.pipeline.runtime.devices import chat_dtype
from commonwhy.pipeline.runtime.models import NO_REMOTE_CODE
from commonwhy.pipeline.runtime.placement import bytes_in, require_free_memory
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.chat.local import LocalModel, QuantisedModel, TransformersModel
from commonwhy.pipeline.stages.chat.settings import ChatSettings
from commonwhy.pipeline.stages.chat.suitability import (
    check_download,
    footprint,
    is_quantised_on_cpu,
    not_loaded,
    read_config,
)

_LOAD_ERRORS = (OSError, ValueError, KeyError, ImportError, SafetensorError)


def prepare_local(card: Card, bits: int, runtime: Runtime, notify: Notify) -> Path | None:
    """Download the model. Where it is to run quantised, convert it, and return that folder."""
    check = partial(check_download, card, bits, runtime)
    source = runtime.fetch(card.base_model, card.base_revision, notify, check)
    config = read_config(card, source)
    device = runtime.device_for(footprint(card, config, bits, runtime, bytes_in(source)))
    if device.type != "cpu" or not is_quantised_on_cpu(config, runtime):
        return None
    try:
        return converted_decoder(card.model_name, source, _revision(source), config, bits, notify)
    except _LOAD_ERRORS as error:
        raise not_loaded(card, first_line(error)) from error


def load_local(card: Card, settings: ChatSettings, runtime: Runtime) -> LocalModel:
    return _load_weights(card, settings.bits, runtime)(settings, None)


def prepare_for_stage(card: Card, bits: int, runtime: Runtime, notify: Notify) -> None:
    with _offering_light():
        prepare_local(card, bits, runtime, notify)


def load_for_stage(saved: SavedStage, settings: ChatSettings, runtime: Runtime) -> LocalModel:
    """Stages that prompt the same model share one copy of its weights, whatever their adapters."""
    card = saved.card
    adapter = read_adapter(saved.folder) if card.weights == "lora" else None
    key = (card.base_model, card.base_revision, settings.bits)
    with _offering_light():
        prompted = runtime.shared(key, partial(_load_weights, card, settings.bits, runtime))
        return prompted(settings, adapter)


@contextmanager
def _offering_light() -> Iterator[None]:
    try:
        yield
    except ModelUnavailableError as error:
        # The same error, since its class tells a failed download from the rest.
        error.args = (f"{error} The system light needs no chat model.",)
        raise


def _load_weights(
    card: Card, bits: int, runtime: Runtime
) -> Callable[[ChatSettings, Adapter | None], LocalModel]:
    """Returns what puts a prompt and an adapter on them."""
    converted = prepare_local(card, bits, runtime, lambda _: None)
    source = runtime.fetch_base(card)
    config = read_config(card, source)
    size = footprint(card, config, bits, runtime, bytes_in(source))
    device = runtime.device_for(size)
    require_free_memory(size, device)
    facts: dict[str, object] = {
        "model": card.model_name,
        "revision": _revision(source),
        "device": str(device),
    }
    if converted:
        facts["precision"] = f"{bits}-bit weights"
        return partial(QuantisedModel, Decoder(converted, source, config), source, facts)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModelForCausalLM.from_pretrained(
            source, dtype=chat_dtype(device, runtime.plain), device_map=device, **NO_REMOTE_CODE
        )
    except _LOAD_ERRORS as error:
        raise not_loaded(card, first_line(error)) from error
    facts["precision"] = str(model.dtype).removeprefix("torch.")
    return partial(TransformersModel, model.eval(), runtime.turn_on(device), source, facts)


def _revision(source: Path) -> str:
    return hub.revision_of(source) or f"local weights {weights_hash(source)}"
