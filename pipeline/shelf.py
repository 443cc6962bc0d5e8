"""The systems that a server offers, each loaded once, in the background."""

import logging
import threading
import time

from commonwhy.core.errors import UserError
from commonwhy.pipeline.catalog import NAMED_SYSTEMS, find_system
from commonwhy.pipeline.system import Report, Runtime, System


class Shelf:
    def __init__(self, default: str, device: str = "auto") -> None:
        runtime = Runtime(device)
        specs = [find_system(name) for name in (default, *NAMED_SYSTEMS)]
        self.default = specs[0].name
        # Visitors choose by these names only, so none can make the server read a folder.
        self.systems: dict[str, System] = {}
        for spec in specs:
            self.systems.setdefault(spec.name, System(spec, runtime))
        self._loaders: dict[str, threading.Thread] = {}
        self._lock = threading.Lock()

    def get(self, name: str) -> System:
        if name not in self.systems:
            raise UserError(f"There is no system {name!r} here.")
        return self.systems[name]

    def start_loading(self, name: str) -> None:
        """Load what the system lacks, trying again what failed before."""
        system = self.get(name)
        with self._lock:
            if name in self._loaders and self._loaders[name].is_alive():
                return
            system.forget_failures()
            self._loaders[name] = threading.Thread(target=_load, args=[system], daemon=True)
            self._loaders[name].start()

    def ready_to_generate(self, name: str, report: Report) -> System:
        """Wait for the stages that a study needs, passing on how their loading goes."""
        system = self.get(name)
        system.require("generator")
        self.start_loading(name)
        for stage in system.spec.cards.keys() - {"validator"}:
            while (status := system.status[stage]).state in ("waiting", "loading"):
                busy = (
                    found.message for found in system.status.values() if found.state == "loading"
                )
                report(next(busy, "Starting"))
                time.sleep(0.5)
            if status.state == "failed":
                raise UserError(status.message)
        return system


def _load(system: System) -> None:
    for stage in system.spec.cards:
        try:
            system.load(stage)
        except UserError as error:
            logging.getLogger(__name__).warning("%s", error)
        except Exception:
            # The stage's status says so on the page, and the other stages can still work.
            logging.getLogger(__name__).exception("The %s failed to load.", stage)
