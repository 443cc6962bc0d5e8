"""The steps of a statement's way. Each runs one stage, and gives new traces for those it got."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Literal, get_args

from scipy.special import expit

from commonwhy.core.errors import NoReplyError, UserError
from commonwhy.core.words import gist
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.concept_choice import DEFAULT_K, check_k
from commonwhy.pipeline.events import Stream
from commonwhy.pipeline.results import Candidate, Generation, Query, Reason
from commonwhy.pipeline.templates import Template
from commonwhy.pipeline.trace import Trace
from commonwhy.pipeline.verdicts import verdict

if TYPE_CHECKING:
    from commonwhy.pipeline.runtime.loading import StageLoader

Selection = Literal["scorer", "first"]


@dataclass(frozen=True)
class Options:
    k: int = DEFAULT_K
    template: Template | None = None
    # A user's own concepts, for every statement. They take the conceptor's place.
    concepts: Sequence[str] | None = None
    verdicts: bool = True
    select: Selection = "scorer"

    def __post_init__(self) -> None:
        check_k(self.k)
        if self.select not in get_args(Selection):
            raise UserError(f"There is no selection {self.select!r}. Choose scorer or first.")

    def picks_in(self, spec: SystemSpec) -> bool:
        return spec.picks and self.select == "scorer"


@dataclass(frozen=True)
class Step:
    stage: Stage
    work: Callable[["StageLoader", Options, Sequence[Trace]], list[Trace] | Stream[list[Trace]]]
    # It gets only the traces that are due. If none is, its stage is not even loaded.
    is_due: Callable[[Trace], bool] = lambda _: True


def _validate(stages: "StageLoader", _: Options, traces: Sequence[Trace]) -> Stream[list[Trace]]:
    with stages.using("validator") as validator:
        assessments = yield from validator.assess([trace.statement for trace in traces])
    return [
        replace(trace, assessment=one, verdict=verdict(trace.statement, expit(one.nonsense_logit)))
        for trace, one in zip(traces, assessments, strict=True)
    ]


def _extract(stages: "StageLoader", options: Options, traces: Sequence[Trace]) -> list[Trace]:
    with stages.using("conceptor") as conceptor:
        found = conceptor.extract([one.statement for one in traces], options.k, options.template)
    return [replace(trace, extraction=one) for trace, one in zip(traces, found, strict=True)]


def _generate(
    stages: "StageLoader", options: Options, traces: Sequence[Trace]
) -> Stream[list[Trace]]:
    given, picking = options.concepts is not None, options.picks_in(stages.spec)
    queries = [Query(trace.statement, trace.concepts, given, picking) for trace in traces]
    with stages.using("generator") as generator:
        generations = yield from generator.stream(queries)
    return [
        replace(trace, query=query, generation=generation)
        for trace, query, generation in zip(traces, queries, generations, strict=True)
    ]


def _needs_a_fallback(trace: Trace) -> bool:
    """Someone who typed concepts asked for an explanation from them, convincing or not."""
    predicted = trace.query is not None and bool(trace.query.concepts) and not trace.query.given
    return predicted and trace.convincing is False


def _fall_back(
    stages: "StageLoader", options: Options, traces: Sequence[Trace]
) -> Stream[list[Trace]]:
    """Add what the generator writes with no concepts. The judge then picks again."""
    queries = [Query(trace.statement, as_fact=True) for trace in traces]
    try:
        with stages.using("generator") as generator:
            added = yield from generator.stream(queries)
    except NoReplyError:
        # A statement that gets no reply keeps the candidates that it has.
        if len(traces) == 1:
            return list(traces)
        first = yield from _fall_back(stages, options, traces[:1])
        return first + (yield from _fall_back(stages, options, traces[1:]))
    widened = []
    for trace, fallback in zip(traces, added, strict=True):
        assert trace.generation
        known = {gist(one.text) for one in trace.candidates}
        if new := tuple(one for one in fallback.candidates or () if gist(one.text) not in known):
            unpicked = replace(
                trace.generation,
                candidates=trace.candidates + new,
                convincing=None,
                originals=fallback.originals + trace.generation.originals,
            )
            trace = replace(trace, generation=unpicked, fell_back=True)
        widened.append(trace)
    return widened


def _pick(stages: "StageLoader", _: Options, traces: Sequence[Trace]) -> list[Trace]:
    reasons = [Reason(trace.statement, one.text) for trace in traces for one in trace.candidates]
    needs = stages.spec.needs("judge")
    with (
        stages.using("judge") as judge,
        stages.using("validator") if "validator" in needs else nullcontext() as validator,
        stages.using("scorer") if "scorer" in needs else nullcontext() as scorer,
    ):
        scores = iter(judge.scores(reasons, validator, scorer))
    picked = []
    for trace in traces:
        rated = [replace(one, score=next(scores)) for one in trace.candidates]
        assert trace.generation
        best = replace(best_of(rated, judge.threshold), originals=trace.generation.originals)
        picked.append(replace(trace, generation=best))
    return picked


def best_of(rated: Sequence[Candidate], threshold: float) -> Generation:
    ranked = tuple(sorted(rated, key=lambda candidate: -candidate.score))
    return Generation(ranked[0].text, ranked, ranked[0].concepts, ranked[0].score >= threshold)


def _score(stages: "StageLoader", _: Options, traces: Sequence[Trace]) -> list[Trace]:
    reasons = [Reason(trace.statement, text) for trace in traces for text in trace.reasons]
    with stages.using("scorer") as scorer:
        logits = iter(scorer.reason_logits(reasons))
    return [replace(one, reason_logits=tuple(islice(logits, len(one.reasons)))) for one in traces]


VALIDATE = Step("validator", _validate)
EXTRACT = Step("conceptor", _extract, lambda trace: trace.extraction is None)
GENERATE = Step("generator", _generate)
PICK = Step("judge", _pick, lambda trace: bool(trace.candidates) and trace.convincing is None)
FALL_BACK = Step("generator", _fall_back, _needs_a_fallback)
SCORE_REASONS = Step("scorer", _score)
