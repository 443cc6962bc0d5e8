"""Keep a figure from resting on the outputs that a system shares with one that was judged before.

Outputs that read the same share their answers, so a new round's system starts with some. They are
no random part of its outputs: often they are the bare negations that every system falls back on.
"""

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.questions import reported_criteria
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.core.holding_back import held_back


def in_step(snapshot: Snapshot, rows: pd.DataFrame) -> pd.DataFrame:
    """The answers or questions, with shared outputs only as far as a system's others are judged."""
    held = np.zeros(len(rows), bool)
    for name, criterion in reported_criteria(snapshot).items():
        if criterion.scale.is_pair:
            continue
        items = _items(snapshot, f"{criterion.item_kind}_item")
        its = (rows["criterion"] == name).to_numpy()
        places = (
            items.index.get_indexer(pd.Index(rows.loc[its, "statement"])),
            items.columns.get_indexer(pd.Index(rows.loc[its, "system"], dtype=int)),
        )
        judged = np.zeros(items.shape, bool)
        judged[places] = True
        held[its] = held_back(items.to_numpy(float), judged)[places]
    return rows[~held] if held.any() else rows


def _items(snapshot: Snapshot, column: str) -> pd.DataFrame:
    """Each output's item, with a column a system, and the statements in their random order."""
    outputs = snapshot.outputs.dropna(subset="system").astype({"system": int})
    order = snapshot.items.groupby("statement")["shuffle"].first().sort_values().index
    return outputs.pivot(index="statement", columns="system", values=column).reindex(order)
