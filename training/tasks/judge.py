"""Train the judge on model-labelled explanations, starting from a reason scorer."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from torch.nn.functional import binary_cross_entropy_with_logits

from commonwhy.data.comve import Comve, Split
from commonwhy.metrics.calibration import expected_calibration_error
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.protocols import Validator
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer
from commonwhy.pipeline.stages.nli import NliScorer
from commonwhy.pipeline.stages.nli_settings import NliSettings
from commonwhy.pipeline.stages.picking import JudgeSettings, LogisticJudge
from commonwhy.training.data import DATA
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share

LABELS = DATA / "model_labelled_explanations.csv"
# The grades are: false or empty talk, true but beside the point, a mere denial, and Reasonable.
# Only the last counts as good. The targets between teach that the other faults differ in degree.
_TARGETS = (0.0, 0.1, 0.35, 1.0)
_REASONABLE = 3


@dataclass(frozen=True)
class Graded:
    reason: Reason
    grade: int


def read_graded(comve: Comve, split: Split) -> list[Graded]:
    """The file names ComVE's own sentences by their place, and holds none of them."""
    statements = {statement.id: statement for statement in comve.statements(split)}
    graded = []
    with LABELS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["split"] == split and (statement := statements.get(row["id"])):
                place = row["source"].removeprefix("reference")
                text = row["explanation"] or statement.references[int(place) - 1]
                graded.append(Graded(Reason(statement.text, text), int(row["grade"])))
    return graded


class JudgeTask:
    def __init__(
        self,
        model: Model,
        tokenizer: Tokenizer,
        settings: JudgeSettings,
        validator: Validator,
        examples: Sequence[Graded],
        dev: Sequence[Graded],
    ) -> None:
        self.examples = examples
        self._settings, self._validator, self._dev = settings, validator, dev
        self._own = NliScorer(model, tokenizer, NliSettings(stage="scorer"))

    def length(self, example: Graded) -> int:
        return self._own.length(example.reason)

    def loss(self, batch: list[Graded]) -> torch.Tensor:
        scores = self._own.score([example.reason for example in batch])
        targets = scores.new_tensor([_TARGETS[example.grade] for example in batch])
        return binary_cross_entropy_with_logits(scores, targets)

    def evaluate(self) -> tuple[float, dict[str, float], JudgeSettings]:
        """Calibrate on dev, and warn at the score that best parts Reasonable from the rest."""
        judge, reasons = LogisticJudge(self._settings, self._own), [e.reason for e in self._dev]
        evidence = judge.evidence(reasons, self._validator, None)
        labels = [int(example.grade == _REASONABLE) for example in self._dev]
        fitted = LogisticRegression().fit(evidence, labels)
        scores = fitted.predict_proba(evidence)[:, 1]
        passed_wrongly, passed_rightly, thresholds = roc_curve(labels, scores)
        settings = JudgeSettings(
            weights=dict(
                zip(self._settings.weights, fitted.coef_[0].round(3).tolist(), strict=True)
            ),
            bias=round(fitted.intercept_.item(), 3),
            threshold=round(
                min(float(thresholds[np.argmax(passed_rightly - passed_wrongly)]), 1), 2
            ),
        )
        area = float(roc_auc_score(labels, scores))
        figures = {
            "auc": round(area, 3),
            "calibration_error": round(expected_calibration_error(scores, labels), 4),
            "explanations": len(labels),
        }
        return area, figures, settings


def train_judge(run: Run, comve: Comve, validator: Validator) -> Card:
    settings = JudgeSettings.model_validate(run.recipe.settings)
    examples = training_share(read_graded(comve, "train"), run.recipe, run.seed)
    dev = read_graded(comve, "dev")[: run.recipe.dev_size]
    return train(
        run,
        f"{len(examples):,} model-labelled explanations for statements of ComVE train",
        lambda model, tokenizer: JudgeTask(model, tokenizer, settings, validator, examples, dev),
    )
