"""Rewrite the docs' tables from the bundled result files: `python -m docs.refresh`."""

import re
from os.path import relpath
from pathlib import Path

from commonwhy.training.experiments.catalog import find_tables
from commonwhy.training.experiments.records import Results
from commonwhy.training.experiments.tables import as_markdown, fill

DOCS = Path(__file__).parent
CSV_FOLDER = DOCS / "tables"
# The name is a table's or a group's.
_TABLE = re.compile(r"<!-- table (\S+) -->\n.*?<!-- end -->", re.DOTALL)
# Why a stored run lacks a row is no business of the manual's.
_CAUSE = re.compile(r" \(\S+ could not be downloaded\)")


def refreshed(page: Path) -> str:
    csv_folder = Path(relpath(CSV_FOLDER, page.parent))

    def tables(found: re.Match[str]) -> str:
        filled = [fill(table, Results()) for table in find_tables([found[1]])]
        text = _CAUSE.sub("", as_markdown(filled, csv_folder))
        return f"<!-- table {found[1]} -->\n{text}\n<!-- end -->"

    return _TABLE.sub(tables, page.read_text(encoding="utf-8"))


def write_csv_files(folder: Path) -> list[Path]:
    return [fill(table, Results()).write_csv(folder) for table in find_tables(["all"])]


if __name__ == "__main__":
    for path in DOCS.rglob("*.md"):
        path.write_text(refreshed(path), encoding="utf-8")
    write_csv_files(CSV_FOLDER)
