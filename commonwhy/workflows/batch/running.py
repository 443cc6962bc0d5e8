"""Run a job, and write its table with the results beside each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from commonwhy.core.errors import UserError, name_some
from commonwhy.core.text import counted
from commonwhy.files.layouts import plain_heading
from commonwhy.files.writing import write_csv, write_submission
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.workflows.batch.jobs import Job
from commonwhy.workflows.batch.parts import FinishedRow, Parts, Progress


@dataclass(frozen=True)
class Outcome:
    rows: int
    failures: list[str]

    def __str__(self) -> str:
        return f"{counted(self.rows, 'row')}, {len(self.failures):,} with an error"


def run_job(
    job: Job,
    output: Path,
    submission: bool,
    progress: Progress,
    processes: ProcessGroup,
    stop: Event | None = None,
) -> Outcome | None:
    """The group's processes share the parts. The first alone writes, and gets the outcome."""
    header = None if submission else _header(job)
    if output.is_dir():
        raise UserError(f"{output} is a folder. Give the name of a file.")
    parts = Parts(job.work, parts_folder(output))
    faulty = len(job.table.rows) - len(job.work.inputs)
    with parts.held(processes):
        parts.finish(lambda done, total: progress(faulty + done, faulty + total), processes, stop)
        return None if processes.rank else _write(job, parts.rows(), output, header)


def parts_folder(output: Path) -> Path:
    """It is there for as long as running the job again has something to do."""
    return output.with_name(f".{output.name}.parts")


def _write(
    job: Job, finished: Iterator[FinishedRow], output: Path, header: list[str] | None
) -> Outcome:
    table, outcome = job.table, Outcome(len(job.table.rows), [])

    def rows() -> Iterator[Sequence[object]]:
        submitted = {""}
        for item, row in zip(table.unchecked_ids(), table.rows, strict=True):
            found = FinishedRow(None, row.fault) if row.fault else next(finished)
            results = found.results or (None,) * len(job.writes)
            if error := found.error[:1].upper() + found.error[1:]:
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
