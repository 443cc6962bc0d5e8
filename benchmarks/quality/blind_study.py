"""The blind study of the bundled systems: write its sheet, then take in its labels.

Afterwards, `commonwhy reproduce systems-reasonable` makes the table.
"""

import argparse
import hashlib
import random
from pathlib import Path

import pandas as pd

from commonwhy.cli.explain import explain
from commonwhy.core.statements import Statement
from commonwhy.core.words import gist
from commonwhy.data.comve import Comve
from commonwhy.pipeline.catalog import NAMED_SYSTEMS
from commonwhy.training.experiments.blind_study import LABELS, REFERENCES

OUTSIDE = LABELS.with_name("model_written_test_statements.csv")


def unseen_statements(comve: Comve) -> tuple[list[Statement], list[Statement]]:
    """Test statements that are in neither train nor an older sheet: this study's, and the rest."""
    test = comve.statements("test")
    seen = {
        gist(one.text) for one in comve.statements("train") + random.Random(0).sample(test, 100)
    }
    unseen = [one for one in test if gist(one.text) not in seen]
    sampled = random.Random(1).sample(unseen, 200)
    return sampled, [one for one in unseen if one not in sampled]


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def explained(system: str, statements: Path, graph: Path | None) -> pd.Series:
    """Through `commonwhy explain --input`, so a killed run resumes."""
    output = statements.with_stem(f"{statements.stem}-{system}")
    if not output.exists():
        explain(system=system, input_path=statements, output=output, graph=graph)
    return read(output)["explanation"]


def outputs(comve: Comve, work: Path, outside: bool, graph: Path | None) -> pd.DataFrame:
    """A row for each statement and system."""
    chosen, _ = unseen_statements(comve)
    test = pd.DataFrame({"id": one.id, "statement": one.text} for one in chosen)
    parts = []
    for name, statements in [("test", test), *[("outside", read(OUTSIDE))] * outside]:
        statements.to_csv(work / f"{name}.csv", index=False)
        for system in NAMED_SYSTEMS:
            texts = explained(system, work / f"{name}.csv", graph)
            parts.append(statements.assign(statements=name, system=system, explanation=texts))
    firsts = [one.references[0] for one in chosen]
    rows = pd.concat(
        [*parts, test.assign(statements="test", system=REFERENCES, explanation=firsts)]
    )
    return rows.assign(item=items(rows, "explanation"))


def items(rows: pd.DataFrame, judged: str) -> list[str]:
    """Rows with the same statement and the same text to judge share an item."""
    pairs = zip(rows["statement"], rows[judged], strict=True)
    return [hashlib.sha256("\n".join(pair).encode()).hexdigest()[:8] for pair in pairs]


def write_sheet(rows: pd.DataFrame, judged: str, path: Path) -> None:
    # Sorting by a hash shuffles the rows, so their order tells nothing of their system.
    sheet = rows[["item", "statement", judged]].drop_duplicates().sort_values("item")
    sheet.to_csv(path, index=False)


def labels_of(rows: pd.DataFrame, path: Path, column: str) -> pd.Series:
    labels = read(path).set_index("item")[column]
    if missing := set(rows["item"]) - set(labels.index):
        raise SystemExit(f"{len(missing)} items have no label in {path}.")
    return rows["item"].map(labels)


def keep_labels(rows: pd.DataFrame, path: Path) -> None:
    # ComVE's own sentences are not ours to bundle.
    ours = rows["explanation"].where(rows["system"] != REFERENCES, "")
    kept = rows.assign(explanation=ours, reasonable=labels_of(rows, path, "reasonable"))
    kept[["statements", "id", "system", "explanation", "reasonable"]].to_csv(LABELS, index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--work", type=Path, required=True, help="For the outputs and sheet.csv")
    parser.add_argument("--labels", type=Path, help="A CSV of item and reasonable (1 or 0)")
    parser.add_argument("--outside", action="store_true", help="Add 100 model-written statements")
    parser.add_argument("--graph", type=Path, help="For paper-kg")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    found = outputs(Comve(options.data), options.work, options.outside, options.graph)
    if options.labels:
        keep_labels(found, options.labels)
    else:
        write_sheet(found, "explanation", options.work / "sheet.csv")
