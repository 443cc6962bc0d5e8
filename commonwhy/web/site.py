"""What every page works with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from commonwhy.annotation.database import Database
from commonwhy.pipeline.shelf import Shelf
from commonwhy.study.child import run_in_child

Result = TypeVar("Result")


@dataclass(frozen=True)
class Site:
    database: Database
    shelf: Shelf | None  # None under --no-models.
    comve_folder: Path

    def in_child(self, job: Callable[..., Result], *arguments: Any) -> Result:
        return run_in_child(self.database, job, *arguments)
