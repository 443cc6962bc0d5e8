"""Run a job in parts that are kept on disk, so that a killed run resumes."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from filelock import FileLock, Timeout

from commonwhy import __version__
from commonwhy.core.errors import BadTextError, UserError, name_some
from commonwhy.core.text import counted
from commonwhy.files.layouts import plain_heading
from commonwhy.files.writing import write_csv, write_submission, writing_text
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.workflows.batch.jobs import Inputs, Job, Results

# Told the rows done and the rows in all, first before any work.
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Outcome:
    rows: int
    failures: list[str]

    def __str__(self) -> str:
        return f"{counted(self.rows, 'row')}, {len(self.failures):,} with an error"


def fingerprint(job: Job) -> str:
    return digest(chain([__version__, job.writes, job.settings, job.rows_at_once], job.inputs))


def digest(values: Iterable[object]) -> str:
    hashed = hashlib.sha256()
    for value in values:
        hashed.update(repr(value).encode())
    return hashed.hexdigest()[:32]


def run_job(
    job: Job, output: Path, submission: bool, progress: Progress, processes: ProcessGroup
) -> Outcome | None:
    """The team's processes share the parts. The first alone writes, and gets the outcome."""
    header = None if submission else _header(job)
    total, stem = len(job.table.rows), fingerprint(job)
    if output.is_dir():
        raise UserError(f"{output} is a folder. Give the name of a file.")
    work = output.with_name(f".{output.name}.parts")
    parts = {work / f"{stem}-{start}.json": rows for start, rows in _parts(job)}
    try:
        with FileLock(work / f"{processes.rank}.lock", timeout=0):
            due = [
                path for path in list(parts)[processes.rank :: processes.size] if not path.exists()
            ]
            left = sum(len(parts[path]) for path in due)
            for path in due:
                progress(max(0, total - left * processes.size), total)
                finished = _run_or_split(parts[path], job)
                with writing_text(path) as file:
                    json.dump(finished, file)
                left -= len(parts[path])
            processes.wait()
            if processes.rank:
                return None
            progress(total, total)
            outcome = _write(job, list(parts), output, header)
    except Timeout as error:
        raise UserError(f"Another run is writing {output.name}.") from error
    shutil.rmtree(work, ignore_errors=True)
    return outcome


def _parts(job: Job) -> Iterator[tuple[int, Sequence[Inputs]]]:
    """The first are small, so that progress shows at once. No clock decides their sizes: the
    last digits of a result depend on the rows that ran with it."""
    start = 0
    while start < len(job.inputs):
        size = min(max(start, 1), job.rows_at_once)
        yield start, job.inputs[start : start + size]
        start += size


def _write(job: Job, parts: list[Path], output: Path, header: list[str] | None) -> Outcome:
    table, outcome = job.table, Outcome(len(job.table.rows), [])

    def rows() -> Iterator[Sequence[object]]:
        finished = (row for path in parts for row in json.loads(path.read_bytes()))
        submitted = {""}
        for item, row in zip(table.unchecked_ids(), table.rows, strict=True):
            results, error = _failed(job, row.fault) if row.fault else next(finished)
            if error:
                outcome.failures.append(f"{table.place(row.number)}: {error}")
            if header:
                yield *([] if table.has("id") else [item]), *row.cells, *results, error
            elif item not in submitted:
                submitted.add(item)
                yield item, results[-1]

    if header:
        write_csv(output, header, rows())
    else:
        write_submission(output, rows())
    return outcome


def _header(job: Job) -> list[str]:
    table, added = job.table, [*job.writes, "error"]
    taken = {plain_heading(heading) for heading in table.headings}
    if clashes := [name for name in added if plain_heading(name) in taken]:
        raise UserError(
            f"{table.name} already has the column {name_some(clashes)}, "
            "which the results need. Rename it."
        )
    return [*([] if table.has("id") else ["id"]), *table.headings, *added]


def _failed(job: Job, cause: str) -> tuple[Results, str]:
    return (None,) * len(job.writes), cause[:1].upper() + cause[1:]


def _run_or_split(rows: Sequence[Inputs], job: Job) -> list[tuple[Results, str]]:
    """Halve a failing batch until the bad rows stand alone."""
    try:
        return [(results, "") for results in job.run(rows)]
    except BadTextError as error:
        if len(rows) == 1:
            return [_failed(job, str(error))]
    middle = len(rows) // 2
    return _run_or_split(rows[:middle], job) + _run_or_split(rows[middle:], job)
