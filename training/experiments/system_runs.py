"""Score a bundled system on the test set, through the path that users' statements take."""

from dataclasses import replace

import numpy as np

from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.system import Runtime, System
from commonwhy.pipeline.verdicts import verdict
from commonwhy.training.experiments.lab import Lab, percent
from commonwhy.training.experiments.records import Figure, Measurement
from commonwhy.training.experiments.systems import SystemTest
from commonwhy.training.metrics.calibration import calibration_interval, expected_calibration_error


def run_system_test(step: SystemTest, lab: Lab) -> Measurement:
    system = System(
        find_system(step.system), Runtime(str(lab.device), plain=step.plain), lab.report
    )
    if step.stage == "validator":
        return _validation(system, lab)
    if step.stage == "generator":
        return _generation(system, lab, picking=system.picks and not step.plain)
    questions = lab.comve.questions("test")
    choices = system.choose([(item.statement, item.options) for item in questions])
    right = [found.index == item.answer for found, item in zip(choices, questions, strict=True)]
    return Measurement(figures={"accuracy": percent(right)})


def _generation(system: System, lab: Lab, picking: bool) -> Measurement:
    texts = [statement.text for statement in lab.comve.statements("test")]
    concepts = [tuple(one.text for one in found.concepts) for found in system.extract(texts)]
    queries = list(map(Query, texts, concepts))
    ways = {"first" if system.picks else "default": system.generate(queries)}
    if picking:
        facts = system.generate([replace(query, as_fact=True) for query in queries])
        ways["default"] = system.pick(texts, facts)
    answers = {way: [found.explanation for found in chosen] for way, chosen in ways.items()}
    figures: dict[str, Figure] = {}
    for way, written in answers.items():
        figures |= lab.on_test(written, concepts, f"{way}:")
    return Measurement(figures=figures, answers=answers)


def _validation(system: System, lab: Lab) -> Measurement:
    pairs = lab.comve.pairs("test")
    found = system.validate([text for pair in pairs for text in pair.as_filed])
    probabilities = np.reshape(found, (-1, 2))
    answers = np.array([pair.label for pair in pairs])
    labels = np.eye(2, dtype=bool)[answers]
    right = (probabilities > 0.5) == labels
    sure = np.reshape([verdict(probability) != "unsure" for probability in found], (-1, 2))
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
