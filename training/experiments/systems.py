"""The bundled systems on the test set, beside the papers and the task's winners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.catalog import find_system
from commonwhy.training.experiments.blind_study import blind_study_table
from commonwhy.training.experiments.fang_steps import Copy
from commonwhy.training.experiments.steps import Step
from commonwhy.training.experiments.tables import Column, Row, Table


@dataclass(frozen=True)
class SystemTest(Step):
    """With `plain`, in fp32 transformers, to show what int8 costs."""

    system: str
    stage: Stage
    plain: bool = False
    # As with `--select first`, which asks no validator, scorer or judge.
    first: bool = False

    @property
    def name(self) -> str:
        return f"systems/{self.system}-{self.stage}{'-first' * self.first}{'-plain' * self.plain}"

    def settings(self) -> dict[str, Any]:
        spec = find_system(self.system)
        card = spec.cards.get(self.stage)
        if card is None:
            return {}
        stages: Sequence[Stage] = [self.stage]
        if self.stage == "generator":
            stages = ["conceptor", "generator"] if self.first else spec.writing_stages
        return {
            "recipe": card.recipe,
            "seed": card.seed,
            "version": spec.version(stages),
            "stages": [spec.cards[stage].settings.model_dump(mode="json") for stage in stages],
        }

    def work(self) -> Mapping[str, float]:
        of_best = {"validator": 2, "scorer": 4, "generator": 7 if self.first else 15}[self.stage]
        of_best += 5 * (self.system == "best" and self.stage == "validator")  # A second opinion.
        return {
            self.name: (of_best if self.system in ("best", "light") else 2)
            * (3 if self.plain else 1)
        }


def system_tables() -> list[Table]:
    def rows(stage: Stage, ensemble: float, winner: float) -> list[Row]:
        return [
            Row("best", SystemTest("best", stage)),
            Row("light", SystemTest("light", stage)),
            Row("light, in fp32", SystemTest("light", stage, plain=True)),
            Row("paper-bert", SystemTest("paper-bert", stage)),
            Row("Markchom et al., their best", published={"accuracy": ensemble}),
            Row("The task's winner", published={"accuracy": winner}),
        ]

    singles = [
        Column("Single statements", "single_accuracy"),
        Column("Calibration error", "calibration_error", places=3),
        Column("Unsure", "unsure"),
        Column("Right when sure", "sure_accuracy"),
    ]
    return [
        blind_study_table(),
        Table(
            "systems-a",
            "Subtask A: which statement is against common sense",
            "The figures are percentages of the 1,000 test pairs, and of their 2,000 statements "
            "judged one at a time. A verdict from 30% to 70% counts as unsure. "
            "The expected calibration error uses 10 bins of equal width.",
            [Column("Pairs", "accuracy"), *singles],
            rows("validator", 86.8, 97.0),
            "published",
        ),
        Table(
            "systems-b",
            "Subtask B: which of three reasons is right",
            "The figures are percentages of the 1,000 test items.",
            [Column("Accuracy", "accuracy")],
            rows("scorer", 72.3, 95.0),
            "published",
        ),
        Table(
            "systems-c",
            "Subtask C: explaining why",
            "There are 1,000 test statements. Repeats and bare negations are in percent.",
            [
                Column("Official BLEU", "bleu", 2),
                Column("Repeats", "repeats"),
                Column("Bare negations", "bare_negations"),
            ],
            [
                Row("light", SystemTest("light", "generator")),
                Row("light, --select first", SystemTest("light", "generator", first=True)),
                Row(
                    "light, --select first, in fp32",
                    SystemTest("light", "generator", plain=True, first=True),
                ),
                Row("paper-bert", SystemTest("paper-bert", "generator")),
                Row("The statement, copied", Copy()),
                Row("The task's winner", published={"bleu": 22.07}),
            ],
            "published",
        ),
    ]
