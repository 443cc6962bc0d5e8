"""Wait for a stage's model on the page, then time its work."""

import time
from collections.abc import Callable, Generator
from typing import Any, TypeVar

import gradio as gr

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.system import System
from commonwhy.web.rendering import notice

Result = TypeVar("Result")
Updates = dict[Any, Any]


def run_stage(
    system: System, stage: Stage, place: gr.HTML, work: Callable[[], Result]
) -> Generator[Updates, None, tuple[Result, float] | None]:
    """The result and its seconds. None if the stage is absent, or can't be had as `place` says."""
    if not system.has(stage):
        return None
    try:
        for message in system.loading_messages(stage):
            yield {place: notice(f"Waiting for the {stage}. {message}", "busy")}
    except ModelUnavailableError as error:
        yield {place: notice(error)}
        return None
    yield {place: notice(f"Running the {stage}", "busy")}
    started = time.perf_counter()
    return work(), time.perf_counter() - started
