"""What a system asks of each stage: a list in, a list out."""

from collections.abc import Sequence
from typing import Protocol

from commonwhy.pipeline.results import Extraction, Generation, Query, Reason
from commonwhy.pipeline.templates import Template


class Validator(Protocol):
    def nonsense_logits(self, statements: Sequence[str]) -> list[float]: ...


class Scorer(Protocol):
    def reason_logits(self, reasons: Sequence[Reason]) -> list[float]: ...


class Conceptor(Protocol):
    def extract(
        self, statements: Sequence[str], k: int, template: Template | None = None
    ) -> list[Extraction]: ...


class Generator(Protocol):
    def generate(self, queries: Sequence[Query]) -> list[Generation]: ...
