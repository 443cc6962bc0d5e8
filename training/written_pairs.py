"""Model-written pairs about time, number, cause and comparison, and unusual statements."""

import csv

from commonwhy.data.comve import Pair, Split
from commonwhy.training.data import DATA

PAIRS = DATA / "model_written_pairs.csv"


def written_pairs(split: Split) -> list[Pair]:
    """Each pair's id is its kind. Dev and test each have a writer who wrote nothing of train."""
    with PAIRS.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split]
    return [Pair(row["kind"], row["nonsense"], row["sensible"]) for row in rows]
