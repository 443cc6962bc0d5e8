"""Train the validator on subtask A."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import softplus

from commonwhy.pipeline.cards import Card, ValidatorSettings
from commonwhy.pipeline.models import Model
from commonwhy.pipeline.tokens import Tokenizer
from commonwhy.pipeline.validator import NliValidator
from commonwhy.training.comve import Comve, Pair
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share

# ComVE's sensible statements hold few negations and general truths; its references hold many.
_SHARE_WITH_A_REFERENCE = 0.2
_LONGEST_REFERENCE = 1.25


@dataclass(frozen=True)
class Example:
    pair: Pair
    true_sentence: str | None


class ValidatorTask:
    def __init__(
        self, model: Model, tokenizer: Tokenizer, examples: Sequence[Example], dev: Sequence[Pair]
    ) -> None:
        self.examples = examples
        self._dev = dev
        self._validator = NliValidator(model, tokenizer, ValidatorSettings())

    def length(self, example: Example) -> int:
        texts = (example.pair.nonsense, example.pair.sensible, example.true_sentence or "")
        return max(len(text.split()) for text in texts)

    def loss(self, batch: list[Example]) -> torch.Tensor:
        """The pair's order, which the task scores, plus each verdict alone, which users see."""
        texts = [example.pair.nonsense for example in batch]
        texts += [example.pair.sensible for example in batch]
        texts += [example.true_sentence for example in batch if example.true_sentence]
        scores = self._validator.score(texts)
        nonsense, sensible = scores[: len(batch)], scores[len(batch) :]
        pairwise = softplus(sensible[: len(batch)] - nonsense).mean()
        return pairwise + torch.cat([softplus(-nonsense), softplus(sensible)]).mean()

    def evaluate(self) -> tuple[float, dict[str, float], ValidatorSettings]:
        texts = [pair.nonsense for pair in self._dev] + [pair.sensible for pair in self._dev]
        scores = self._validator.scores(texts)
        nonsense, sensible = scores.chunk(2)
        labels = [1] * len(nonsense) + [0] * len(sensible)
        features = scores.unsqueeze(1).numpy()
        platt = LogisticRegression().fit(features, labels)
        pairs = 100 * (nonsense > sensible).double().mean().item()
        singles = 100 * float(platt.score(features, labels))
        figures = {
            "pair_accuracy": round(pairs, 2),
            "single_accuracy": round(singles, 2),
            "pairs": len(self._dev),
        }
        settings = ValidatorSettings(scale=platt.coef_.item(), shift=platt.intercept_.item())
        return pairs + singles, figures, settings


def train_validator(run: Run, comve: Comve) -> Card:
    chooser = random.Random(run.seed)
    references = {statement.id: statement.references for statement in comve.statements("train")}
    examples = []
    for pair in training_share(comve.pairs("train"), run.recipe, run.seed):
        if pair.nonsense == pair.sensible:
            continue
        # A reference much longer than its pair would pad the whole batch.
        limit = _LONGEST_REFERENCE * len(pair.nonsense)
        short = [text for text in references.get(pair.id, ()) if len(text) <= limit]
        with_reference = short and chooser.random() < _SHARE_WITH_A_REFERENCE
        examples.append(Example(pair, chooser.choice(short) if with_reference else None))
    dev = comve.pairs("dev")[: run.recipe.dev_size]
    return train(
        run,
        f"ComVE train: {len(examples):,} pairs of subtask A, and references as true sentences",
        lambda model, tokenizer: ValidatorTask(model, tokenizer, examples, dev),
    )
