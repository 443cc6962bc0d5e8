"""What happens on a statement's way through a system. A consumer shows these, or stops."""

from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from commonwhy.core.background import in_background
from commonwhy.core.errors import ModelUnavailableError
from commonwhy.pipeline.cards import Stage

if TYPE_CHECKING:
    from commonwhy.pipeline.trace import Trace


@dataclass(frozen=True)
class Loading:
    """The stage is waiting for a model."""

    stage: Stage
    message: str


@dataclass(frozen=True)
class Started:
    stage: Stage


@dataclass(frozen=True)
class Waiting:
    """A server has not answered yet. Like every event, this is a chance to stop."""

    stage: Stage


@dataclass(frozen=True)
class Words:
    """All that the generator has written so far for a statement."""

    statement: str
    text: str


@dataclass(frozen=True)
class Finished:
    stage: Stage
    seconds: float
    # Of every statement, with all that has been found so far.
    traces: tuple["Trace", ...]


@dataclass(frozen=True)
class Failed:
    """The stage's model can't be had. The later stages do without it, unless the consumer stops."""

    stage: Stage
    error: ModelUnavailableError


Event = Loading | Started | Waiting | Words | Finished | Failed
Item = TypeVar("Item")
Result = TypeVar("Result")
# Work that yields events as it goes, and returns its result.
Stream: TypeAlias = Generator[Event, None, Result]


def result_of(stream: Generator[Any, None, Result]) -> Result:
    try:
        while True:
            next(stream)
    except StopIteration as end:
        return cast(Result, end.value)


def in_thread(
    work: Callable[[Callable[[Item], None]], Result], stop: Callable[[], None] | None = None
) -> Generator[Item, None, Result]:
    """Yield what a library reports only through a callback, which `work` is given.

    If the consumer stops early, `stop` is called and the work is waited for. With no `stop`,
    the work goes on by itself.
    """
    reported: SimpleQueue[Item | Future[Result]] = SimpleQueue()
    outcome = in_background(lambda: work(reported.put))
    outcome.add_done_callback(reported.put)
    try:
        while not isinstance(item := reported.get(), Future):
            yield item
        return item.result()
    finally:
        if stop:
            stop()
            wait([outcome])
