"""What every page works with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from commonwhy.annotation.store.database import Database
from commonwhy.workflows.study.child_process import run_in_child

if TYPE_CHECKING:
    from commonwhy.pipeline.runtime.served import ServedSystems

Result = TypeVar("Result")


@dataclass(frozen=True)
class Site:
    studies: Database | None  # None in a demo.
    served: "ServedSystems | None"  # None under --no-models.
    comve_folder: Path
    # A notebook's secret. Whoever puts it at the start of the path is the researcher.
    key: str = ""
    # The start of the path, for a proxy that passes it on.
    prefix: str = ""

    @property
    def is_demo(self) -> bool:
        return self.studies is None

    @property
    def database(self) -> Database:
        """For a page that guests can't open."""
        assert self.studies is not None
        return self.studies

    def require_systems(self) -> "ServedSystems":
        """For a page that is declared to need models."""
        assert self.served is not None
        return self.served

    def in_child(self, job: Callable[..., Result], *arguments: Any) -> Result:
        return run_in_child(self.database, job, *arguments)
