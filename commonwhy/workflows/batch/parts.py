"""Do work in parts that are kept on disk, so that a run that was stopped or killed resumes."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from commonwhy import __version__
from commonwhy.core.background import overlapping
from commonwhy.core.errors import BadTextError, NoReplyError, UserError
from commonwhy.files.writing import writing_text
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.pipeline.stages.chat.address import CALLS_AT_ONCE

Inputs = tuple[str, ...]
Results = Sequence[Any]
# Told the rows done and the rows in all, first before any work.
Progress = Callable[[int, int], object]


class StoppedError(UserError):
    def __init__(self) -> None:
        super().__init__("Stopped. The finished rows are kept: run the same file again to go on.")


@dataclass(frozen=True)
class Work:
    inputs: Sequence[Inputs]
    run: Callable[[Sequence[Inputs]], list[Results]]
    # All else that the results hang on, so that a run resumes only its own work.
    settings: tuple[object, ...]
    rows_at_once: int = 32
    # A server's calls cost money, so each row is then a part, and is kept as it comes.
    remote: bool = False

    @property
    def fingerprint(self) -> str:
        return digest([__version__, self.settings, self.rows_at_once, *self.inputs])


class FinishedRow(NamedTuple):
    results: Results | None
    error: str = ""
    ask_again: bool = False


class Parts:
    """A part is named after its rows, so a row that is edited costs only its own part."""

    def __init__(self, work: Work, folder: Path) -> None:
        self._work, self.folder = work, folder
        stem = digest([__version__, work.settings])
        self._parts = [(folder / f"{digest([stem, *rows])}.json", rows) for rows in _split(work)]

    @contextmanager
    def held(self, processes: ProcessGroup) -> Iterator[None]:
        """Once the results are used the parts go, unless a rerun should ask again for some."""
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.folder / f"{processes.rank}.lock", timeout=0))
            except Timeout:
                raise UserError("Another run is doing the same work. Let it finish.") from None
            yield
            done_with = not processes.rank and not any(row.ask_again for row in self.rows())
        if done_with:
            shutil.rmtree(self.folder, ignore_errors=True)

    def finish(
        self, progress: Progress, processes: ProcessGroup, stop: Event | None = None
    ) -> None:
        """Run this process's share of the parts that are due, and wait for the others."""
        share = list(dict(self._parts).items())[processes.rank :: processes.size]
        due = {path: rows for path, rows in share if self._is_due(path)}
        total, left = len(self._work.inputs), sum(map(len, due.values()))
        at_once = CALLS_AT_ONCE if self._work.remote else 1

        def run(path: Path) -> list[FinishedRow]:
            return _run_or_split(due[path], self._work)

        progress(max(0, total - left * processes.size), total)
        for path, finished in overlapping(run, due, at_once, stop or Event()):
            with writing_text(path) as file:
                json.dump(finished, file)
            left -= len(finished)
            progress(max(0, total - left * processes.size), total)
        if left:
            raise StoppedError
        processes.wait()

    def rows(self) -> Iterator[FinishedRow]:
        return (row for path, _ in self._parts for row in _read(path))

    def _is_due(self, path: Path) -> bool:
        return not path.exists() or (self._work.remote and _read(path)[0].ask_again)


def digest(values: Iterable[object]) -> str:
    hashed = hashlib.sha256()
    for value in values:
        hashed.update(repr(value).encode())
    return hashed.hexdigest()[:32]


def _split(work: Work) -> Iterator[Sequence[Inputs]]:
    """The first are small, so that progress shows at once. No clock decides their sizes: the
    last digits of a result depend on the rows that ran with it."""
    start = 0
    while start < len(work.inputs):
        size = 1 if work.remote else min(max(start, 1), work.rows_at_once)
        yield work.inputs[start : start + size]
        start += size


def _read(path: Path) -> list[FinishedRow]:
    return [FinishedRow(*row) for row in json.loads(path.read_bytes())]


def _run_or_split(rows: Sequence[Inputs], work: Work) -> list[FinishedRow]:
    """Halve a failing batch until the bad rows stand alone."""
    try:
        return [FinishedRow(results) for results in work.run(rows)]
    except BadTextError as error:
        if len(rows) == 1:
            # A model on this machine would only fail in the same way again.
            return [FinishedRow(None, str(error), work.remote and isinstance(error, NoReplyError))]
    middle = len(rows) // 2
    return _run_or_split(rows[:middle], work) + _run_or_split(rows[middle:], work)
