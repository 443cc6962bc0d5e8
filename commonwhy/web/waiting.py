"""Keep the page alive while a step waits for its models, writes or fails."""

import logging
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from threading import Event
from typing import Any

import gradio as gr

from commonwhy.core.errors import ModelUnavailableError, UserError
from commonwhy.pipeline.results import Draft
from commonwhy.pipeline.runtime.out_of_memory import does_not_fit, is_out_of_memory
from commonwhy.pipeline.steps import Finished, Starting
from commonwhy.pipeline.system import System
from commonwhy.web.rendering import notice

Updates = dict[Any, Any]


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


def wait_for_models(
    system: System, step: Starting, place: gr.HTML
) -> Generator[Updates, None, bool]:
    """Return whether the step can run. If it can't, `place` says why."""
    try:
        for stage in step.needs:
            for message in system.stages.loading_messages(stage):
                yield {place: notice(f"Waiting for the {stage}. {message}", "busy")}
    except ModelUnavailableError as error:
        yield {place: notice(error)}
        return False
    asking = step.stage == "second opinion"
    doing = "Asking for a second opinion" if asking else f"Running the {step.stage}"
    yield {place: notice(doing, "busy")}
    return True


def with_drafts(
    steps: Iterator[Starting | Finished], draft: Draft, turn: AbstractContextManager[Any]
) -> Iterator[Starting | Finished | str]:
    """The steps, each holding `turn`, and between them the draft's text whenever it has grown."""
    worker, left, shown = ThreadPoolExecutor(1), Event(), ""

    def take_step() -> Starting | Finished | None:
        with turn:
            return None if left.is_set() else next(steps, None)

    try:
        while True:
            running = worker.submit(take_step)
            while wait([running], timeout=0.2).not_done:
                if draft.text != shown and (shown := draft.text):
                    yield shown
            if (step := running.result()) is None:
                return
            shown = draft.text
            yield step
    finally:
        # A visitor who leaves doesn't wait for the step under way.
        left.set()
        worker.shutdown(wait=False)
