"""Run reports, exports and imports in a child process. In a thread, they would stall saves."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

import loky
import psutil

from commonwhy.annotation.store.database import Database
from commonwhy.core.errors import UserError

Result = TypeVar("Result")

# An idle child ends, which frees its memory.
_IDLE_SECONDS = 120
_working = threading.Lock()


class ChildKilledError(UserError):
    def __str__(self) -> str:
        return "The work was stopped, perhaps for lack of memory. Try again."


def run_in_child(database: Database, job: Callable[..., Result], *arguments: Any) -> Result:
    """Call `job(database, *arguments)` there. Jobs wait their turn."""
    pool = loky.get_reusable_executor(
        1, timeout=_IDLE_SECONDS, initializer=_start, initargs=(os.getpid(),)
    )
    try:
        result: Result = pool.submit(_run, database.location, job, arguments).result()
    except loky.BrokenProcessPool as error:
        raise ChildKilledError from error
    return result


def _start(server: int) -> None:
    if sys.platform != "win32":
        os.nice(10)
    threading.Thread(target=_end_after, args=(psutil.Process(server),), daemon=True).start()


def _end_after(server: psutil.Process) -> None:
    """A child whose server was killed finishes its job, and would wait for ever to hand it over."""
    while server.is_running():
        time.sleep(1)
    with _working:
        os._exit(0)


def _run(location: str, job: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    with _working, closing(Database(location)) as database:
        return job(database, *arguments)
