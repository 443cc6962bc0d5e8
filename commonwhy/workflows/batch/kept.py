"""The Batch page's results, and an unfinished study's outputs, kept in the cache for a week."""

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd

from commonwhy.core.folders import cache_folder
from commonwhy.files.writing import unguard
from commonwhy.workflows.batch.jobs import Job
from commonwhy.workflows.batch.parts import digest

KEPT_DAYS = 7
RESULTS = "results.csv"
_KEY = re.compile("[0-9a-f]{32}")


def key_of(job: Job) -> str:
    """The same for the same file and settings, so that running it again finds the work."""
    return digest([job.work.fingerprint, job.table.name, job.table.headings, *job.table.rows])


def result_path(key: str) -> Path | None:
    return cache_folder() / "batches" / key / RESULTS if _KEY.fullmatch(key) else None


def read_results(path: Path) -> list[list[str]]:
    """The header and the rows. They may be past the limits that hold for an input."""
    cells = pd.read_csv(path, header=None, dtype=str, na_filter=False, encoding="utf-8-sig")
    return [list(map(unguard, row)) for row in cells.itertuples(index=False, name=None)]


def folder_for(key: str) -> Path:
    """Old work is cleared away first."""
    for folder in (cache_folder() / "batches").glob("*"):
        # Another run may have just finished with it.
        with suppress(FileNotFoundError):
            if folder.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
                shutil.rmtree(folder, ignore_errors=True)
    return cache_folder() / "batches" / key
