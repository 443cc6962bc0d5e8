"""The power of the real test at the sizes that `plan_study` gives."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import commonwhy
from benchmarks.statistics.designs import DESIGNS
from commonwhy.core.differences import paired_t_test
from commonwhy.core.intervals import ALPHA

CASES = {
    "Yes or no": DESIGNS["Yes or no, 1 rater"],
    "A scale of 4": DESIGNS["A scale of 4, 1 rater"],
    "A scale of 7": DESIGNS["A scale of 7, used in its middle"],
}
LEVELS = ((0.55, 0.45), (0.85, 0.7), (0.65, 0.35))
_POPULATION = 50_000  # Statements, from which true assumptions are read.


def from_assumptions(design, levels, comparisons, generator):
    """The assumptions are those that hold for the design."""
    (first, again), (second, _) = _points(design, levels, 2, _POPULATION, generator)
    if len(design.steps) == 1:
        spread = {"rate": np.mean([first, second])}
    else:
        spread = {"sd": np.sqrt(np.mean([first.var(), second.var()]))}
    return commonwhy.plan_study(
        difference=_difference(design, levels),
        points=len(design.steps) + 1,
        agreement=np.corrcoef(first, again)[0, 1],
        correlation=np.corrcoef(first, second)[0, 1],
        comparisons=comparisons,
        **spread,
    )


def from_a_pilot(design, levels, statements, raters, generator):
    """The pilot is a real study, with its answers imported."""
    points, ids = _points(design, levels, raters, statements, generator), range(statements)
    scale = {"kind": "scale", "scale": list(range(len(design.steps) + 1))}
    rubric = {"name": "Good", "question": "Good?"} | (
        scale if len(design.steps) > 1 else {"kind": "yes-no"}
    )
    texts = pd.DataFrame({"id": ids, "statement": [f"He ate stone {one}." for one in ids]})
    outputs = {name: texts[["id"]].assign(explanation=name) for name in "ab"}
    whose = pd.MultiIndex.from_product(
        [outputs, range(raters), ids], names=["system", "annotator", "id"]
    )
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "studies.db"
        commonwhy.create_study("pilot", texts, outputs, rubric=rubric, raters=raters, db=db)
        commonwhy.add_answers("pilot", pd.DataFrame({"Good": points.ravel()}, whose), db=db)
        return commonwhy.plan_study("pilot", difference=_difference(design, levels), db=db)


def power(design, levels, size, trials, generator, comparisons=1):
    """`size` is a row of a plan. With several comparisons, the level is Holm's strictest."""
    design = replace(design, raters=size.raters)
    difficulty = generator.standard_normal((trials, size.statements))
    judged = (
        design.judge(one, *design.outputs(difficulty, generator), generator) for one in levels
    )
    return np.mean(paired_t_test(*judged, design.step).p < ALPHA / comparisons)


def _difference(design, levels):
    return design.truth(levels[0]) - design.truth(levels[1])


def _points(design, levels, raters, statements, generator):
    """By system, rater and statement."""
    difficulty, answers = generator.standard_normal(statements), []
    for level in levels:
        concepts, shared = design.outputs(difficulty, generator)
        noises = np.sqrt(design.shares[3]) * generator.standard_normal((raters, *shared.shape))
        answers.append(design.answers(level, concepts, shared + noises)[..., 0])
    return np.rint(np.array(answers) * len(design.steps)).astype(int)
