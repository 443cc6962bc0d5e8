"""Keep a figure from resting on the outputs that a system shares with one that was judged before.

Outputs that read the same share their answers, so a new round's system starts with some. They are
no random part of its outputs: often they are the bare negations that every system falls back on.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commonwhy.annotation.analysis.questions import reported_criteria
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.core.intervals import Floats

# One answer, or this share of them, is no lag: they may be skipped, or on a screen just now.
_SLACK = 0.05


def in_step(snapshot: Snapshot, rows: pd.DataFrame) -> pd.DataFrame:
    """The answers or questions, with shared outputs only as far as a system's others are judged."""
    held = np.zeros(len(rows), bool)
    for name, criterion in reported_criteria(snapshot).items():
        if criterion.kind == "pair":
            continue
        items = _items(snapshot, f"{criterion.item_kind}_item")
        its = (rows["criterion"] == name).to_numpy()
        places = (
            items.index.get_indexer(pd.Index(rows.loc[its, "statement"])),
            items.columns.get_indexer(pd.Index(rows.loc[its, "system"], dtype=int)),
        )
        judged = np.zeros(items.shape, bool)
        judged[places] = True
        held[its] = _ahead(items.to_numpy(float), judged)[places]
    return rows[~held] if held.any() else rows


def _items(snapshot: Snapshot, column: str) -> pd.DataFrame:
    """Each output's item, with a column a system, and the statements in their random order."""
    outputs = snapshot.outputs.dropna(subset="system").astype({"system": int})
    order = snapshot.items.groupby("statement")["shuffle"].first().sort_values().index
    return outputs.pivot(index="statement", columns="system", values=column).reindex(order)


def _ahead(items: Floats, judged: NDArray[np.bool]) -> NDArray[np.bool]:
    """Which outputs to hold back. A system that has come half as far as another keeps half."""
    ahead = np.zeros(items.shape, bool)
    for system in range(items.shape[1]):
        alike = items == items[:, [system]]
        differing = ~alike & ~np.isnan(items + items[:, [system]])
        ours, theirs = ((differing & done).sum(axis=0) for done in (judged[:, [system]], judged))
        lags = theirs - ours > np.maximum(1, _SLACK * theirs)
        progress = np.where(lags, ours / np.maximum(theirs, 1), 1)
        due = np.where(alike & judged, progress, 1).min(axis=1)
        for share in np.unique(due[due < 1]):
            statements = np.flatnonzero(judged[:, system] & (due == share))
            ahead[statements[round(share * len(statements)) :], system] = True
    return ahead
