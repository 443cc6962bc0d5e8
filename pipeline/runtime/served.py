"""The systems that a server offers, each loaded once, in the background."""

from collections.abc import Collection
from pathlib import Path

from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.catalog import NAMED_SYSTEMS
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.graph.index import default_index
from commonwhy.pipeline.system import System


class ServedSystems:
    def __init__(
        self,
        *given: str | System,
        device: str = "auto",
        graph: Path | None = None,
        public: bool = False,
    ) -> None:
        """The bundled systems are offered after these. The first is the default.

        A `System` brings the models that it has loaded. `public` leaves out the bundled ones that
        are too large to load for a stranger, or that lack their graph.
        """
        runtimes = (one.stages.runtime for one in given if isinstance(one, System))
        runtime = next(runtimes, Runtime(device, graph))
        asked = [open_system(one, runtime) if isinstance(one, str) else one for one in given]
        # Visitors choose by these names only, so none can choose a folder, a model or an address.
        self.systems: dict[str, System] = {}
        for system in (*asked, *(open_system(name, runtime) for name in NAMED_SYSTEMS)):
            if self.systems.setdefault(name := system.spec.name, system).spec != system.spec:
                raise UserError(f"Two different systems are called {name}. Rename one.")
        self.default = next(iter(self.systems))
        unasked = set(NAMED_SYSTEMS) - {self.default, *(system.spec.name for system in asked)}
        # These take gigabytes each, so a page runs them only when someone asks for them.
        self.on_request = {"best", "light"} & unasked
        if public:
            lacking = set() if (graph or default_index()).is_file() else {"paper-kg"} & unasked
            for name in self.on_request | lacking:
                del self.systems[name]
        # The systems that send statements to a server, each with its host.
        self.servers = {n: host for n, s in self.systems.items() if (host := s.spec.sends_to)}

    def get(self, name: str) -> System:
        if name not in self.systems:
            raise UserError(f"There is no system {name!r} here.")
        return self.systems[name]

    def start_loading(self, name: str, stages: Collection[Stage] | None = None) -> None:
        """By default, the stages that explain a statement."""
        system = self.get(name)
        system.stages.start_loading(system.spec.explaining_stages if stages is None else stages)

    def awaiting_conceptnet(self) -> list[str]:
        """The systems that lack only its download. One with a graph of its own is not."""
        return [
            name
            for name, system in self.systems.items()
            if any(card.settings.kind == "graph" for card in system.spec.cards.values())
            and not (system.stages.runtime.graph or default_index().is_file())
        ]

    def ready(self, name: str, stages: Collection[Stage], notify: Notify) -> System:
        """Wait for those of the stages that the system has, passing on how their loading goes."""
        self.start_loading(name, stages)
        system = self.get(name)
        for stage in filter(system.spec.has, stages):
            for message in system.stages.loading_messages(stage):
                notify(message)
        return system
