"""The judge: how likely it is that a reader would call an explanation Reasonable."""

from collections.abc import Callable, Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit

from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.words import adds_nothing, has_negation
from commonwhy.pipeline.cards import SavedStage, Settings, Stage
from commonwhy.pipeline.protocols import Judge, Scorer, Validator
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.nli_settings import NliSettings

Evidence = Literal["own_model", "makes_sense", "is_the_reason", "adds_nothing", "has_negation"]
_ASKED_FOR: dict[Evidence, Stage] = {"makes_sense": "validator", "is_the_reason": "scorer"}


class JudgeSettings(Settings):
    """A logistic regression, fitted on model-labelled candidates for dev statements."""

    stage: Literal["judge"] = "judge"
    kind: str = "logistic"
    weights: dict[Evidence, float]
    bias: float = 0.0
    # Under this score, the page warns that no candidate is convincing.
    threshold: float = 0.5

    @property
    def asks(self) -> tuple[Stage, ...]:
        return tuple(stage for name, stage in _ASKED_FOR.items() if name in self.weights)


class LogisticJudge(Judge):
    """A logistic regression over the kinds of evidence that its card gives a weight."""

    def __init__(self, settings: JudgeSettings, own: Scorer | None = None) -> None:
        self._settings, self._own, self.threshold = settings, own, settings.threshold

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        if saved.card.weights != "none":
            super().prepare(saved, runtime, notify)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        own, settings = None, saved.settings(JudgeSettings)
        if saved.card.weights != "none":
            # Imported here, so that reading a judge's card needs no torch.
            from commonwhy.pipeline.stages.nli import NliScorer, load_nli_model

            own = NliScorer(*load_nli_model(saved, runtime), NliSettings(stage="scorer"))
        elif "own_model" in settings.weights:
            raise UserError(f"The judge in {saved.folder} weighs own_model, but has no weights.")
        return cls(settings, own)

    def scores(
        self, reasons: Sequence[Reason], validator: Validator | None, scorer: Scorer | None
    ) -> list[float]:
        weights = list(self._settings.weights.values())
        logits = self.evidence(reasons, validator, scorer) @ weights + self._settings.bias
        scores: list[float] = expit(logits).tolist()
        return scores

    def evidence(
        self, reasons: Sequence[Reason], validator: Validator | None, scorer: Scorer | None
    ) -> NDArray[np.float64]:
        """A row for each reason, and a column for each weight."""
        texts = [reason.text for reason in reasons]
        columns: dict[Evidence, Callable[[], ArrayLike]] = {
            "adds_nothing": lambda: [adds_nothing(one.text, one.statement) for one in reasons],
            "has_negation": lambda: [has_negation(text) for text in texts],
        }
        if own := self._own:
            columns["own_model"] = lambda: own.reason_logits(reasons)
        if validator:
            columns["makes_sense"] = lambda: log_expit(-np.array(validator.nonsense_logits(texts)))
        if scorer:
            columns["is_the_reason"] = lambda: log_expit(scorer.reason_logits(reasons))
        return np.column_stack([columns[name]() for name in self._settings.weights])
