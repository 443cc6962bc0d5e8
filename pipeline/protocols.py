"""What a system asks of each stage: to load itself, then to take a list and give a list."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.events import Stream
from commonwhy.pipeline.results import Assessment, Extraction, Generation, Query, Reason
from commonwhy.pipeline.templates import Template

if TYPE_CHECKING:
    from commonwhy.pipeline.runtime.runtime import Runtime


class Loadable(ABC):
    # Whether calls may overlap. Otherwise they take turns.
    thread_safe = False

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: "Runtime", notify: Notify) -> None:
        """Do the slow work that is done once for a machine, such as downloading the base model."""
        runtime.fetch_base(saved.card, notify)

    @classmethod
    @abstractmethod
    def load(cls, saved: SavedStage, runtime: "Runtime") -> Self:
        """Build the stage on the runtime's device. `prepare` has been called."""

    def provenance(self) -> str:
        """What a study should record of the stage, beyond its card's model and weights."""
        return ""


class Validator(Loadable):
    @abstractmethod
    def nonsense_logits(self, statements: Sequence[str]) -> list[float]:
        """For each statement, the log-odds that it is against common sense."""

    def assess(self, statements: Sequence[str]) -> Stream[list[Assessment]]:
        """For a verdict, where a validator may take more trouble than it does for a judge."""
        yield from ()
        return list(map(Assessment, self.nonsense_logits(statements)))


class Scorer(Loadable):
    @abstractmethod
    def reason_logits(self, reasons: Sequence[Reason]) -> list[float]:
        """For each reason, the log-odds that it shows why its statement is wrong."""


class Conceptor(Loadable):
    @abstractmethod
    def extract(
        self, statements: Sequence[str], k: int, template: Template | None = None
    ) -> list[Extraction]:
        """Each statement's top k concepts. With no template, it uses the one it was trained on."""


class Generator(Loadable):
    @abstractmethod
    def generate(self, queries: Sequence[Query]) -> list[Generation]:
        """An explanation for each query, with any candidates to pick among."""

    def stream(self, queries: Sequence[Query]) -> Stream[list[Generation]]:
        """The same. A generator that writes word by word yields `Words` on the way."""
        yield from ()
        return self.generate(queries)


class Judge(Loadable):
    # The score from which a candidate counts as convincing.
    threshold = 0.5

    @abstractmethod
    def scores(
        self, reasons: Sequence[Reason], validator: Validator | None, scorer: Scorer | None
    ) -> list[float]:
        """For each explanation, the chance that it is Reasonable.

        It is handed the stages that `asks` in its settings names, and None for the others.
        """
