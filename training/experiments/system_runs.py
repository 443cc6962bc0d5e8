"""Score a bundled system on the test set, through the path that users' statements take."""

import numpy as np

from commonwhy.metrics.calibration import calibration_interval, expected_calibration_error
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.steps import Options, Selection
from commonwhy.pipeline.system import System
from commonwhy.pipeline.verdicts import verdict
from commonwhy.training.experiments.context import Context, percent
from commonwhy.training.experiments.records import Figure, Measurement
from commonwhy.training.experiments.systems import SystemTest


def run_system_test(step: SystemTest, context: Context) -> Measurement:
    system = open_system(
        step.system, Runtime(str(context.device), plain=step.plain), context.notify
    )
    if step.stage == "validator":
        return _validation(system, context)
    if step.stage == "generator":
        return _generation(system, context, "first" if step.first else "scorer")
    questions = context.comve.questions("test")
    choices = system.choose([(item.statement, item.options) for item in questions])
    right = [found.index == item.answer for found, item in zip(choices, questions, strict=True)]
    return Measurement(figures={"accuracy": percent(right)})


def _generation(system: System, context: Context, select: Selection) -> Measurement:
    texts = [statement.text for statement in context.comve.statements("test")]
    explained = system.explain(texts, Options(verdicts=False, select=select))
    written = [found.explanation or "" for found in explained]
    concepts = [[one.text for one in found.concepts or ()] for found in explained]
    return Measurement(figures=context.on_test(written, concepts), answers={"test": written})


def _validation(system: System, context: Context) -> Measurement:
    pairs = context.comve.pairs("test")
    texts = [text for pair in pairs for text in pair.as_filed]
    found = system.validate(texts)
    probabilities = np.reshape(found, (-1, 2))
    answers = np.array([pair.label for pair in pairs])
    labels = np.eye(2, dtype=bool)[answers]
    right = (probabilities > 0.5) == labels
    sure = np.reshape([one != "unsure" for one in map(verdict, texts, found)], (-1, 2))
    both = [2] * len(pairs)
    low, high = calibration_interval(probabilities, labels)
    error = expected_calibration_error(found, labels.ravel())
    return Measurement(
        figures={
            "accuracy": percent((probabilities.argmax(axis=1) == answers).tolist()),
            "single_accuracy": percent(right.sum(axis=1).tolist(), both),
            "calibration_error": Figure(
                value=round(error, 4), interval=(round(low, 4), round(high, 4))
            ),
            "unsure": percent((~sure).sum(axis=1).tolist(), both),
            "sure_accuracy": percent(
                (right & sure).sum(axis=1).tolist(), sure.sum(axis=1).tolist()
            ),
        }
    )
