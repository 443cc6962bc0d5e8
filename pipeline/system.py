"""A system at work: its stages load once, on first need, and run one call at a time."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from commonwhy.core.errors import UserError
from commonwhy.core.statements import check_statement
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.concept_choice import DEFAULT_K, check_concepts, check_k
from commonwhy.pipeline.results import Concept, Explanation, Extraction, Generation, Query
from commonwhy.pipeline.stages import Conceptor, Generator, Validator

Report = Callable[[str], None]


@dataclass(frozen=True)
class StageStatus:
    state: Literal["waiting", "loading", "ready", "failed"] = "waiting"
    message: str = ""


class Runtime:
    """Loads stages onto a device. torch is imported only when that is first asked for."""

    def __init__(self, device: str = "auto") -> None:
        self._device = device
        self.device_name: str | None = None

    def load(self, spec: SystemSpec, stage: Stage, report: Report) -> Any:
        from commonwhy.pipeline.devices import choose_device
        from commonwhy.pipeline.loading import load_stage

        device = choose_device(self._device)
        self.device_name = str(device)
        return load_stage(spec, stage, device, report)


class System:
    def __init__(self, spec: SystemSpec, runtime: Runtime, report: Report | None = None) -> None:
        self.spec, self.runtime, self._report = spec, runtime, report
        self.status = dict.fromkeys(spec.cards, StageStatus())
        self._stages: dict[Stage, Any] = {}
        self._loading = {stage: threading.Lock() for stage in spec.cards}
        self._running = threading.Lock()

    def has(self, stage: Stage) -> bool:
        return stage in self.spec.cards

    def require(self, stage: Stage) -> None:
        if not self.has(stage):
            raise UserError(f"The system {self.spec.name} has no {stage}.")

    def forget_failures(self) -> None:
        for stage, status in self.status.items():
            if status.state == "failed":
                self.status[stage] = StageStatus()

    def load(self, stage: Stage) -> Any:
        """The stage, loaded. A load that failed is tried again at the next call."""
        self.require(stage)

        def report(message: str) -> None:
            self.status[stage] = StageStatus("loading", message)
            if self._report:
                self._report(message)

        with self._loading[stage]:
            if stage not in self._stages:
                self.status[stage] = StageStatus("loading", "Starting")
                try:
                    self._stages[stage] = self.runtime.load(self.spec, stage, report)
                except Exception as error:
                    self.status[stage] = StageStatus("failed", str(error))
                    raise
                self.status[stage] = StageStatus("ready")
        return self._stages[stage]

    def validate(self, statements: Sequence[str]) -> list[float]:
        checked = [check_statement(text) for text in statements]
        validator: Validator = self.load("validator")
        with self._running:
            return validator.nonsense_probabilities(checked)

    def extract(
        self, statements: Sequence[str], k: int = DEFAULT_K, template: int | None = None
    ) -> list[Extraction]:
        checked = [check_statement(text) for text in statements]
        check_k(k)
        conceptor: Conceptor = self.load("conceptor")
        with self._running:
            return conceptor.extract(checked, k, template)

    def generate(self, queries: Sequence[Query]) -> list[Generation]:
        checked = [
            Query(check_statement(query.statement), check_concepts(query.concepts))
            for query in queries
        ]
        generator: Generator = self.load("generator")
        with self._running:
            return generator.generate(checked)

    def explain(
        self,
        statements: Sequence[str],
        k: int = DEFAULT_K,
        template: int | None = None,
        concepts: Sequence[str] | None = None,
        verdicts: bool = True,
    ) -> list[Explanation]:
        """Run every stage that the system has. Given concepts take the conceptor's place."""
        texts = [check_statement(text) for text in statements]
        nothing = [None] * len(texts)
        prompts: Sequence[str | None] = nothing
        chosen: Sequence[tuple[Concept, ...] | None] = nothing
        if concepts is not None:
            self.require("conceptor")
            chosen = [tuple(Concept(text, None) for text in check_concepts(concepts))] * len(texts)
        elif self.has("conceptor"):
            extractions = self.extract(texts, k, template)
            prompts = [extraction.prompt.text for extraction in extractions]
            chosen = [extraction.concepts for extraction in extractions]
        queries = [
            Query(text, tuple(concept.text for concept in found or ()))
            for text, found in zip(texts, chosen, strict=True)
        ]
        probabilities = self.validate(texts) if verdicts and self.has("validator") else nothing
        generations = self.generate(queries) if self.has("generator") else nothing
        return [
            Explanation(
                statement=text,
                nonsense_probability=probability,
                prompt=prompt,
                concepts=found,
                explanation=generation.explanation if generation else None,
                candidates=generation.candidates if generation else None,
                system=self.spec.name,
            )
            for text, probability, prompt, found, generation in zip(
                texts, probabilities, prompts, chosen, generations, strict=True
            )
        ]
