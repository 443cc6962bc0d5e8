"""The interval of the rank correlation between a score and people's answers."""

import numpy as np

from benchmarks.statistics.designs import DESIGNS
from benchmarks.statistics.figures import covered
from commonwhy.core.correlations import spearmans_rho

CASES = ("Yes or no, 1 rater", "A scale of 7, 3 raters")
_POPULATION = 20_000  # Statements.


def simulate(name, statements, systems, closeness, trials, generator):
    """`closeness` is the score's correlation with what raters see."""
    design = DESIGNS[name]
    difficulty = generator.standard_normal((_POPULATION, 1)).repeat(systems, axis=1)
    concepts, shared = design.outputs(difficulty, generator)
    people = design.judge(0.7, concepts, shared, generator).yes
    errors = generator.standard_normal((_POPULATION, 1)) + generator.standard_normal(people.shape)
    scores = np.sqrt((1 - closeness**2) / 2) * errors - closeness * shared[..., 0]

    def correlation(chosen):
        clusters = np.arange(len(chosen)).repeat(systems)
        return spearmans_rho(people[chosen].ravel(), scores[chosen].ravel(), clusters)

    truth, _ = correlation(np.arange(_POPULATION))
    samples = generator.integers(_POPULATION, size=(trials, statements))
    ends = np.array([correlation(chosen)[1] for chosen in samples])
    return covered(ends[~np.isnan(ends[:, 0])].T, truth)
