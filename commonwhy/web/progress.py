"""Show a long job's progress and outcome on the page."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import wait
from typing import Any

import gradio as gr

from commonwhy.core.background import in_background
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.warnings import collecting_warnings
from commonwhy.web.frame import PRIVATE
from commonwhy.web.panels.actions import Form, Updates
from commonwhy.web.rendering import notice
from commonwhy.web.server.visitors import require

# Yields the changes to the page on the way, and returns those at the end.
Steps = Generator[Updates, None, Updates]


class BackgroundJob:
    """Starts `job(progress)`, which returns what came of it. It outlives a visit."""

    def __init__(self, job: Callable[[Notify], str]) -> None:
        self._step = "Working"
        self._outcome = in_background(lambda: self._run(job))

    def is_done(self, within: float = 0) -> bool:
        return bool(wait([self._outcome], timeout=within).done)

    def notices(self) -> str:
        """The latest step or, at the end, the warnings and the outcome."""
        return self._outcome.result() if self._outcome.done() else notice(self._step, "busy")

    def _run(self, job: Callable[[Notify], str]) -> str:
        with collecting_warnings() as warnings:
            try:
                outcome = notice(job(self._report), "done")
            except UserError as error:
                outcome = notice(error)
            except Exception:
                logging.getLogger("commonwhy").exception("A job failed")
                outcome = notice("That failed. The server's log has the cause.", "error")
        return "".join(notice(warning, "warning") for warning in warnings) + outcome

    def _report(self, step: str) -> None:
        self._step = step


def with_progress(job: Callable[[Notify], str], message: gr.HTML) -> Steps:
    running = BackgroundJob(job)
    while not running.is_done(within=0.3):
        yield {message: running.notices()}
    return {message: running.notices()}


def on_job(
    button: gr.Button,
    steps: Callable[[Form, gr.Request], Steps],
    inputs: Iterable[Any],
    outputs: Iterable[Any],
    message: gr.HTML,
    **options: Any,
) -> None:
    """Gradio drops a press until the handler has ended, so the outcome shows only then."""
    outcome = gr.Textbox(visible=False)

    def handle(form: Form, request: gr.Request) -> Iterator[Updates]:
        require(request, "researcher")
        updates = yield from steps(form, request)
        said = updates.pop(message)
        yield {**updates, outcome: said}

    ran = button.click(handle, set(inputs), [message, outcome, *outputs], **PRIVATE, **options)
    ran.success(None, outcome, message, js="said => said", **PRIVATE)
