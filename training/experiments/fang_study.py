"""Table 7 of Fang and Zhang: their study of three systems, model-labelled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from commonwhy.training.experiments.blind_study import LABELS, BlindStudy, fingerprint
from commonwhy.training.experiments.steps import Step
from commonwhy.training.experiments.tables import Column, Row, Table

# What their study asks beyond the blind study. `python -m benchmarks.quality.fang_study` writes it.
FURTHER_LABELS = LABELS.with_name("model_labelled_fang_study.csv")
THEIR_SYSTEM = "paper-bert"
PAPER_SYSTEMS = ("paper-t5", "paper-kg", THEIR_SYSTEM)
# As printed, in percent.
_TABLE_7: dict[tuple[str, str], dict[str, float | None]] = {
    ("explains", "Reasonable, by their wording"): dict(
        zip(PAPER_SYSTEMS, (40.0, 44.0, 52.0), strict=True)
    ),
    ("reasonable", "Reasonable, by our rubric"): dict.fromkeys(PAPER_SYSTEMS),
    ("correct", "Correct"): {"paper-kg": 14.7, "paper-bert": 18.0},
    ("dependent", "Dependent"): {"paper-kg": 12.0, "paper-bert": 13.3},
    ("relevant", "Relevant"): {"paper-kg": 25.3, "paper-bert": 29.3},
}


@dataclass(frozen=True)
class FangStudy(Step):
    @property
    def name(self) -> str:
        return "systems/fang-study"

    def settings(self) -> dict[str, Any]:
        return {**BlindStudy().settings(), "further_labels": fingerprint(FURTHER_LABELS)}

    def work(self) -> Mapping[str, float]:
        return {self.name: 0}


def fang_study_table() -> Table:
    return Table(
        "fang-7",
        "Fang and Zhang, Table 7: judged explanations and concepts",
        "Theirs are one person's judgments of 50 statements. Ours are percentages for 200 test "
        f"statements, model-labelled blind. The lead of {THEIR_SYSTEM} is a paired difference, "
        "in points.",
        [Column("Rate", "rate"), Column(f"Lead of {THEIR_SYSTEM}", "lead")],
        [
            Row(
                f"{label}: {system}",
                FangStudy(),
                {"rate": printed} if printed else {},
                f"{criterion}:{system}:",
            )
            for (criterion, label), rates in _TABLE_7.items()
            for system, printed in rates.items()
        ],
        rows_label="Criterion and system",
    )
