"""Train the validator on subtask A."""

import random
import re
from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import expit
from torch.nn.functional import softplus

from commonwhy.core.statements import Statement
from commonwhy.data.comve import Comve, Pair
from commonwhy.metrics.calibration import expected_calibration_error
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer
from commonwhy.pipeline.stages.nli import NliValidator
from commonwhy.pipeline.stages.nli_settings import NliSettings
from commonwhy.training.data.written import LONGER_PAIRS, written_pairs
from commonwhy.training.recipes import LongerRecipe
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share
from commonwhy.training.tasks.negation import affirmed, negated
from commonwhy.training.tasks.platt import fit_platt

_FLIPPED_REFERENCES_A_PAIR = 0.15
_WRITTEN_PAIRS_A_PAIR = 0.25
_LONGEST_REFERENCE = 10
# With these, a reference leans on its statement, or has a second clause that a flip would miss.
_NOT_SELF_CONTAINED = re.compile(
    r"[,;]|\b(he|she|it|they|this|that|because|and|but|or|so|if|when|only|usually)\b", re.IGNORECASE
)


class ValidatorTask:
    def __init__(
        self, model: Model, tokenizer: Tokenizer, examples: Sequence[Pair], dev: Sequence[Pair]
    ) -> None:
        self.examples = examples
        self._dev, self._tokenizer = dev, tokenizer
        self._validator = NliValidator(model, tokenizer, NliSettings(stage="validator"))

    def length(self, example: Pair) -> int:
        texts = (example.nonsense, example.sensible)
        return max(len(self._tokenizer.tokenize(text.lower().rstrip("."))) for text in texts)

    def loss(self, batch: list[Pair]) -> torch.Tensor:
        """The pair's order, which the task scores, plus each verdict alone, which users see."""
        nonsense, sensible = self._validator.score(_texts(batch)).chunk(2)
        pairwise = softplus(sensible - nonsense).mean()
        return pairwise + torch.cat([softplus(-nonsense), softplus(sensible)]).mean()

    def evaluate(self) -> tuple[float, dict[str, float], NliSettings]:
        scores = self._validator.nonsense_logits(_texts(self._dev))
        labels = [1] * len(self._dev) + [0] * len(self._dev)
        scale, shift = fit_platt(scores, labels)
        probabilities = expit(np.array(scores) * scale + shift)
        nonsense, sensible = np.split(np.array(scores), 2)
        pairs = 100 * float(np.mean(nonsense > sensible))
        singles = 100 * float(np.mean((probabilities > 0.5) == labels))
        figures = {
            "pair_accuracy": round(pairs, 2),
            "single_accuracy": round(singles, 2),
            "calibration_error": round(expected_calibration_error(probabilities, labels), 4),
            "pairs": len(self._dev),
        }
        return pairs + singles, figures, NliSettings(stage="validator", scale=scale, shift=shift)


def _texts(pairs: Sequence[Pair]) -> list[str]:
    return [pair.nonsense for pair in pairs] + [pair.sensible for pair in pairs]


def flipped_references(statements: Sequence[Statement]) -> list[Pair]:
    """References as true sentences, each against itself with a negation added or removed.

    ComVE's pairs hold few negations and general truths, though users type many.
    """
    return [
        Pair(statement.id, flipped, reference)
        for statement in statements
        for reference in statement.references
        if len(reference.split()) <= _LONGEST_REFERENCE
        and not _NOT_SELF_CONTAINED.search(reference)
        and (flipped := affirmed(reference) or negated(reference))
    ]


def train_validator(run: Run, comve: Comve) -> Card:
    share = training_share(comve.pairs("train"), run.recipe, run.seed)
    pairs = [pair for pair in share if pair.nonsense != pair.sensible]
    chooser = random.Random(run.seed)

    def some(extra: list[Pair], for_each_pair: float) -> list[Pair]:
        return chooser.sample(extra, min(len(extra), round(for_each_pair * len(pairs))))

    flipped = some(flipped_references(comve.statements("train")), _FLIPPED_REFERENCES_A_PAIR)
    written = some(written_pairs("train"), _WRITTEN_PAIRS_A_PAIR)
    examples = pairs + flipped + 2 * written
    data = (
        f"ComVE train: {len(pairs):,} pairs of subtask A, and {len(flipped):,} references of "
        "subtask C, each against itself with a negation added or removed by rule; "
        f"and {len(written):,} model-written pairs, twice each"
    )
    if isinstance(run.recipe, LongerRecipe):
        longer = written_pairs("train", LONGER_PAIRS)
        examples += 2 * longer
        data += f"; and {len(longer):,} longer model-written pairs, twice each"
    dev = comve.pairs("dev")[: run.recipe.dev_size]
    return train(run, data, lambda model, tokenizer: ValidatorTask(model, tokenizer, examples, dev))
