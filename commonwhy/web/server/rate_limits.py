"""In a demo, no visitor can take the others' turns. A visitor is known by their address."""

import threading
from weakref import WeakValueDictionary

import gradio as gr
from fastapi import HTTPException, Request

from commonwhy.web.frame import RUNS_MODELS
from commonwhy.web.server.gradio_patches import QueuedCall, before_queueing, queued_calls

# The most that one visitor has waiting or running, over all pages.
MOST_MODEL_CALLS, MOST_CALLS = 2, 20
_BUSY = (
    "Others share this demo, and your earlier requests are still under way. "
    "Try again when they have finished."
)
_TURNS: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
_FINDING_A_TURN = threading.Lock()


class RateLimiter:
    def __init__(self) -> None:
        self._pages: list[gr.Blocks] = []

    def apply_to(self, blocks: gr.Blocks) -> None:
        before_queueing(blocks, self._refuse_past_the_limit)
        self._pages.append(blocks)

    def _refuse_past_the_limit(self, new: QueuedCall) -> None:
        calls = [call for blocks in self._pages for call in queued_calls(blocks)]
        theirs = [call for call in calls if _address(call.request) == _address(new.request)]
        model_calls = sum(map(_runs_models, theirs))
        if len(theirs) >= MOST_CALLS or (_runs_models(new) and model_calls >= MOST_MODEL_CALLS):
            raise HTTPException(429, _BUSY)


def _runs_models(call: QueuedCall) -> bool:
    return bool(call.concurrency_id == RUNS_MODELS["concurrency_id"])


def turn_of(request: gr.Request) -> threading.Semaphore:
    """For work that goes on after its call has left the queue: one piece at a time."""
    with _FINDING_A_TURN:
        return _TURNS.setdefault(_address(request), threading.Semaphore())


def _address(request: Request | gr.Request) -> str:
    return request.client.host if request.client else ""
