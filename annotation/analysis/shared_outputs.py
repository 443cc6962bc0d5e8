"""Keep a figure from resting on the outputs that a system shares with one that was judged before.

Outputs that read the same share their answers, so a new round's system starts with some. They are
no random part of its outputs: often they are the bare negations that every system falls back on.
The same holds for a pair that reads like one of two other systems.
"""

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.questions import reported_criteria
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.core.holding_back import held_back

_WHOSE = ["system", "other_system"]


def in_step(snapshot: Snapshot, rows: pd.DataFrame) -> pd.DataFrame:
    """The answers or questions, with shared outputs only as far as a system's others are judged."""
    held = np.zeros(len(rows), bool)
    for name, criterion in reported_criteria(snapshot).items():
        its = (rows["criterion"] == name).to_numpy()
        if not its.any():
            continue
        items = _items(snapshot, criterion.item_kind)
        whose = rows.loc[its, _WHOSE].astype(float).fillna(0).astype(int)
        places = (
            items.index.get_indexer(pd.Index(rows.loc[its, "statement"])),
            items.columns.get_indexer(pd.MultiIndex.from_frame(whose)),
        )
        judged = np.zeros(items.shape, bool)
        judged[places] = True
        held[its] = held_back(items.to_numpy(float), judged)[places]
    return rows[~held] if held.any() else rows


def _items(snapshot: Snapshot, kind: ItemKind) -> pd.DataFrame:
    """With a column for each system, or each two, and the statements in their random order."""
    outputs = snapshot.outputs.dropna(subset="system")
    if kind == "pair":
        rows = snapshot.pairs.join(outputs[["statement", "system"]], on="output", how="inner")
        rows = rows.assign(other_system=rows["other_output"].map(outputs["system"]))
    else:
        rows = outputs.assign(item=outputs[f"{kind}_item"], other_system=0)
    order = snapshot.items.groupby("statement")["shuffle"].first().sort_values().index
    rows = rows.astype(dict.fromkeys(_WHOSE, int))
    return rows.pivot(index="statement", columns=_WHOSE, values="item").reindex(order)
