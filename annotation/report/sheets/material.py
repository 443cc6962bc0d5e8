"""The tables of what was judged. The columns that came with the user's files come last."""

from typing import Any

import pandas as pd

from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.report.sheets.sheet import Sheet, of_columns


def outputs_sheet(snapshot: Snapshot) -> Sheet:
    outputs = snapshot.outputs[snapshot.outputs["system"].notna()]
    columns = {
        "id": outputs["statement"].map(snapshot.statements["id"]),
        "system": outputs["system"].map(snapshot.systems["name"]),
        "statement": outputs["statement"].map(snapshot.statements["text"]),
        "concepts": outputs["concepts_item"].map(snapshot.items["concepts"].map("|".join)),
        "explanation": outputs["explanation_item"].map(snapshot.items["explanation"]),
    }
    if outputs["original"].notna().any():
        columns["original_explanation"] = outputs["original"]
    return _with_their_columns(columns, outputs["provenance"])


def statements_sheet(snapshot: Snapshot) -> Sheet:
    statements = snapshot.real_statements
    references = statements["references"]
    numbered = {
        f"reference{place + 1}": references.str.get(place)
        for place in range(max(map(len, references), default=0))
    }
    columns = {"id": statements["id"], "statement": statements["text"], **numbered}
    return _with_their_columns(columns, statements["extra"])


def _with_their_columns(columns: dict[str, Any], kept: "pd.Series[Any]") -> Sheet:
    """`kept` has each row's cells by their headings, or None."""
    ours, records = (
        of_columns(columns),
        [cells if isinstance(cells, dict) else {} for cells in kept],
    )
    theirs = list(dict.fromkeys(heading for cells in records for heading in cells))
    return Sheet(
        [*columns, *(f"{name} (as given)" if name in columns else name for name in theirs)],
        ([*row, *map(cells.get, theirs)] for row, cells in zip(ours.rows, records, strict=True)),
    )
