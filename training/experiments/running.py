"""Run the steps that tables need. A step with a result is not run again."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from commonwhy.core.errors import DownloadError
from commonwhy.training.experiments.fang_runs import run_copy, run_generation, run_precision
from commonwhy.training.experiments.fang_steps import Copy, Generation, Precision
from commonwhy.training.experiments.lab import Lab
from commonwhy.training.experiments.markchom import Classifier, Vote
from commonwhy.training.experiments.markchom_runs import run_classifier, run_vote
from commonwhy.training.experiments.records import Measurement, Record
from commonwhy.training.experiments.steps import Step, in_order
from commonwhy.training.experiments.system_runs import run_system_test
from commonwhy.training.experiments.systems import SystemTest
from commonwhy.training.metrics.meteor import has_wordnet
from commonwhy.training.provenance import hardware, versions

_RUNNERS: dict[type[Step], Callable[[Any, Lab], Measurement]] = {
    Classifier: run_classifier,
    Vote: run_vote,
    SystemTest: run_system_test,
    Copy: run_copy,
    Precision: run_precision,
    Generation: run_generation,
}
_LIBRARIES = (
    "torch",
    "transformers",
    "peft",
    "ctranslate2",
    "sentence-transformers",
    "sacrebleu",
    "rouge-score",
    "nltk",
)


def pending(steps: Iterable[Step], lab: Lab) -> list[Step]:
    """Those without a whole result, and those that build on them."""
    due: list[Step] = []
    for step in in_order(steps):
        if not _is_done(step, lab) or any(needed in due for needed in step.needs()):
            due.append(step)
    return due


def _is_done(step: Step, lab: Lab) -> bool:
    record = lab.results.get(step)
    if not (record and record.figures and record.data == lab.data):
        return False
    names = {name.rpartition(":")[2] for name in record.figures}
    lacks_trial = isinstance(step, Classifier) and "trial" not in names and lab.comve.has_trial()
    lacks_meteor = "bleu" in names and "meteor" not in names and has_wordnet()
    return _graph_of(step, lab) in (None, record.graph) and not (lacks_trial or lacks_meteor)


def run_step(step: Step, lab: Lab) -> None:
    """Every process of a team takes part in the training, and the first records the result."""
    started = time.monotonic()
    lab.team.wait()
    try:
        measurement = _RUNNERS[type(step)](step, lab)
    except DownloadError as error:
        lab.report(str(error))
        measurement = Measurement(note=f"Not run: {error.model} could not be downloaded.")
    record = Record(
        **dict(measurement),
        settings=step.settings(),
        data=lab.data,
        graph=_graph_of(step, lab),
        versions=versions(*_LIBRARIES),
        hardware=hardware(lab.device),
        minutes=round((time.monotonic() - started) / 60, 1),
    )
    earlier = lab.results.get(step)
    measured_before = earlier and earlier.figures and earlier.data == lab.data
    if lab.team.rank == 0 and (record.figures or not measured_before):
        lab.results.put(step, record)


def _graph_of(step: Step, lab: Lab) -> str | None:
    return lab.graph.fingerprint() if step.uses_graph and lab.graph else None
