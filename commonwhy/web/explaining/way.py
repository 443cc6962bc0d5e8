"""A statement's way through a system, as Explain shows it: each concept beside what it led to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.concept_choice import used_concepts
from commonwhy.pipeline.events import Event, Failed, Finished, Started, Words
from commonwhy.pipeline.results import Candidate, Concept, Generation
from commonwhy.pipeline.trace import Trace
from commonwhy.web.form.shown import ShownResult


@dataclass(frozen=True)
class Written:
    text: str
    concepts: tuple[str, ...]  # Those that it was written from.
    score: float | None  # The judge's, if it has given one.

    @property
    def used(self) -> list[str]:
        """A concept that it was not written from is in it by chance."""
        return used_concepts(self.concepts, self.text)


@dataclass(frozen=True)
class Row:
    concept: Concept | None  # None for what was written from several concepts, or from none.
    written: Written | None


@dataclass(frozen=True)
class Way:
    system: SystemSpec
    trace: Trace
    # In words, each setting that is not the system's own.
    steering: tuple[str, ...] = ()
    seconds: Mapping[Stage, float] = field(default_factory=dict)
    failures: tuple[str, ...] = ()
    draft: str = ""
    # What was written later from one concept alone, when a visitor chose it.
    alone: Mapping[str, Written] = field(default_factory=dict)

    def after(self, event: Event) -> "Way":
        match event:
            case Started(stage="generator"):
                return replace(self, draft="")
            case Words(text=text):
                return replace(self, draft=text)
            case Failed(stage=stage) if stage != "validator":
                return replace(self, failures=(*self.failures, str(event.error)))
            case Finished(stage=stage, traces=(trace,)):
                taken = self.seconds.get(stage, 0) + event.seconds
                return replace(self, trace=trace, seconds={**self.seconds, stage: taken})
        return self

    @property
    def falling_back(self) -> bool:
        """For work under way: whether it is a second round, after one that did not convince."""
        return self.trace.convincing is False or self.trace.fell_back

    @property
    def candidates(self) -> list[Written]:
        """The system's own explanation comes first."""
        return _written(self.trace.generation) if self.trace.generation else []

    @property
    def rows(self) -> list[Row]:
        """One for each concept, and then the best of each kind that no one concept led to."""
        concepts = self.trace.extraction.concepts if self.trace.extraction else ()
        rows = [Row(concept, self._led_to(concept.text)) for concept in concepts]
        others: dict[bool, Written] = {}
        for written in self.candidates if concepts else ():
            if len(written.concepts) != 1:
                others.setdefault(not written.concepts, written)
        return rows + [Row(None, others[kind]) for kind in sorted(others)]

    @property
    def unlisted(self) -> list[Written]:
        """The candidates that lost, and have no row."""
        listed = [row.written for row in self.rows]
        return [one for one in self.candidates[1:] if one not in listed and one.score is not None]

    def result(self, shown: Written) -> ShownResult:
        chosen = () if shown == self.candidates[0] else ("a chosen candidate",)
        return ShownResult(
            system=self.system.name,
            statement=self.trace.statement,
            explanation=shown.text,
            concepts=self.trace.concepts,
            written_from=shown.concepts,
            score=shown.score,
            steering=self.steering + chosen,
        )

    def _led_to(self, concept: str) -> Written | None:
        own = (one for one in self.candidates if one.concepts == (concept,))
        return next(own, self.alone.get(concept))


def _written(generation: Generation) -> list[Written]:
    judged = generation.convincing is not None
    only = Candidate(generation.explanation, 0, generation.concepts)
    return [
        Written(one.text, one.concepts, one.score if judged else None)
        for one in generation.candidates or [only]
    ]
