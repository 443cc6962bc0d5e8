"""In a demo, no visitor can take the others' turns. A visitor is known by their address."""

import threading
from collections.abc import Iterator
from itertools import chain
from typing import Any
from weakref import WeakValueDictionary

import gradio as gr
from fastapi import HTTPException, Request
from gradio.data_classes import PredictBodyInternal
from gradio.queueing import Event, Queue

from commonwhy.web.frame import RUNS_MODELS

# The most that one visitor has waiting or running, over all pages.
MOST_MODEL_CALLS, MOST_CALLS = 2, 20
_BUSY = (
    "Others share this demo, and your earlier requests are still under way. "
    "Try again when they have finished."
)
_TURNS: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
_FINDING_A_TURN = threading.Lock()


class FairShares:
    def __init__(self) -> None:
        self._queues: list[Queue] = []

    def apply_to(self, blocks: gr.Blocks) -> None:
        """The page's queue then refuses a call from someone who has their share already."""
        push = blocks._queue.push

        async def push_if_due(
            body: PredictBodyInternal, request: Request, username: str | None
        ) -> Any:
            theirs = [c for c in self._calls() if _address(c.request) == _address(request)]
            asked = None if body.fn_index is None else blocks.fns.get(body.fn_index)
            models = RUNS_MODELS["concurrency_id"]
            if len(theirs) >= MOST_CALLS or (
                asked
                and asked.concurrency_id == models
                and sum(call.concurrency_id == models for call in theirs) >= MOST_MODEL_CALLS
            ):
                raise HTTPException(429, _BUSY)
            return await push(body, request, username)

        blocks._queue.push = push_if_due  # type: ignore[method-assign]
        self._queues.append(blocks._queue)

    def _calls(self) -> Iterator[Event]:
        for queue in self._queues:
            yield from chain.from_iterable(filter(None, queue.active_jobs))
            for waiting in queue.event_queue_per_concurrency_id.values():
                yield from waiting.queue


def turn_of(request: gr.Request) -> threading.Semaphore:
    """For work that goes on after its call has left the queue: one piece at a time."""
    with _FINDING_A_TURN:
        return _TURNS.setdefault(_address(request), threading.Semaphore())


def _address(request: Request | gr.Request) -> str:
    return request.client.host if request.client else ""
