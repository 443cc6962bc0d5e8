"""The way of a statement through a system's stages. Every page, command and experiment uses it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scipy.special import expit, softmax

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.language import NOT_ENGLISH, looks_foreign
from commonwhy.core.statements import check_reasons, check_statement
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.concept_choice import check_concepts
from commonwhy.pipeline.events import Failed, Finished, Loading, Started, Stream
from commonwhy.pipeline.results import (
    Candidate,
    Choice,
    Concept,
    Explanation,
    Extraction,
    Generation,
    Reason,
)
from commonwhy.pipeline.runtime.out_of_memory import in_parts_that_fit
from commonwhy.pipeline.steps import (
    EXTRACT,
    FALL_BACK,
    GENERATE,
    PICK,
    SCORE_REASONS,
    VALIDATE,
    Options,
    Step,
)
from commonwhy.pipeline.trace import Trace
from commonwhy.pipeline.verdicts import doubt_about_pair

if TYPE_CHECKING:
    from commonwhy.pipeline.runtime.loading import StageLoader


class System:
    """Made by `runtime.loading.open_system`. It borrows each stage from `stages` for a call."""

    def __init__(self, stages: "StageLoader") -> None:
        self.spec, self.stages = stages.spec, stages

    def start(
        self,
        statements: Sequence[str],
        options: Options,
        predicted: Sequence[Sequence[str]] | None = None,
    ) -> list[Trace]:
        """Check the input. `predicted` has each statement's concepts, if they are known already."""
        checked = [check_statement(text) for text in statements]
        if options.concepts is not None:
            # Such a generator never learnt to use concepts. A user's own function may well have.
            if "generator" not in self.spec.functions:
                self.spec.require("conceptor")
            predicted = [check_concepts(options.concepts)] * len(checked)
        if predicted is None:
            return list(map(Trace, checked))
        return [
            Trace(statement, extraction=Extraction(tuple(Concept(text, None) for text in texts)))
            for statement, texts in zip(checked, predicted, strict=True)
        ]

    def plan(self, options: Options) -> list[Step]:
        """The steps that explain a statement."""
        steps = [VALIDATE] if options.verdicts else []
        steps += [EXTRACT, GENERATE]
        if options.picks_in(self.spec):
            steps += [PICK, FALL_BACK, PICK] if self.spec.falls_back else [PICK]
        return [step for step in steps if self.spec.has(step.stage)]

    def events(
        self, traces: Sequence[Trace], steps: Sequence[Step], options: Options | None = None
    ) -> Stream[None]:
        """Take the steps in turn. A consumer may stop at any event, and the work then stops."""
        for step in steps:
            self.spec.require(step.stage)
        retried = {stage for stage, now in self.stages.status.items() if now.state == "failed"}
        self.stages.expect({step.stage for step in steps})
        for step in steps:
            due = [at for at, trace in enumerate(traces) if step.is_due(trace)]
            if not due:
                continue
            try:
                yield from self._load(step.stage, retried)
                yield Started(step.stage)
                started = time.perf_counter()
                work = partial(step.work, self.stages, options or Options())
                device = self.stages.runtime.device_name or "cpu"
                done = yield from in_parts_that_fit(work, [traces[at] for at in due], device)
            except ModelUnavailableError as error:
                yield Failed(step.stage, error)
                continue
            changed = dict(zip(due, done, strict=True))
            traces = tuple(changed.get(at, trace) for at, trace in enumerate(traces))
            yield Finished(step.stage, time.perf_counter() - started, traces)

    def _load(self, stage: Stage, retried: set[Stage]) -> Stream[None]:
        """All are loaded before any is held, since on MPS a load must wait for every call.

        A load that failed before this way began is tried again. One that fails during it is not.
        """
        for needed in self.spec.needs(stage):
            if needed not in retried:
                yield from (Loading(needed, text) for text in self.stages.loading_messages(needed))
            retried.discard(needed)
            self.stages.load(needed)

    def _finish(
        self, traces: Sequence[Trace], steps: Sequence[Step], options: Options | None = None
    ) -> list[Trace]:
        for event in self.events(traces, steps, options):
            match event:
                case Loading(message=message):
                    self.stages.notify(message)
                case Failed(error=error):
                    raise error
                case Finished():
                    traces = event.traces
        return list(traces)

    def run(
        self,
        statements: Sequence[str],
        options: Options,
        predicted: Sequence[Sequence[str]] | None = None,
    ) -> list[Trace]:
        """Explain the statements, with all that the stages found. The arguments are `start`'s."""
        return self._finish(self.start(statements, options, predicted), self.plan(options), options)

    def explain(
        self,
        statements: Sequence[str],
        options: Options | None = None,
        predicted: Sequence[Sequence[str]] | None = None,
    ) -> list[Explanation]:
        traces = self.run(statements, options or Options(), predicted)
        return [trace.result(self.spec.name) for trace in traces]

    def concepts(self, statement: str) -> tuple[str, ...]:
        """Those that `run` predicts by default."""
        return self._finish(self.start([statement], Options()), [EXTRACT])[0].concepts

    def verdicts(self, statements: Sequence[str]) -> list[Trace]:
        return self._finish(self.start(statements, Options()), [VALIDATE])

    def validate(self, statements: Sequence[str]) -> list[float]:
        """The probability that each statement is against common sense, whatever its language."""
        return [float(expit(trace.nonsense_logit)) for trace in self.verdicts(statements)]

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[Choice]:
        """Which statement of each pair is against common sense, given that just one is."""
        traces = self.verdicts([text for pair in pairs for text in pair])
        return [choice_of_two(traces[start : start + 2]) for start in range(0, len(traces), 2)]

    def choose(self, questions: Sequence[tuple[str, Sequence[str]]]) -> list[Choice]:
        """Which of its reasons shows why each statement is against common sense."""
        traces = [
            Trace(check_statement(statement), reasons=tuple(check_reasons(reasons)))
            for statement, reasons in questions
        ]
        return list(map(choice_of_reason, self._finish(traces, [SCORE_REASONS])))

    def rate(self, reasons: Sequence[Reason]) -> list[float]:
        """The judge's score for anyone's explanations."""
        traces = [
            Trace(one.statement, generation=Generation(one.text, (Candidate(one.text, 0),)))
            for one in reasons
        ]
        return [trace.candidates[0].score for trace in self._finish(traces, [PICK])]

    def judge_scores(self, traces: Sequence[Trace]) -> Sequence[float | None]:
        """For each explanation, if the system has a judge. One that it picked has its score."""
        if all(trace.convincing is not None for trace in traces):
            return [trace.candidates[0].score for trace in traces]
        if self.spec.has("judge") and self.spec.has("generator"):
            return self.rate([Reason(one.statement, one.explanation or "") for one in traces])
        return [None] * len(traces)


def choice_of_two(pair: Sequence[Trace]) -> Choice:
    choice = _choice_by([trace.nonsense_logit for trace in pair])
    alone = [trace.verdict for trace in pair if trace.verdict]
    texts = [trace.statement for trace in pair]
    return replace(choice, doubt=doubt_about_pair(texts, choice.probabilities, alone))


def choice_of_reason(trace: Trace) -> Choice:
    foreign = looks_foreign(trace.statement)
    return replace(_choice_by(trace.reason_logits), doubt=f"{NOT_ENGLISH}." if foreign else "")


def _choice_by(logits: Sequence[float]) -> Choice:
    return Choice(logits.index(max(logits)), tuple(softmax(logits).tolist()))
