"""Tables 1 to 4 of Markchom et al."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal

from commonwhy.pipeline.stages.markchom.settings import Pooling
from commonwhy.training.experiments.steps import Step
from commonwhy.training.experiments.tables import Column, Row, Table
from commonwhy.training.markchom.data import Subtask
from commonwhy.training.recipes import Recipe, find_recipe

Head = Literal["mlp", "lstm"]


@dataclass(frozen=True)
class Encoder:
    label: str
    model: str
    pooling: Pooling = "mean"


def _checkpoint(label: str, name: str, pooling: Pooling = "mean") -> Encoder:
    return Encoder(label, f"sentence-transformers/{name}", pooling)


ENCODERS = (
    _checkpoint("BERT-base, mean, NLI", "bert-base-nli-mean-tokens"),
    _checkpoint("BERT-base, max, NLI", "bert-base-nli-max-tokens", "max"),
    _checkpoint("BERT-base, CLS, NLI", "bert-base-nli-cls-token", "cls"),
    _checkpoint("RoBERTa-base, mean, NLI", "roberta-base-nli-mean-tokens"),
    _checkpoint("DistilBERT, mean, NLI", "distilbert-base-nli-mean-tokens"),
    _checkpoint("BERT-base, mean, NLI + STS", "bert-base-nli-stsb-mean-tokens"),
    _checkpoint("RoBERTa-base, mean, NLI + STS", "roberta-base-nli-stsb-mean-tokens"),
    _checkpoint("DistilBERT, mean, NLI + STS", "distilbert-base-nli-stsb-mean-tokens"),
)
STAND_INS = (
    _checkpoint("Stand-in: the mean BERT re-pooled by max", "bert-base-nli-mean-tokens", "max"),
    _checkpoint("Stand-in: the mean BERT re-pooled by CLS", "bert-base-nli-mean-tokens", "cls"),
)

# Trial and test accuracy: no embeddings, then ENCODERS, then the ensemble.
_PUBLISHED: dict[tuple[Subtask, Head], tuple[list[float], list[float]]] = {
    ("a", "mlp"): (
        [50.4, 78.7, 77.9, 78.2, 80.3, 75.4, 78.0, 78.2, 74.9, 81.1],
        [50.8, 84.9, 80.7, 84.4, 84.1, 82.9, 83.9, 81.5, 80.8, 86.8],
    ),
    ("a", "lstm"): (
        [50.7, 61.1, 61.7, 59.2, 63.2, 57.3, 59.7, 57.2, 57.5, 64.1],
        [53.4, 65.5, 64.9, 63.5, 67.3, 61.4, 59.9, 60.6, 62.7, 70.0],
    ),
    ("b", "mlp"): (
        [34.0, 66.8, 62.3, 66.0, 66.5, 63.3, 64.4, 66.4, 63.7, 67.5],
        [32.0, 71.1, 67.7, 69.4, 69.2, 67.5, 71.2, 69.7, 68.8, 72.3],
    ),
    ("b", "lstm"): (
        [46.0, 56.8, 55.3, 52.4, 55.9, 36.3, 35.1, 49.1, 41.3, 55.9],
        [50.0, 60.6, 59.1, 56.7, 55.8, 40.0, 37.6, 49.1, 45.0, 58.8],
    ),
}


@dataclass(frozen=True)
class Classifier(Step):
    subtask: Subtask
    head: Head
    encoder: Encoder | None
    seed: int = 0

    @property
    def recipe(self) -> Recipe:
        return find_recipe("validator" if self.subtask == "a" else "scorer", "paper")

    @property
    def name(self) -> str:
        encoder = self.encoder
        source = f"{PurePath(encoder.model).name}-{encoder.pooling}" if encoder else "words"
        return f"markchom/{self.subtask}-{self.head}-{source}"

    def settings(self) -> dict[str, Any]:
        recipe = self.recipe
        return {
            "recipe": recipe.name,
            "seed": self.seed,
            "encoder": self.encoder and [self.encoder.model, self.encoder.pooling],
            "epochs": recipe.epochs,
            "batch_size": recipe.batch_size,
            "learning_rate": recipe.learning_rate,
        }

    def work(self) -> Mapping[str, float]:
        size = 1 if self.subtask == "a" else 3
        pieces = {self.name: 0.5 * size, f"names {self.subtask}": 2 * size}
        if self.encoder:
            halved = 2 if "distil" in self.encoder.model else 1
            pieces[f"{self.encoder.model} {self.subtask}"] = 8 * size / halved
        return pieces


@dataclass(frozen=True)
class Vote(Step):
    """Of the paper's encoders that could be run. A stand-in votes only for one that could not."""

    subtask: Subtask
    head: Head

    @property
    def name(self) -> str:
        return f"markchom/{self.subtask}-{self.head}-vote"

    def needs(self) -> tuple[Classifier, ...]:
        return tuple(Classifier(self.subtask, self.head, one) for one in (*ENCODERS, *STAND_INS))

    def work(self) -> Mapping[str, float]:
        return {}


def markchom_tables() -> list[Table]:
    tables = []
    for number, ((subtask, head), (trial, test)) in enumerate(_PUBLISHED.items(), start=1):
        steps = {
            "No embeddings": Classifier(subtask, head, None),
            **{encoder.label: Classifier(subtask, head, encoder) for encoder in ENCODERS},
            "Majority vote": Vote(subtask, head),
        }
        rows = [
            Row(label, step, {"trial": on_trial, "test": on_test})
            for (label, step), on_trial, on_test in zip(steps.items(), trial, test, strict=True)
        ]
        rows[-1:-1] = [Row(one.label, Classifier(subtask, head, one)) for one in STAND_INS]
        overlap = "About 1,220 of the 2,021 trial statements are also in train: it is not held out."
        tables.append(
            Table(
                f"markchom-{number}",
                f"Markchom et al., Table {number}: the {head.upper()} on subtask {subtask.upper()}",
                "This is accuracy in percent, with the paper's recipe and seed 0.",
                [Column("Test", "test"), Column("Trial", "trial", optional=overlap)],
                rows,
            )
        )
    return tables
