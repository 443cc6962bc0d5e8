"""Run the steps that tables need. A step with a result is not run again."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from commonwhy.training.experiments.lab import Lab
from commonwhy.training.experiments.markchom import Classifier, Vote
from commonwhy.training.experiments.markchom_runs import run_classifier, run_vote
from commonwhy.training.experiments.records import Measurement, Record
from commonwhy.training.experiments.steps import Step, in_order
from commonwhy.training.experiments.system_runs import run_system_test
from commonwhy.training.experiments.systems import SystemTest
from commonwhy.training.provenance import hardware, versions

_RUNNERS: dict[type[Step], Callable[[Any, Lab], Measurement]] = {
    Classifier: run_classifier,
    Vote: run_vote,
    SystemTest: run_system_test,
}
_LIBRARIES = ("torch", "transformers", "peft", "ctranslate2", "sentence-transformers")


def pending(steps: Iterable[Step], lab: Lab) -> list[Step]:
    """Those without figures for this data, and those that build on them."""
    data, due = lab.comve.fingerprint(), list[Step]()
    for step in in_order(steps):
        record = lab.results.get(step)
        done = record and record.figures and record.data == data
        if not done or any(needed in due for needed in step.needs()):
            due.append(step)
    return due


def run_step(step: Step, lab: Lab) -> None:
    started = time.monotonic()
    measurement = _RUNNERS[type(step)](step, lab)
    record = Record(
        **dict(measurement),
        settings=step.settings(),
        data=lab.comve.fingerprint(),
        versions=versions(*_LIBRARIES),
        hardware=hardware(lab.device),
        minutes=round((time.monotonic() - started) / 60, 1),
    )
    lab.results.put(step, record)
