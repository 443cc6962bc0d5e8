"""How often each system's explanation is Reasonable, in one blind, model-labelled sheet."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from commonwhy.pipeline.catalog import NAMED_SYSTEMS
from commonwhy.training.data import DATA, read_rows
from commonwhy.training.experiments.steps import Step
from commonwhy.training.experiments.tables import Column, Row, Table

# `python -m benchmarks.quality.blind_study` writes it.
LABELS = DATA / "model_labelled_study.csv"
REFERENCES = "references"
_OUTSIDE = "The statements from outside ComVE are 100 model-written ones."


@dataclass(frozen=True)
class BlindStudy(Step):
    @property
    def name(self) -> str:
        return "systems/blind-study"

    def settings(self) -> dict[str, Any]:
        return {"labels": fingerprint(LABELS)}

    def work(self) -> Mapping[str, float]:
        return {self.name: 0}


def fingerprint(labels: Path) -> str:
    # As text, so that a checkout's line endings don't matter.
    return hashlib.sha256(labels.read_text(encoding="utf-8").encode()).hexdigest()[:16]


def labelled_rows(labels: Path) -> list[dict[str, str]]:
    """By id, so that every system's rows are in one order."""
    return sorted(read_rows(labels.name), key=lambda row: row["id"])


def blind_study_table() -> Table:
    return Table(
        "systems-reasonable",
        "How often the explanation is Reasonable",
        "The figures are percentages of 200 statements from ComVE's test split, model-labelled "
        "blind. The outputs of best and light are those of version 0.2.0. The lead of best is a "
        "paired difference, in points.",
        [
            Column("Reasonable", "test"),
            Column("Lead of best", "test_lead"),
            Column("Outside ComVE", "outside", optional=_OUTSIDE),
        ],
        [
            *(Row(system, BlindStudy(), prefix=f"{system}:") for system in NAMED_SYSTEMS),
            Row("ComVE's first references", BlindStudy(), prefix=f"{REFERENCES}:"),
        ],
    )
