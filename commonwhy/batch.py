"""Run a system over the rows of a table. A bad row is reported in its place."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from commonwhy.core.errors import BadTextError, UserError, name_some
from commonwhy.files.tables import Table
from commonwhy.pipeline.system import System

_ROWS_AT_ONCE = 128

Inputs = tuple[str, ...]
Results = tuple[object, ...]


@dataclass(frozen=True)
class Job:
    reads: tuple[str, ...]
    writes: tuple[str, ...]  # The last is the task's answer.
    run: Callable[[Sequence[Inputs]], list[Results]]


def explaining(system: System, k: int, template: int | None, verdicts: bool) -> Job:
    def run(rows: Sequence[Inputs]) -> list[Results]:
        return [
            (
                found.nonsense_probability,
                "|".join(concept.text for concept in found.concepts or ()),
                found.explanation,
            )
            for found in system.explain([text for (text,) in rows], k, template, verdicts=verdicts)
        ]

    return Job(("statement",), ("nonsense_probability", "concepts", "explanation"), run)


def validating(system: System, pairs: bool) -> Job:
    def run(rows: Sequence[Inputs]) -> list[Results]:
        found = system.validate([text for row in rows for text in row])
        if pairs:
            return [(int(b > a),) for a, b in zip(found[::2], found[1::2], strict=True)]
        return [(probability,) for probability in found]

    system.require("validator")
    if pairs:
        return Job(("sent0", "sent1"), ("label",), run)
    return Job(("statement",), ("nonsense_probability",), run)


def output_header(table: Table, job: Job) -> list[str]:
    added = [*job.writes, "error"]
    if clashes := [name for name in added if table.has(name.replace("_", ""))]:
        raise UserError(
            f"{table.name} already has the column {name_some(clashes)}, "
            "which the results need. Rename it."
        )
    return [*([] if table.has("id") else ["id"]), *table.headings, *added]


def run_rows(table: Table, job: Job) -> Iterator[tuple[Results, str]]:
    """Each row's results and its error, in the table's order."""
    rows = list(zip(*map(table.column, job.reads), strict=True))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        yield from _run_or_split(rows[start : start + _ROWS_AT_ONCE], job)


def _run_or_split(rows: Sequence[Inputs], job: Job) -> list[tuple[Results, str]]:
    """Halve a failing batch until the bad rows stand alone."""
    try:
        return [(results, "") for results in job.run(rows)]
    except BadTextError as error:
        if len(rows) == 1:
            return [((None,) * len(job.writes), str(error))]
    middle = len(rows) // 2
    return _run_or_split(rows[:middle], job) + _run_or_split(rows[middle:], job)
