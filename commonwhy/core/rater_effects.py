"""How much of a difference can come from who judged, since some raters are kinder than others.

Raters are a random effect, crossed with statements. Their kindness cancels where the same people
judged both systems, and where they were mixed at random the statements' own variance holds it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from commonwhy.core.differences import SAME_RATERS, RaterVariance
from commonwhy.core.intervals import Floats, PerStudy, Places, sum_of_squares

# For the degrees of freedom, raters are taken to cause at least this share of the answers'
# variance, much as Imbens and Kolesár (2016) take theirs from a working model.
_WORKING_SHARE = 0.2
# An imbalance this small beside the answers' own weights is a few missing answers, or chance.
_NEGLIGIBLE = 0.5


@dataclass(frozen=True)
class Ratings:
    """One system's answers: an entry for each statement and rater who answered there."""

    statement: Places
    rater: Places
    weight: Floats  # In the system's figure. They add up to 1.
    value: Floats  # Axes before the last hold separate studies of one design.

    @cached_property
    def raters(self) -> float:
        """Kish's effective number, so that one who gave few answers counts for little."""
        return float(1 / sum_of_squares(np.bincount(self.rater, self.weight)))

    @cached_property
    def kindness(self) -> tuple[PerStudy, float]:
        """The raters' variance by Henderson's first method, as a sum and what it is divided by.

        Two answers that share neither statement nor rater differ by all three of statement, rater
        and noise. Two of one rater differ by the first and last, and two of one statement by the
        last two.
        """
        answers = len(self.rater)
        of_a_rater, rater_pairs = _within(self.rater, self.value)
        of_a_statement, statement_pairs = _within(self.statement, self.value)
        all_pairs = answers * (answers - 1)
        unrelated = all_pairs - rater_pairs - statement_pairs
        if not (rater_pairs and unrelated):
            return 0, 0
        total = answers**2 * self.value.var(axis=-1)
        others = of_a_rater * (all_pairs - statement_pairs) + of_a_statement * statement_pairs
        return (total - others) / answers, unrelated / answers


def rater_variance(first: Ratings, second: Ratings) -> RaterVariance:
    raters = np.append(first.rater, second.rater)
    weights = np.append(first.weight, -second.weight)
    cells = np.append(first.statement, second.statement) * (raters.max() + 1) + raters
    _, cells = np.unique(cells, return_inverse=True)
    # A rater moves the difference by their weight in one figure less that in the other. The
    # statements' variance has this for each statement alone, but not for how those add up.
    by_rater, by_cell = (sum_of_squares(np.bincount(one, weights)) for one in (raters, cells))
    imbalance = by_rater - by_cell
    if imbalance < _NEGLIGIBLE * sum_of_squares(weights):
        return SAME_RATERS
    total, divisor = (sum(parts) for parts in zip(first.kindness, second.kindness, strict=True))
    kindness = np.maximum(total / divisor, 0) if divisor else 0
    working = _WORKING_SHARE * np.concatenate([first.value, second.value], axis=-1).var(axis=-1)
    # Raters who gave few answers say less about their kindness, which costs degrees of freedom.
    people = first.raters + second.raters
    reliability = _WORKING_SHARE / (_WORKING_SHARE + people / len(raters))
    degrees = round(people - 2, 6) * reliability
    return RaterVariance(imbalance * kindness, imbalance * np.maximum(kindness, working), degrees)


def _within(groups: Places, values: Floats) -> tuple[PerStudy, float]:
    """The pooled variance within the groups, and the number of ordered pairs that share one."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    sums = np.add.reduceat(values[..., order], starts, axis=-1)
    squares = sum_of_squares(values) - (sums**2 / sizes).sum(axis=-1)
    return squares / max(len(groups) - len(sizes), 1), float(sizes @ (sizes - 1))
