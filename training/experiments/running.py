"""Run the steps that tables need. A step with a result is not run again."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from commonwhy.core.errors import DownloadError
from commonwhy.metrics.meteor import has_wordnet
from commonwhy.pipeline.runtime.provenance import hardware, versions
from commonwhy.training.experiments.blind_study import BlindStudy
from commonwhy.training.experiments.context import Context
from commonwhy.training.experiments.fang_runs import (
    run_copy,
    run_generation,
    run_lead,
    run_precision,
)
from commonwhy.training.experiments.fang_steps import Copy, Generation, Lead, Precision
from commonwhy.training.experiments.fang_study import FangStudy
from commonwhy.training.experiments.markchom import Classifier, Vote
from commonwhy.training.experiments.markchom_runs import run_classifier, run_vote
from commonwhy.training.experiments.records import Measurement, Record
from commonwhy.training.experiments.steps import Step, in_order
from commonwhy.training.experiments.study_runs import run_blind_study, run_fang_study
from commonwhy.training.experiments.system_runs import run_system_test
from commonwhy.training.experiments.systems import SystemTest

_RUNNERS: dict[type[Step], Callable[[Any, Context], Measurement]] = {
    Classifier: run_classifier,
    Vote: run_vote,
    SystemTest: run_system_test,
    BlindStudy: run_blind_study,
    FangStudy: run_fang_study,
    Copy: run_copy,
    Precision: run_precision,
    Generation: run_generation,
    Lead: run_lead,
}
_LIBRARIES = ("torch", "transformers", "peft", "ctranslate2", "sacrebleu", "rouge-score", "nltk")


def pending(steps: Iterable[Step], context: Context) -> list[Step]:
    """Those without a whole result, and those that build on them."""
    due: list[Step] = []
    for step in in_order(steps):
        if not _is_done(step, context) or any(needed in due for needed in step.needs()):
            due.append(step)
    return due


def _is_done(step: Step, context: Context) -> bool:
    record = context.results.get(step)
    if not (record and record.figures and record.data == context.data):
        return False
    names = {name.rpartition(":")[2] for name in record.figures}
    lacks_trial = (
        isinstance(step, Classifier) and "trial" not in names and context.comve.has_trial()
    )
    lacks_meteor = "bleu" in names and "meteor" not in names and has_wordnet()
    return _graph_of(step, context) in (None, record.graph) and not (lacks_trial or lacks_meteor)


def run_step(step: Step, context: Context) -> None:
    """Every process takes part in the training, and the first records the result."""
    started = time.monotonic()
    context.processes.wait()
    try:
        measurement = _RUNNERS[type(step)](step, context)
    except DownloadError as error:
        context.notify(str(error))
        measurement = Measurement(note=f"Not run: {error.model} could not be downloaded.")
    record = Record(
        **dict(measurement),
        settings=step.settings(),
        data=context.data,
        graph=_graph_of(step, context),
        versions=versions(*_LIBRARIES),
        hardware=hardware(context.device),
        minutes=round((time.monotonic() - started) / 60, 1),
    )
    earlier = context.results.get(step)
    measured_before = earlier and earlier.figures and earlier.data == context.data
    of_other_settings = not earlier and context.results.path(step).exists()
    keeps_the_old = not record.figures and (measured_before or of_other_settings)
    if context.processes.rank == 0 and not keeps_the_old:
        context.results.put(step, record)


def _graph_of(step: Step, context: Context) -> str | None:
    return context.graph.fingerprint() if step.uses_graph and context.graph else None
