"""Pick the candidate that is true, explains its statement, and says more than "not"."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from scipy.special import expit, log_expit

from commonwhy.core.errors import UserError
from commonwhy.core.intervals import Floats
from commonwhy.core.words import adds_nothing
from commonwhy.pipeline.results import Candidate, Generation, Reason
from commonwhy.pipeline.stages import Scorer, Validator

Selection = Literal["scorer", "first"]

# A logistic regression on `features`, fitted on dev. See docs/results.md.
WEIGHTS, BIAS = (2.11, 1.78, -2.51), 0.63
CONVINCING = 0.5


def check_selection(select: str) -> None:
    if select not in get_args(Selection):
        raise UserError(f"There is no selection {select!r}. Choose scorer or first.")


def features(reasons: Sequence[Reason], validator: Validator, scorer: Scorer) -> Floats:
    """For each: log P(it makes sense), log P(it is the reason), and whether it adds nothing."""
    return np.column_stack(
        [
            log_expit(-np.array(validator.nonsense_logits([reason.text for reason in reasons]))),
            log_expit(scorer.reason_logits(reasons)),
            [adds_nothing(reason.text, reason.statement) for reason in reasons],
        ]
    )


def picking_scores(reasons: Sequence[Reason], validator: Validator, scorer: Scorer) -> list[float]:
    """From 0 to 1: an estimate of the chance that each would be judged Reasonable."""
    scores: list[float] = expit(features(reasons, validator, scorer) @ WEIGHTS + BIAS).tolist()
    return scores


def best_of(candidates: Sequence[Candidate]) -> Generation:
    ranked = tuple(sorted(candidates, key=lambda candidate: -candidate.score))
    return Generation(ranked[0].text, ranked, convincing=ranked[0].score >= CONVINCING)
