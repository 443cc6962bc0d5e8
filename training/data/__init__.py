"""The model-written and model-labelled files. They name ComVE's sentences by id, and hold none."""

import csv
from pathlib import Path

DATA = Path(__file__).parent


def read_rows(name: str) -> list[dict[str, str]]:
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
