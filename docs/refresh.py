"""Rewrite the docs' tables from the bundled result files: `python -m docs.refresh`."""

import re
from pathlib import Path

from commonwhy.training.experiments.catalog import find_tables
from commonwhy.training.experiments.records import Results
from commonwhy.training.experiments.tables import fill

_TABLE = re.compile(r"<!-- table (\S+) -->\n.*?<!-- end -->", re.DOTALL)


def refreshed(page: str) -> str:
    def table(found: re.Match[str]) -> str:
        filled = fill(find_tables([found[1]])[0], Results())
        return f"<!-- table {found[1]} -->\n{filled.markdown()}\n<!-- end -->"

    return _TABLE.sub(table, page)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
