"""Keep a page alive while a system works: show what comes, and give way to a newer request."""

import logging
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

import gradio as gr

from commonwhy.core.background import in_background
from commonwhy.core.errors import UserError
from commonwhy.pipeline.runtime.out_of_memory import does_not_fit, is_out_of_memory
from commonwhy.pipeline.system import System

Updates = dict[Any, Any]
# An empty update shows nothing, and is a chance to stop.
Answer = Generator[Updates, None, None]

# Gradio lets go of a visitor who has left only when their handler yields.
_MOST_SILENT_SECONDS = 2


class Asks:
    """One browser's requests to one part of a page. Only the latest is answered."""

    def __init__(self) -> None:
        self.count = 0
        self._inbox: SimpleQueue[Updates | None] | None = None

    def add(self) -> int:
        """End the answer under way. The browser asks for the next when it sees the count change."""
        self.count += 1
        if self._inbox:
            self._inbox.put(None)
        return self.count

    def follow(self, *answers: Answer) -> Iterator[Any]:
        """Their updates as they come. Each has a thread, so that none can hold up the rest."""
        self._inbox = inbox = SimpleQueue[Updates | None]()
        count, left = self.count, Event()
        running = [in_background(partial(_pass_on, answer, inbox, left)) for answer in answers]
        for future in running:
            future.add_done_callback(lambda _: inbox.put(None))
        try:
            ended = False
            while not ended:
                updates = _gathered(inbox)
                # Done first and empty after, or a last update could slip in between.
                ended = all(future.done() for future in running) and inbox.empty()
                if self.count != count:
                    yield gr.skip()
                    return
                yield updates or gr.skip()
            for future in running:
                future.result()
        finally:
            left.set()


def _pass_on(answer: Answer, inbox: SimpleQueue[Updates | None], left: Event) -> None:
    with closing(answer):
        while not left.is_set() and (updates := next(answer, None)) is not None:
            if updates:
                inbox.put(updates)


def _gathered(inbox: SimpleQueue[Updates | None]) -> Updates:
    """All that has come, as one update, since words can come faster than a page takes them."""
    try:
        updates = dict(inbox.get(timeout=_MOST_SILENT_SECONDS) or {})
    except Empty:
        return {}
    while not inbox.empty():
        updates |= inbox.get() or {}
    return updates


@contextmanager
def failing_in_words(system: System) -> Iterator[None]:
    """Turn any failure into a `UserError`, which a page shows in place of "Running"."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        logging.getLogger(__name__).exception("The system %s failed.", system.spec.name)
        if is_out_of_memory(error):
            raise does_not_fit("to answer", system.stages.runtime.device_name or "cpu") from None
        # The error's own words may hold a path or a key, and the visitor may be anyone.
        raise UserError("The system failed. The server's log says why.") from None
