"""A step is one measurement, declared by its settings."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Step(ABC):
    @property
    @abstractmethod
    def name(self) -> str:
        """The stem of its result file."""

    @abstractmethod
    def work(self) -> Mapping[str, float]:
        """Minutes on two CPU cores for each piece of it. Steps share the pieces of one name."""

    @property
    def uses_graph(self) -> bool:
        return False

    def needs(self) -> tuple["Step", ...]:
        """The steps whose results it reads."""
        return ()

    def settings(self) -> dict[str, Any]:
        """All that its result hangs on, the data aside. With other settings it is run again."""
        return asdict(self)


def in_order(steps: Iterable[Step]) -> list[Step]:
    """Each step once, after those that it needs."""
    return list(dict.fromkeys(found for step in steps for found in (*in_order(step.needs()), step)))


def minutes(steps: Iterable[Step]) -> float:
    return sum({name: cost for step in steps for name, cost in step.work().items()}.values())
