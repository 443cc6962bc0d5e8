"""The way of a statement through a system's stages. Every page, command and experiment uses it."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from scipy.special import expit

from commonwhy.core.language import looks_foreign
from commonwhy.core.statements import check_reasons, check_statement
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.concept_choice import check_concepts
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
from commonwhy.pipeline.steps import (
    Finished,
    Options,
    Ranking,
    Starting,
    StepName,
    Trace,
    choice_by,
)

if TYPE_CHECKING:
    from commonwhy.pipeline.runtime.loading import StageLoader

_Work = Callable[[Sequence[Trace], Options], None]
_TO_RATE: tuple[Stage, ...] = ("validator", "scorer", "judge")


class System:
    """Made by `runtime.loading.open_system`. It borrows each stage from `stages` for a call."""

    def __init__(self, spec: SystemSpec, stages: "StageLoader") -> None:
        self.spec, self.stages = spec, stages

    def explain(
        self,
        statements: Sequence[str],
        options: Options | None = None,
        predicted: Sequence[Sequence[str]] | None = None,
    ) -> list[Explanation]:
        """Run all the steps. The arguments are those of `start`."""
        traces = self.run(statements, options or Options(), predicted)
        return [trace.result(self.spec.name) for trace in traces]

    def run(
        self,
        statements: Sequence[str],
        options: Options,
        predicted: Sequence[Sequence[str]] | None = None,
    ) -> list[Trace]:
        """As `explain`, with all that the stages found."""
        traces = self.start(statements, options, predicted)
        for _ in self.steps(traces, options):
            pass
        return traces

    def start(
        self,
        statements: Sequence[str],
        options: Options,
        predicted: Sequence[Sequence[str]] | None = None,
    ) -> list[Trace]:
        """Check the input. `predicted` has each statement's concepts, if they are known already."""
        traces = [Trace(check_statement(text)) for text in statements]
        if options.concepts is not None:
            self.spec.require("conceptor")
            predicted = [check_concepts(options.concepts)] * len(traces)
        if predicted is not None:
            for trace, texts in zip(traces, predicted, strict=True):
                trace.extraction = Extraction(tuple(Concept(text, None) for text in texts))
        return traces

    def steps(self, traces: Sequence[Trace], options: Options) -> Iterator[Starting | Finished]:
        """Run the stages in turn, filling in the traces. A consumer may stop after any step."""
        for stage, needs, work in self._plan(traces, options):
            starting = Starting(stage, needs)
            yield starting
            if not starting.skip:
                started = time.perf_counter()
                work(traces, options)
                yield Finished(stage, time.perf_counter() - started)

    def _plan(
        self, traces: Sequence[Trace], options: Options
    ) -> Iterator[tuple[StepName, tuple[Stage, ...], _Work]]:
        has = self.spec.has
        if has("validator") and options.verdicts:
            yield "validator", ("validator",), self._give_verdicts
        if any(trace.second_opinion == "due" for trace in traces):
            yield "second opinion", ("generator",), self._reconsider
        if has("conceptor") and not all(trace.extraction for trace in traces):
            yield "conceptor", ("conceptor",), self._extract
        if has("generator"):
            yield "generator", ("generator",), self._generate
        if self._picks(options) and all(trace.generation for trace in traces):
            yield "judge", _TO_RATE, self._pick

    def _picks(self, options: Options) -> bool:
        return self.spec.picks and options.select == "scorer"

    def _give_verdicts(self, traces: Sequence[Trace], _options: Options) -> None:
        statements = [trace.statement for trace in traces]
        with self.stages.using("validator") as validator:
            logits = self.stages.fitting(validator.nonsense_logits, statements)
        opinion = self.spec.opinion
        for trace, logit in zip(traces, logits, strict=True):
            trace.give_verdict(logit)
            doubted = opinion and expit(abs(logit)) < opinion.asked_under
            if doubted and trace.verdict != "not English":
                trace.second_opinion = "due"

    def _reconsider(self, traces: Sequence[Trace], _options: Options) -> None:
        due = [trace for trace in traces if trace.second_opinion == "due"]
        with self.stages.using("generator") as generator:
            logits = self.stages.fitting(
                lambda part: generator.reconsider(
                    [one.statement for one in part], [one.given_logit for one in part]
                ),
                due,
            )
        for trace, logit in zip(due, logits, strict=True):
            trace.give_verdict(logit)
            trace.second_opinion = "given"

    def _extract(self, traces: Sequence[Trace], options: Options) -> None:
        statements = [trace.statement for trace in traces]
        with self.stages.using("conceptor") as conceptor:
            extractions = self.stages.fitting(
                lambda part: conceptor.extract(part, options.k, options.template), statements
            )
        for trace, extraction in zip(traces, extractions, strict=True):
            trace.extraction = extraction

    def _generate(self, traces: Sequence[Trace], options: Options) -> None:
        given, picking = options.concepts is not None, self._picks(options)
        queries = [Query(one.statement, one.concepts, given, picking, one.draft) for one in traces]
        with self.stages.using("generator") as generator:
            generations = self.stages.fitting(generator.generate, queries)
        for trace, query, generation in zip(traces, queries, generations, strict=True):
            trace.query, trace.generation = query, generation

    def _pick(self, traces: Sequence[Trace], _options: Options) -> None:
        written = [(trace, trace.generation) for trace in traces if trace.generation]
        reasons = [
            Reason(trace.statement, candidate.text)
            for trace, generation in written
            for candidate in generation.candidates or ()
        ]
        scores = iter(self.rate(reasons))
        with self.stages.using("judge") as judge:
            for trace, generation in written:
                rated = [Candidate(one.text, next(scores)) for one in generation.candidates or ()]
                trace.generation = best_of(generation, rated, judge.threshold)

    def rate(self, reasons: Sequence[Reason]) -> list[float]:
        """The judge's score for anyone's explanations."""
        # All are loaded before any is held, since on MPS a load must wait for every call.
        for stage in _TO_RATE:
            self.stages.load(stage)
        using = self.stages.using
        with using("judge") as judge, using("validator") as validator, using("scorer") as scorer:
            return self.stages.fitting(lambda part: judge.scores(part, validator, scorer), reasons)

    def verdicts(self, statements: Sequence[str], second_opinion: bool = True) -> list[Trace]:
        """The first steps alone. The generator is loaded only if the validator has doubts."""
        options = Options()
        traces = self.start(statements, options)
        self._give_verdicts(traces, options)
        if second_opinion and any(trace.second_opinion == "due" for trace in traces):
            self._reconsider(traces, options)
        return traces

    def validate(self, statements: Sequence[str]) -> list[float]:
        """The probability that each statement is against common sense."""
        return [float(expit(trace.given_logit)) for trace in self.verdicts(statements)]

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[Choice]:
        """Which statement of each pair is against common sense, given that just one is."""
        traces = self.verdicts([text for pair in pairs for text in pair])
        return [choice_of_two(traces[start : start + 2]) for start in range(0, len(traces), 2)]

    def choose(self, questions: Sequence[tuple[str, Sequence[str]]]) -> list[Choice]:
        """Which of its reasons shows why each statement is against common sense."""
        return [ranking.choice for ranking in self.rankings(questions)]

    def rankings(
        self, questions: Sequence[tuple[str, Sequence[str]]], second_opinion: bool = True
    ) -> list[Ranking]:
        """The generator is loaded only if the scorer has doubts."""
        grouped = [
            [Reason(check_statement(statement), text) for text in check_reasons(reasons)]
            for statement, reasons in questions
        ]
        flat = [reason for group in grouped for reason in group]
        with self.stages.using("scorer") as scorer:
            logits = iter(self.stages.fitting(scorer.reason_logits, flat))
        rankings = [Ranking(group, [next(logits) for _ in group]) for group in grouped]
        opinion = self.spec.reason_opinion
        for ranking in rankings:
            doubted = opinion and max(ranking.choice.probabilities) < opinion.asked_under
            if doubted and not looks_foreign(ranking.reasons[0].statement):
                ranking.second_opinion = "due"
                if second_opinion:
                    self._reconsider_reasons(ranking)
        return rankings

    def _reconsider_reasons(self, ranking: Ranking) -> None:
        with self.stages.using("generator") as generator:
            ranking.logits = generator.reconsider_reasons(ranking.reasons, ranking.logits)
        ranking.second_opinion = "given"


def best_of(generation: Generation, rated: Sequence[Candidate], threshold: float) -> Generation:
    ranked = tuple(sorted(rated, key=lambda candidate: -candidate.score))
    convincing = ranked[0].score >= threshold
    return replace(generation, explanation=ranked[0].text, candidates=ranked, convincing=convincing)


def choice_of_two(pair: Sequence[Trace]) -> Choice:
    return choice_by([trace.given_logit for trace in pair])
