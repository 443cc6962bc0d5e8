"""What Fang and Zhang's Table 7 asks beyond the blind study: write two sheets, then take labels.

Run `benchmarks.quality.blind_study` first, with the same --work. Afterwards,
`commonwhy reproduce fang-7` makes the table.
"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.quality.blind_study import items, labels_of, read, write_sheet
from commonwhy.training.experiments.fang_study import FURTHER_LABELS, PAPER_SYSTEMS


def outputs(work: Path) -> pd.DataFrame:
    parts = [read(work / f"test-{system}.csv").assign(system=system) for system in PAPER_SYSTEMS]
    rows = pd.concat(parts, ignore_index=True)
    return rows.assign(item=items(rows, "explanation"))


def concepts_of(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each concept, under the index of its output."""
    each = rows.assign(concept=rows["concepts"].str.split("|")).explode("concept")
    each = each[each["concept"] != ""]
    return each.assign(item=items(each, "concept"))


def keep_labels(rows: pd.DataFrame, explains: Path, on_topic: Path) -> None:
    each = concepts_of(rows)
    chosen = each[labels_of(each, on_topic, "on_topic") == "1"]
    kept = rows.assign(
        explains=labels_of(rows, explains, "explains"),
        on_topic=chosen.groupby(level=0)["concept"].agg("|".join),
    )
    kept[["id", "system", "explains", "concepts", "on_topic"]].to_csv(FURTHER_LABELS, index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="Has the blind study's outputs")
    parser.add_argument(
        "--labels",
        type=Path,
        nargs=2,
        help="A CSV of item and explains, and one of item and on_topic (1 or 0)",
    )
    options = parser.parse_args()
    found = outputs(options.work)
    if options.labels:
        keep_labels(found, *options.labels)
    else:
        write_sheet(found, "explanation", options.work / "sheet-explains.csv")
        write_sheet(concepts_of(found), "concept", options.work / "sheet-on-topic.csv")
