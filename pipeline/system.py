"""A system at work: its stages load once, on first need, and run one call at a time."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from scipy.special import expit, softmax

from commonwhy.core.errors import ModelUnavailableError, UserError
from commonwhy.core.statements import check_reasons, check_statement
from commonwhy.pipeline.cards import GeneratorSettings, GraphSettings, Stage
from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.concept_choice import DEFAULT_K, check_concepts, check_k
from commonwhy.pipeline.graph.index import default_index
from commonwhy.pipeline.memory import release_freed_memory
from commonwhy.pipeline.picking import (
    BIAS,
    WEIGHTS,
    Selection,
    best_of,
    check_selection,
    picking_scores,
)
from commonwhy.pipeline.results import (
    Candidate,
    Choice,
    Concept,
    Explanation,
    Extraction,
    Generation,
    Query,
    Reason,
)
from commonwhy.pipeline.stages import Conceptor, Generator, Scorer, Validator
from commonwhy.pipeline.templates import Template

if TYPE_CHECKING:
    from commonwhy.pipeline.loading import Loader

Report = Callable[[str], None]


@dataclass(frozen=True)
class StageStatus:
    state: Literal["idle", "waiting", "loading", "ready", "failed"] = "idle"
    message: str = ""

    @property
    def busy(self) -> bool:
        return self.state in ("waiting", "loading")


class Runtime:
    """Loads stages onto a device. torch is imported only when that is first asked for."""

    def __init__(
        self, device: str = "auto", graph: Path | None = None, plain: bool = False
    ) -> None:
        self._device, self.graph, self._plain = device, graph, plain
        self._loader: Loader | None = None
        self._lock = threading.Lock()

    @property
    def device_name(self) -> str | None:
        return str(self._loader.device) if self._loader else None

    def load(self, spec: SystemSpec, stage: Stage, report: Report) -> Any:
        with self._lock:
            if self._loader is None:
                from commonwhy.pipeline.devices import choose_device
                from commonwhy.pipeline.loading import Loader

                self._loader = Loader(choose_device(self._device), self.graph, self._plain)
        loaded = self._loader.load(spec.folder / stage, spec.cards[stage], report)
        release_freed_memory()
        return loaded


class System:
    def __init__(self, spec: SystemSpec, runtime: Runtime, report: Report | None = None) -> None:
        self.spec, self.runtime, self._report = spec, runtime, report
        self.status = dict.fromkeys(spec.cards, StageStatus())
        self._stages: dict[Stage, Any] = {}
        self._loading = {stage: threading.Lock() for stage in spec.cards}
        self._running = threading.Lock()

    def has(self, stage: Stage) -> bool:
        return stage in self.spec.cards

    @property
    def picks(self) -> bool:
        """Whether it can weigh its generator's candidates."""
        card = self.spec.cards.get("generator")
        offered = card and isinstance(card.settings, GeneratorSettings) and card.settings.picks
        return bool(offered) and self.has("validator") and self.has("scorer")

    @property
    def writing_stages(self) -> list[Stage]:
        """Those that an explanation without a verdict needs."""
        return [s for s in self.spec.cards if self.picks or s in ("conceptor", "generator")]

    def identity(self) -> str:
        """All that its results hang on, for telling its saved work from another's."""
        graph = self.runtime.graph or default_index()
        on_graph = any(
            isinstance(card.settings, GraphSettings) for card in self.spec.cards.values()
        )
        edges = (
            (graph.stat().st_size, graph.stat().st_mtime) if on_graph and graph.is_file() else None
        )
        return repr((self.spec, self.spec.version(), edges, WEIGHTS, BIAS))

    def require(self, stage: Stage) -> None:
        if not self.has(stage):
            raise UserError(f"The system {self.spec.name} has no {stage}.")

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
            self.status[stage] = StageStatus("ready", getattr(self._stages[stage], "warning", ""))
        return self._stages[stage]

    def loading_messages(self, stage: Stage) -> Iterator[str]:
        """Wait while another thread loads the stage, saying how that goes. Raise if it fails."""
        while (status := self.status[stage]).busy:
            under_way = (
                found.message for found in self.status.values() if found.state == "loading"
            )
            yield status.message or next(under_way, "Starting")
            time.sleep(0.5)
        if status.state == "failed":
            raise ModelUnavailableError(status.message)

    def validate(self, statements: Sequence[str]) -> list[float]:
        """The probability that each statement is against common sense."""
        return [float(expit(logit)) for logit in self._nonsense_logits(statements)]

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[Choice]:
        """Which statement of each pair is against common sense, given that just one is."""
        logits = self._nonsense_logits([text for pair in pairs for text in pair])
        return [_choice(logits[start : start + 2]) for start in range(0, len(logits), 2)]

    def choose(self, questions: Sequence[tuple[str, Sequence[str]]]) -> list[Choice]:
        """Which of its reasons shows why each statement is against common sense."""
        grouped = [
            [Reason(check_statement(statement), text) for text in check_reasons(reasons)]
            for statement, reasons in questions
        ]
        scorer: Scorer = self.load("scorer")
        with self._running:
            logits = iter(scorer.reason_logits([reason for group in grouped for reason in group]))
        return [_choice([next(logits) for _ in group]) for group in grouped]

    def _nonsense_logits(self, statements: Sequence[str]) -> list[float]:
        checked = [check_statement(text) for text in statements]
        validator: Validator = self.load("validator")
        with self._running:
            return validator.nonsense_logits(checked)

    def extract(
        self, statements: Sequence[str], k: int = DEFAULT_K, template: Template | None = None
    ) -> list[Extraction]:
        checked = [check_statement(text) for text in statements]
        check_k(k)
        conceptor: Conceptor = self.load("conceptor")
        with self._running:
            return conceptor.extract(checked, k, template)

    def generate(self, queries: Sequence[Query]) -> list[Generation]:
        """The first beam, and any candidates for `pick`."""
        checked = [
            replace(
                one, statement=check_statement(one.statement), concepts=check_concepts(one.concepts)
            )
            for one in queries
        ]
        generator: Generator = self.load("generator")
        with self._running:
            return generator.generate(checked)

    def pick(self, statements: Sequence[str], drafts: Sequence[Generation]) -> list[Generation]:
        grouped = [[found.text for found in draft.candidates or ()] for draft in drafts]
        pairs = zip(statements, grouped, strict=True)
        scores = iter(self.rate([Reason(text, one) for text, group in pairs for one in group]))
        return [best_of([Candidate(text, next(scores)) for text in group]) for group in grouped]

    def rate(self, reasons: Sequence[Reason]) -> list[float]:
        """The picking score of anyone's explanations."""
        validator, scorer = self.load("validator"), self.load("scorer")
        with self._running:
            return picking_scores(reasons, validator, scorer)

    def explain(
        self,
        statements: Sequence[str],
        k: int = DEFAULT_K,
        template: Template | None = None,
        concepts: Sequence[str] | None = None,
        verdicts: bool = True,
        select: Selection = "scorer",
    ) -> list[Explanation]:
        """Run every stage that the system has. Given concepts take the conceptor's place."""
        check_selection(select)
        texts = [check_statement(text) for text in statements]
        nothing = [None] * len(texts)
        prompts: Sequence[str | None] = nothing
        chosen: Sequence[tuple[Concept, ...] | None] = nothing
        if concepts is not None:
            self.require("conceptor")
            chosen = [tuple(Concept(text, None) for text in check_concepts(concepts))] * len(texts)
        elif self.has("conceptor"):
            extractions = self.extract(texts, k, template)
            prompts = ["\n".join(p.text for p in found.prompts) or None for found in extractions]
            chosen = [extraction.concepts for extraction in extractions]
        given, picking = concepts is not None, self.picks and select == "scorer"
        queries = [
            Query(text, tuple(concept.text for concept in found or ()), given, as_fact=picking)
            for text, found in zip(texts, chosen, strict=True)
        ]
        probabilities = self.validate(texts) if verdicts and self.has("validator") else nothing
        generations: Sequence[Generation | None] = nothing
        if self.has("generator"):
            drafts = self.generate(queries)
            generations = self.pick(texts, drafts) if picking else drafts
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


def _choice(logits: list[float]) -> Choice:
    return Choice(logits.index(max(logits)), tuple(softmax(logits).tolist()))
