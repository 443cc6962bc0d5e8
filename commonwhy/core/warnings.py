"""The one channel for warnings: what a user should know about work that went on all the same."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def warn(message: str) -> None:
    """Unless it is collected, it is logged, and so printed on standard error."""
    if (collected := _collected.get()) is None:
        logging.getLogger("commonwhy").warning(message)
    else:
        collected.append(message)


@contextmanager
def collecting_warnings(collected: list[str] | None = None) -> Iterator[list[str]]:
    """Gather this thread's warnings in a list, for a page to show."""
    collected = [] if collected is None else collected
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)
