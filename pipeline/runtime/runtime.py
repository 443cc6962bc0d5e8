"""One device, and the models on it. torch is imported only when a stage is first asked for."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import Card, SavedStage
from commonwhy.pipeline.protocols import Loadable
from commonwhy.pipeline.runtime.head_starts import HeadStarts
from commonwhy.pipeline.runtime.memory import collecting_afterwards
from commonwhy.pipeline.runtime.out_of_memory import does_not_fit, is_out_of_memory
from commonwhy.pipeline.stages import find_kind

if TYPE_CHECKING:
    import torch

    from commonwhy.pipeline.runtime.hub import Check
    from commonwhy.pipeline.runtime.models import Model, Role
    from commonwhy.pipeline.runtime.placement import Footprint
    from commonwhy.pipeline.stages.chat.model import ChatModel
    from commonwhy.pipeline.stages.chat.settings import ChatSettings

Shared = TypeVar("Shared")

# transformers patches torch while it loads a model, so two loads must not overlap. One stage
# may load another as a part of itself.
_LOADING = threading.RLock()
# Two threads that import torch's modules at once can deadlock.
_IMPORTING = threading.Lock()
# MPS is not thread-safe, so all loads and calls on it take turns.
_ON_MPS = threading.RLock()


class Loaded:
    def __init__(self, stage: Loadable, lock: AbstractContextManager[object]) -> None:
        self.stage = stage
        # Held for the length of a call.
        self.turn = nullcontext() if stage.thread_safe else lock


class Runtime:
    """With `plain`, each stage is a model of its own in fp32, just as transformers runs it."""

    def __init__(
        self, device: str = "auto", graph: Path | None = None, plain: bool = False
    ) -> None:
        self._asked_device, self.graph, self.plain = device, graph, plain
        # Whether a model on the CPU gets integer weights. Without them it runs a GPU's code.
        self.quantises = not plain
        # Gets ConceptNet if it is missing. It is set only once a user has asked for that.
        self.download_graph: Callable[[Notify], object] | None = None
        self.head_starts = HeadStarts()
        self._fetched: dict[tuple[str, str | None], Path] = {}
        self._shared: dict[Hashable, object] = {}
        self._placed: dict[Footprint, torch.device] = {}

    @cached_property
    def device(self) -> "torch.device":
        from commonwhy.pipeline.runtime.devices import choose_device

        with _ON_MPS:  # Trying a device runs on it.
            return choose_device(self._asked_device)

    @property
    def device_name(self) -> str | None:
        """None until a stage has asked for the device."""
        return str(self.device) if "device" in vars(self) else None

    @property
    def allowed_devices(self) -> list["torch.device"]:
        """A device that the user named is never swapped for another."""
        import torch

        may_move = self._asked_device == "auto" and self.device.type != "cpu"
        return [self.device, torch.device("cpu")] if may_move else [self.device]

    def device_for(self, model: "Footprint", loading: bool = False) -> "torch.device":
        """Where a generator runs. Its stages prepare for one answer, which `loading` checks."""
        from commonwhy.pipeline.runtime.placement import where_it_fits

        if len(self.allowed_devices) == 1:
            return self.device
        with _LOADING:
            if model not in self._placed:
                self._placed[model] = where_it_fits(model, self.device)
            elif loading and self._placed[model].type != "cpu":
                # Another model, or another copy of this one, may have taken the room since.
                return where_it_fits(model, self.device)
            return self._placed[model]

    def turn_on(self, device: "torch.device") -> AbstractContextManager[object]:
        """The lock for the calls of one model, whether a stage makes them or a model rater."""
        return _ON_MPS if device.type == "mps" else threading.Lock()

    def expect(self, saved: SavedStage) -> None:
        """A chat model on this machine is about to be needed, after other stages."""
        # Whatever goes wrong here, the load itself reports.
        with _IMPORTING, collecting_afterwards(), suppress(Exception):
            from commonwhy.pipeline.stages.chat.head_start import begin_opening

            begin_opening(saved, self)

    def prepare(self, saved: SavedStage, notify: Notify) -> type[Loadable]:
        """Download and convert what the stage needs, and return its class."""
        with _IMPORTING, collecting_afterwards():
            # A device that isn't there is refused before gigabytes are downloaded.
            if not (saved.card.runs_on_a_server or saved.card.settings.kind == "function"):
                _ = self.device
            kind = find_kind(saved.card.settings.stage, saved.card.settings.kind).stage
        kind.prepare(saved, self, notify)
        return kind

    def load(self, saved: SavedStage, notify: Notify) -> Loaded:
        """Systems that have a stage in common share it."""
        key = repr(saved)
        if key not in self._shared:
            kind = self.prepare(saved, notify)
            with self._loading(saved.card, notify) as lock:
                self.shared(key, lambda: Loaded(kind.load(saved, self), lock))
        return cast(Loaded, self._shared[key])

    def load_chat_model(self, card: Card, settings: "ChatSettings", notify: Notify) -> "ChatModel":
        """For other work than a stage's. It is not kept, so its memory is freed with it."""
        if settings.remote:
            from commonwhy.pipeline.stages.chat.remote import RemoteModel

            return RemoteModel(card.base_model, settings)
        with _IMPORTING, collecting_afterwards():
            _ = self.device
            from commonwhy.pipeline.stages.chat.loading import load_local, prepare_local
        prepare_local(card, settings.bits, self, notify)
        with self._loading(card, notify):
            return load_local(card, settings, self)

    @contextmanager
    def _loading(self, card: Card, notify: Notify) -> Iterator[AbstractContextManager[object]]:
        """One load's turn. It gives the lock under which that model's calls take turns."""
        notify(f"Loading {card.model_name}")
        lock = _ON_MPS if self.device_name == "mps" else threading.RLock()
        try:
            with _LOADING, lock, collecting_afterwards():
                yield lock
        except Exception as error:
            if is_out_of_memory(error):
                what = f"to load {card.model_name}"
                raise does_not_fit(what, self.device_name or "cpu") from None
            raise

    def fetch(
        self,
        name: str,
        revision: str | None,
        notify: Notify | None = None,
        check: "Check | None" = None,
    ) -> Path:
        """The folder of a model from the hub, downloaded if need be."""
        from commonwhy.pipeline.runtime import hub

        if (name, revision) not in self._fetched:
            self._fetched[name, revision] = hub.fetch(name, revision, notify, check)
        return self._fetched[name, revision]

    def fetch_base(self, card: Card, notify: Notify | None = None) -> Path:
        return self.fetch(card.base_model, card.base_revision, notify)

    def shared(self, key: Hashable, make: Callable[[], Shared]) -> Shared:
        """What several stages use, such as one base model, made once. For use within `load`."""
        if key not in self._shared:
            self._shared[key] = make()
        return cast(Shared, self._shared[key])

    def encoder(self, role: "Role", folder: Path, adapter: Path | None = None) -> "Model":
        """As `placed` gives it, with the adapter merged in. In int8 it is rounded only once."""
        from commonwhy.pipeline.quantised.encoder import load_int8_encoder
        from commonwhy.pipeline.quantised.linear import has_int8
        from commonwhy.pipeline.runtime.models import load_merged

        load = load_int8_encoder if self.quantises and has_int8(self.device) else load_merged
        return self.placed(load(role, folder, adapter))

    def placed(self, model: "Model") -> "Model":
        """The model on the device, in the form that runs fastest there."""
        from commonwhy.pipeline.quantised.linear import has_int8, quantise_layers
        from commonwhy.pipeline.runtime.deberta import trim_relative_positions
        from commonwhy.pipeline.runtime.models import ready_on

        if self.plain:
            return model.to(self.device).eval()
        trim_relative_positions(model)
        if self.quantises and has_int8(self.device):
            quantise_layers(model)
        return ready_on(model, self.device)
