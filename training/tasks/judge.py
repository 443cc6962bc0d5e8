"""Train the judge on model-labelled explanations, starting from a reason scorer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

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
from commonwhy.training.data import read_rows
from commonwhy.training.data.written import longer_statements
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share

LABELS = "model_labelled_explanations.csv"
# The grades are: false or empty talk, true but beside the point, a mere denial, and Reasonable.
# Only the last counts as good. The targets between teach that the other faults differ in degree.
_TARGETS = (0.0, 0.1, 0.35, 1.0)
_REASONABLE = 3


@dataclass(frozen=True)
class Graded:
    reason: Reason
    grade: int


def read_graded(comve: Comve, split: Split) -> list[list[Graded]]:
    """Grouped by statement. The file names ComVE's own sentences by their place, and holds none."""
    statements = {one.id: one for one in [*comve.statements(split), *longer_statements(split)]}
    groups = defaultdict(list)
    for row in read_rows(LABELS):
        if row["split"] == split and (statement := statements.get(row["id"])):
            place = row["source"].removeprefix("reference")
            text = row["explanation"] or statement.references[int(place) - 1]
            groups[statement.id].append(Graded(Reason(statement.text, text), int(row["grade"])))
    return list(groups.values())


class JudgeTask:
    def __init__(
        self,
        model: Model,
        tokenizer: Tokenizer,
        settings: JudgeSettings,
        validator: Validator,
        examples: Sequence[list[Graded]],
        dev: Sequence[Graded],
    ) -> None:
        self.examples = examples
        self._settings, self._validator, self._dev = settings, validator, dev
        self._own = NliScorer(model, tokenizer, NliSettings(stage="scorer"))

    def length(self, example: list[Graded]) -> int:
        return max(self._own.length(one.reason) for one in example)

    def loss(self, batch: list[list[Graded]]) -> torch.Tensor:
        """Each score alone, which the warning uses, plus their order, which picking does."""
        graded = list(chain.from_iterable(batch))
        scores = self._own.score([one.reason for one in graded])
        targets = scores.new_tensor([_TARGETS[one.grade] for one in graded])
        together = torch.block_diag(*(scores.new_ones(len(group), len(group)) for group in batch))
        ahead = together * (targets[:, None] - targets).clamp(min=0)
        in_order: torch.Tensor = (ahead * softplus(scores - scores[:, None])).sum() / len(graded)
        return binary_cross_entropy_with_logits(scores, targets) + in_order

    def evaluate(self) -> tuple[float, dict[str, float], JudgeSettings]:
        """Calibrate on dev, so that a warning is given where it is more often right than wrong."""
        judge, reasons = LogisticJudge(self._settings, self._own), [e.reason for e in self._dev]
        evidence = judge.evidence(reasons, self._validator, None)
        labels = [int(example.grade == _REASONABLE) for example in self._dev]
        fitted = LogisticRegression().fit(evidence, labels)
        scores = fitted.predict_proba(evidence)[:, 1]
        settings = JudgeSettings(
            weights=dict(
                zip(self._settings.weights, fitted.coef_[0].round(3).tolist(), strict=True)
            ),
            bias=round(fitted.intercept_.item(), 3),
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
    dev = list(chain.from_iterable(read_graded(comve, "dev")))[: run.recipe.dev_size]
    return train(
        run,
        f"{sum(map(len, examples)):,} model-labelled explanations for {len(examples):,} "
        "statements, of ComVE train or model-written",
        lambda model, tokenizer: JudgeTask(model, tokenizer, settings, validator, examples, dev),
    )
