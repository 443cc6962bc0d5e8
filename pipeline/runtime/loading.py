"""Load a system's stages once, on first need, and say how that goes."""

import logging
import threading
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Literal, overload

from commonwhy.core.errors import ModelUnavailableError, UserError
from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import SavedStage, Stage
from commonwhy.pipeline.catalog import SystemSpec, find_system
from commonwhy.pipeline.protocols import Conceptor, Generator, Judge, Loadable, Scorer, Validator
from commonwhy.pipeline.runtime.runtime import Loaded, Runtime
from commonwhy.pipeline.stages.chat.model import adviser_of, weights_key
from commonwhy.pipeline.stages.conceptor_settings import AdvisedSettings
from commonwhy.pipeline.stages.graph.index import default_index
from commonwhy.pipeline.stages.second_opinion import OpinionSettings, second_of
from commonwhy.pipeline.system import System


def open_system(
    system: str | SystemSpec, runtime: Runtime | None = None, notify: Notify | None = None
) -> System:
    """A system by its name or folder. No model is loaded yet."""
    spec = find_system(system) if isinstance(system, str) else system
    return System(StageLoader(spec, runtime or Runtime(), notify or (lambda _: None)))


@dataclass(frozen=True)
class StageStatus:
    state: Literal["idle", "waiting", "loading", "ready", "failed"] = "idle"
    message: str = ""

    @property
    def busy(self) -> bool:
        return self.state in ("waiting", "loading")


