"""Attach what a button of the Studies page does, so that every such handler behaves alike."""

from collections.abc import Callable, Iterable
from typing import Any

import gradio as gr
from gradio.events import Dependency

from commonwhy.core.errors import UserError
from commonwhy.core.warnings import collecting_warnings
from commonwhy.web.frame import PRIVATE
from commonwhy.web.rendering import notice
from commonwhy.web.server.visitors import require

# Both by component: the values that came from the page, and the changes to it.
Form = dict[Any, Any]
Updates = dict[Any, Any]


def on_action(
    triggers: Any,
    action: Callable[[Form, gr.Request], Updates],
    inputs: Iterable[Any],
    outputs: Iterable[Any],
    message: gr.HTML,
    **options: Any,
) -> Dependency:
    """The action's warnings go to `message`. So does a refusal, which changes nothing else."""

    def handle(form: Form, request: gr.Request) -> Updates:
        require(request, "researcher")
        with collecting_warnings() as warnings:
            try:
                updates = action(form, request)
            except UserError as error:
                return {message: notice(error)}
        if warnings:
            said = "".join(notice(warning, "warning") for warning in warnings)
            return {**updates, message: updates.get(message, "") + said}
        return updates or {message: gr.skip()}

    fields = set(inputs)
    listener: Dependency = gr.on(
        triggers,
        handle,
        fields,
        list(dict.fromkeys([message, *outputs])),
        # Gradio would check a choice against the list that it last sent, which a restart of the
        # server loses. So the action gets the value unchecked, and looks it up itself.
        preprocess=any(isinstance(field, gr.File) for field in fields),
        **PRIVATE,
        **options,
    )
    return listener
