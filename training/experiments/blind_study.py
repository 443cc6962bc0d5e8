"""How often each system's explanation is Reasonable, in one blind, model-labelled sheet."""

import csv
import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from commonwhy.training.experiments.steps import Step
from commonwhy.training.experiments.tables import Column, Row, Table

# `python -m benchmarks.blind_study` writes it.
LABELS = Path(__file__).parent.parent / "model_labelled_study.csv"
REFERENCES = "references"
_OUTSIDE = "The statements from outside ComVE are 100 model-written ones."


@dataclass(frozen=True)
class BlindStudy(Step):
    @property
    def name(self) -> str:
        return "systems/blind-study"

    def settings(self) -> dict[str, Any]:
        # As text, so that a checkout's line endings don't matter.
        labels = LABELS.read_text(encoding="utf-8").encode()
        return {"labels": hashlib.sha256(labels).hexdigest()[:16]}

    def work(self) -> Mapping[str, float]:
        return {self.name: 0}


def read_labels() -> dict[tuple[str, str], list[int]]:
    """By the set of statements and the system. A set's lists are in one order."""
    labels = defaultdict(list)
    with LABELS.open(encoding="utf-8", newline="") as file:
        for row in sorted(csv.DictReader(file), key=lambda row: row["id"]):
            labels[row["statements"], row["system"]].append(int(row["reasonable"]))
    return labels


def blind_study_table() -> Table:
    return Table(
        "systems-reasonable",
        "How often the explanation is Reasonable",
        "The figures are percentages of 200 statements from ComVE's test split, model-labelled "
        "blind. The lead of best is a paired difference, in points.",
        [
            Column("Reasonable", "test"),
            Column("Lead of best", "test_lead"),
            Column("Outside ComVE", "outside", optional=_OUTSIDE),
        ],
        [
            Row("best", BlindStudy(), prefix="best:"),
            Row("light", BlindStudy(), prefix="light:"),
            Row("paper-bert", BlindStudy(), prefix="paper-bert:"),
            Row("ComVE's first references", BlindStudy(), prefix=f"{REFERENCES}:"),
        ],
    )