class StageLoader:
    def __init__(self, spec: SystemSpec, runtime: Runtime, notify: Notify) -> None:
        self.spec, self.runtime, self.notify = spec, runtime, notify
        self.status = dict.fromkeys(spec.cards, StageStatus())
        self._changed = threading.Condition()
        self._loaded: dict[Stage, Loaded] = {}
        self._loading = {stage: threading.Lock() for stage in spec.cards}

    @overload
    def using(self, stage: Literal["validator"]) -> AbstractContextManager[Validator]: ...
    @overload
    def using(self, stage: Literal["conceptor"]) -> AbstractContextManager[Conceptor]: ...
    @overload
    def using(self, stage: Literal["generator"]) -> AbstractContextManager[Generator]: ...
    @overload
    def using(self, stage: Literal["scorer"]) -> AbstractContextManager[Scorer]: ...
    @overload
    def using(self, stage: Literal["judge"]) -> AbstractContextManager[Judge]: ...

    def using(self, stage: Stage) -> AbstractContextManager[Loadable]:
        """The loaded stage, for one call. A model on this machine runs one call at a time."""
        return self._in_turn(stage)

    @contextmanager
    def _in_turn(self, stage: Stage) -> Iterator[Loadable]:
        loaded = self.load(stage)
        with self._loaded[stage].turn:
            yield loaded

    def load(self, stage: Stage) -> Loadable:
        """A load that failed is tried again at the next call."""
        saved = self.spec.saved(stage)

        def notify(message: str) -> None:
            self._set(stage, StageStatus("loading", message))
            self.notify(message)

        with self._loading[stage]:
            if stage not in self._loaded:
                self._set(stage, StageStatus("loading", "Starting"))
                try:
                    loaded = self.runtime.load(saved, notify)
                    self._load_second_opinion(stage, notify)
                    self._loaded[stage] = loaded
                # An interrupt too, or the next call would wait for a load that has ended.
                except BaseException as error:
                    self._set(stage, StageStatus("failed", str(error)))
                    raise
            self._set(stage, StageStatus("ready"))
        return self._loaded[stage].stage

    def _chat_models(self) -> dict[Stage, SavedStage]:
        """The chat models that its stages load on this machine, the generator's first."""
        found: dict[Stage, SavedStage] = {}
        saved = self.spec.stages.get("generator")
        if saved and saved.card.settings.kind == "chat" and not saved.card.runs_on_a_server:
            found["generator"] = saved
        saved = self.spec.stages.get("conceptor")
        if saved and isinstance(saved.card.settings, AdvisedSettings):
            found["conceptor"] = adviser_of(saved)
        return found

    def _load_second_opinion(self, stage: Stage, notify: Notify) -> None:
        """On the stage's model it costs only the reading of its prompt, which is done once."""
        validator = self.spec.stages.get("validator")
        if not (validator and isinstance(validator.card.settings, OpinionSettings)):
            return
        second = second_of(validator)
        key, models = weights_key(second.card), self._chat_models()
        # Where both share it, this waits for the generator, so that concepts come sooner.
        if stage == next((one for one in models if weights_key(models[one].card) == key), None):
            self.runtime.load(second, notify)

    def expect(self, stages: Collection[Stage]) -> None:
        """These are about to be loaded in turn. A chat model takes longest, so it starts now."""
        self._give_head_start([stage for stage in stages if self.status[stage].state == "idle"])

    def _give_head_start(self, stages: Collection[Stage]) -> None:
        """To one model only, since the check for room doesn't count another."""
        if due := [saved for stage, saved in self._chat_models().items() if stage in stages]:
            self.runtime.expect(due[0])

    def start_loading(self, stages: Collection[Stage]) -> None:
        """Load those that the system has in the background, trying again what failed before."""
        with self._changed:
            due = [
                stage
                for stage, status in self.status.items()
                if stage in stages and status.state in ("idle", "failed")
            ]
            self.status.update(dict.fromkeys(due, StageStatus("waiting")))
        if due:
            threading.Thread(target=self._load_each, args=[due], daemon=True).start()

    def _load_each(self, stages: list[Stage]) -> None:
        self._give_head_start(stages)
        for stage in stages:
            try:
                self.load(stage)
            except UserError as error:
                logging.getLogger(__name__).warning("%s", error)
            except Exception:
                # The stage's status says so on the page, and the other stages can still work.
                logging.getLogger(__name__).exception("The %s failed to load.", stage)

    def _set(self, stage: Stage, status: StageStatus) -> None:
        with self._changed:
            self.status[stage] = status
            self._changed.notify_all()

    def is_ready(self, stage: Stage) -> bool:
        return self.status.get(stage, StageStatus()).state == "ready"

    def loading_messages(self, stage: Stage) -> Iterator[str]:
        """Wait while another thread loads the stage, saying how that goes. Raise if it fails."""
        while message := self._waiting_for(stage):
            yield message
            with self._changed:
                self._changed.wait_for(lambda: self._waiting_for(stage) != message)
        if (status := self.status[stage]).state == "failed":
            raise ModelUnavailableError(status.message)

    def _waiting_for(self, stage: Stage) -> str | None:
        if not (status := self.status[stage]).busy:
            return None
        under_way = (found.message for found in self.status.values() if found.state == "loading")
        return status.message or next(under_way, "Starting")

    def provenance(self) -> str:
        """What a study records of the system, once it has run."""
        told = {stage: loaded.stage.provenance() for stage, loaded in self._loaded.items()}
        parts = [
            self.runtime.device_name,
            self.spec.version(),
            *(f"{stage}: {text}" for stage, text in told.items() if text),
        ]
        return "; ".join(filter(None, parts))

    def identity(self) -> str:
        """All that the system's results depend on, for telling its saved work from another's."""
        graph = self.runtime.graph or default_index()
        on_graph = any(card.settings.kind == "graph" for card in self.spec.cards.values())
        edges = (
            (graph.stat().st_size, graph.stat().st_mtime) if on_graph and graph.is_file() else None
        )
        return repr((self.spec, self.spec.version(), edges, self.spec.sends_to, self._unpinned()))

    def _unpinned(self) -> list[tuple[str, int, float]]:
        """The files of a local chat model whose card names no revision, which can change."""
        card = self.spec.cards.get("generator")
        if not card or card.settings.kind != "chat" or card.base_revision or self.spec.sends_to:
            return []
        self.runtime.prepare(self.spec.saved("generator"), self.notify)
        files = sorted(self.runtime.fetch_base(card).glob("*.safetensors"))
        return [(str(path), path.stat().st_size, path.stat().st_mtime) for path in files]
