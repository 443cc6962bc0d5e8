"""Model-written statements. Dev and test each have a writer who wrote nothing of train."""

from commonwhy.core.statements import Statement
from commonwhy.data.comve import Pair, Split
from commonwhy.training.data import read_rows

# About time, number, cause and comparison, and unusual statements.
SHORT_PAIRS = "model_written_pairs.csv"
# As people type them: two clauses, a choice, two people compared, a duration or an amount.
LONGER_PAIRS = "model_written_longer_pairs.csv"


def written_pairs(split: Split, name: str = SHORT_PAIRS) -> list[Pair]:
    """Each pair's id is its kind."""
    rows = (row for row in read_rows(name) if row["split"] == split)
    return [Pair(row["kind"], row["nonsense"], row["sensible"]) for row in rows]


def longer_statements(split: Split) -> dict[Statement, list[str]]:
    """Those against common sense, each with its key concepts. Most of train has some."""
    return {
        Statement(row["id"], row["nonsense"]): row["concepts"].split()
        for row in read_rows(LONGER_PAIRS)
        if row["split"] == split
    }
