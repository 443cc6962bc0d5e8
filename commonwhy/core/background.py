"""Calls that may hang, such as those to a server, on threads that nobody has to wait for.

It stands in for `ThreadPoolExecutor`, whose threads hold up the program's exit, even on Ctrl-C.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextvars import copy_context
from functools import partial
from itertools import islice
from threading import Event, Thread
from typing import TypeVar

_Input = TypeVar("_Input")
_Result = TypeVar("_Result")

# How long calls under way, which are paid for, may still take after a stop or a failure.
_GRACE_SECONDS = 5


def in_background(work: Callable[[], _Result]) -> Future[_Result]:
    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=copy_context().run, args=[run], daemon=True).start()
    return future


def overlapping(
    work: Callable[[_Input], _Result], inputs: Iterable[_Input], at_once: int, stop: Event
) -> Iterator[tuple[_Input, _Result]]:
    """Each input with its result, as they finish. After `stop` or an error, no more are begun."""
    waiting = iter(inputs)
    if at_once == 1:
        while not stop.is_set() and (taken := list(islice(waiting, 1))):
            yield taken[0], work(taken[0])
        return
    running: dict[Future[_Result], _Input] = {}
    failure: BaseException | None = None
    deadline = time.monotonic() + _GRACE_SECONDS
    while True:
        if not (failure or stop.is_set()):
            deadline = time.monotonic() + _GRACE_SECONDS
            for one in islice(waiting, at_once - len(running)):
                running[in_background(partial(work, one))] = one
        if not running or time.monotonic() > deadline:
            break
        for future in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
            finished = running.pop(future)
            if error := future.exception():
                failure = failure or error
            else:
                yield finished, future.result()
    if failure:
        raise failure
