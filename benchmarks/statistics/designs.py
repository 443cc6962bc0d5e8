"""Simulated studies whose true figures are known, many at once."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from commonwhy.core.intervals import Tally


def _scale(*offsets):
    return tuple((offset, 1 / len(offsets)) for offset in offsets)


@dataclass(frozen=True)
class Design:
    """An answer gains a step's worth for each threshold that a normal variable lies below."""

    raters: int = 1
    concepts: tuple[int, ...] = (1,)  # An output has one of these numbers of them.
    # The variable's variance by source: statement, output, concept and rater.
    shares: tuple[float, float, float, float] = (0.3, 0.2, 0.3, 0.2)
    slope: float = 0  # How far the thresholds fall with each further concept.
    judged: float = 1  # The share of outputs with answers.
    steps: tuple[tuple[float, float], ...] = ((0, 1),)  # Each threshold's offset, and its worth.
    is_pair: bool = False  # The second system then wins what the first loses.

    @property
    def step(self):
        return (1 if self.is_pair else self.steps[0][1]) / np.sqrt(self.raters)

    def truth(self, level):
        """The mean over all concepts, in which long lists weigh more."""
        middles = self._middles(level, np.array(self.concepts))
        means = sum(worth * ndtr(middles + offset) for offset, worth in self.steps)
        return np.average(means, weights=self.concepts)

    def outputs(self, difficulty, generator):
        """Each output's number of concepts, and the part of the variable that raters share."""
        sources = [
            difficulty[..., None],
            generator.standard_normal((*difficulty.shape, 1)),
            generator.standard_normal((*difficulty.shape, max(self.concepts))),
        ]
        shared = sum(np.sqrt(share) * one for share, one in zip(self.shares, sources, strict=False))
        return generator.choice(self.concepts, difficulty.shape), shared

    def answers(self, level, concepts, variable):
        gaps = self._middles(level, concepts)[..., None] - variable
        return sum(worth * (gaps + offset > 0) for offset, worth in self.steps)

    def judge(self, level, concepts, shared, generator):
        noises = np.sqrt(self.shares[3]) * generator.standard_normal((self.raters, *shared.shape))
        averaged = self.answers(level, concepts, shared + noises).mean(axis=0)
        return tallies(averaged, concepts * (generator.random(concepts.shape) < self.judged))

    def _middles(self, level, concepts):
        return ndtri(level) - self.slope * (concepts - np.mean(self.concepts))


def tallies(answers, asked):
    """Only the first `asked` of an output's answers count."""
    counted = np.arange(answers.shape[-1]) < asked[..., None]
    return Tally((answers * counted).sum(axis=-1), asked.astype(float))


DESIGNS = {
    "Yes or no, 1 rater": Design(),
    "3 raters": Design(raters=3),
    "3 raters, 3 concepts": Design(3, (3,)),
    "3 raters, 3 concepts that go together": Design(3, (3,), (0.8, 0.14, 0.02, 0.04)),
    "1 to 8 concepts, worse in long lists": Design(1, (1, 1, 1, 2, 3, 8), slope=0.15),
    "3 raters, 3 concepts, 70% judged": Design(3, (3,), judged=0.7),
    "A scale of 4, 1 rater": Design(steps=_scale(-0.6, 0, 0.6)),
    "A scale of 7, 3 raters": Design(3, steps=_scale(-1.5, -0.9, -0.3, 0.3, 0.9, 1.5)),
    "A scale of 7, used in its middle": Design(3, steps=_scale(-3, -1.8, -0.6, 0.6, 1.8, 3)),
    "A scale of 5, used mostly at its ends": Design(steps=_scale(-0.1, -0.05, 0.05, 0.1)),
    "The share of one answer, 3 raters": Design(3, steps=((0.5, 1), (-0.5, -1))),
    "Pairs with no ties, 1 rater": Design(is_pair=True),
    "Pairs with few ties, 1 rater": Design(steps=_scale(-0.15, 0.15), is_pair=True),
    "Pairs with many ties, 3 raters": Design(3, steps=_scale(-1.2, 1.2), is_pair=True),
}
