"""Load a chat model on this machine, in the form that suits the device."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import Card, SavedStage
from commonwhy.pipeline.quantised.cache import model_identity
from commonwhy.pipeline.quantised.decoder import Decoder, converted_decoder
from commonwhy.pipeline.quantised.sessions import open_session
from commonwhy.pipeline.runtime.devices import chat_dtype
from commonwhy.pipeline.runtime.models import NO_REMOTE_CODE
from commonwhy.pipeline.runtime.placement import bytes_in, require_free_memory
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import Tokenizer, load_tokenizer
from commonwhy.pipeline.stages.chat.local import (
    ChatBase,
    LocalModel,
    QuantisedModel,
    TransformersModel,
)
from commonwhy.pipeline.stages.chat.model import weights_key
from commonwhy.pipeline.stages.chat.settings import ChatSettings
from commonwhy.pipeline.stages.chat.suitability import (
    check_download,
    footprint,
    is_quantised_on_cpu,
    not_loaded,
    read_config,
    require_chat_template,
)

_LOAD_ERRORS = (OSError, ValueError, KeyError, ImportError, SafetensorError)


def prepare_local(card: Card, bits: int, runtime: Runtime, notify: Notify) -> None:
    """Download the model. Where it is to run quantised, convert it."""
    check = partial(check_download, card, bits, runtime)
    source = runtime.fetch(card.base_model, card.base_revision, notify, check)
    config = read_config(card, source)
    device = runtime.device_for(footprint(card, config, bits, runtime, bytes_in(source)))
    _converted(card, bits, runtime, device, notify)


def _converted(
    card: Card, bits: int, runtime: Runtime, device: torch.device, notify: Notify
) -> Path | None:
    source = runtime.fetch_base(card)
    config = read_config(card, source)
    if device.type != "cpu" or not is_quantised_on_cpu(config, runtime):
        return None
    try:
        return converted_decoder(card.model_name, source, config, bits, notify)
    except _LOAD_ERRORS as error:
        raise not_loaded(card, first_line(error)) from error


def load_local(card: Card, settings: ChatSettings, runtime: Runtime) -> LocalModel:
    return _load_weights(card, settings.bits, runtime)(settings)


def prepare_for_stage(card: Card, bits: int, runtime: Runtime, notify: Notify) -> None:
    with _offering_light():
        prepare_local(card, bits, runtime, notify)


def load_for_stage(saved: SavedStage, settings: ChatSettings, runtime: Runtime) -> LocalModel:
    """Stages that prompt the same model share one copy of its weights."""
    card = saved.card
    with _offering_light():
        prompted = runtime.shared(
            weights_key(card), partial(_load_weights, card, settings.bits, runtime)
        )
        return prompted(settings)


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
    source = runtime.fetch_base(card)
    config = read_config(card, source)
    size = footprint(card, config, bits, runtime, bytes_in(source))
    device = runtime.device_for(size, loading=True)
    converted = _converted(card, bits, runtime, device, lambda _: None)
    opening = runtime.head_starts.take(converted) if converted else None
    if not opening:
        require_free_memory(size, device)
    tokenizer = load_tokenizer(source)
    require_chat_template(card.model_name, tokenizer)
    facts: dict[str, object] = {
        "model": card.model_name,
        "revision": model_identity(source),
        "device": str(device),
    }
    base = partial(ChatBase, tokenizer, _end_tokens(source, tokenizer))
    if converted:
        facts["precision"] = f"{bits}-bit weights"
        session = opening.result() if opening else open_session(converted, torch.get_num_threads())
        return partial(QuantisedModel, Decoder(session, converted, source, config), base(facts))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModelForCausalLM.from_pretrained(
            source, dtype=chat_dtype(device, runtime.plain), device_map=device, **NO_REMOTE_CODE
        )
    except _LOAD_ERRORS as error:
        raise not_loaded(card, first_line(error)) from error
    facts["precision"] = str(model.dtype).removeprefix("torch.")
    return partial(TransformersModel, model.eval(), runtime.turn_on(device), base(facts))


def _end_tokens(source: Path, tokenizer: Tokenizer) -> set[int]:
    tokens = {tokenizer.eos_token_id}
    if (source / "generation_config.json").is_file():
        tokens |= set(np.ravel(transformers.GenerationConfig.from_pretrained(source).eos_token_id))
    return tokens
