"""The judging form inside a Gradio page."""

from typing import Any

import gradio as gr

from commonwhy.web.rendering import STATIC, render


def form_area(script: str | None = None, **options: Any) -> gr.HTML:
    """Shows what `embedded_form` returns.

    `script` is a file in web/static that listens to the form's events.
    """
    listening = (STATIC / script).read_text(encoding="utf-8") if script else ""
    load = "import(new URL('../form/judging-form.js', location));"
    return gr.HTML("", js_on_load=load + listening, apply_default_css=False, **options)


def embedded_form(**attributes: object) -> str:
    """static/judging-form.js lists the attributes."""
    return render("embedded_form.html", attributes=attributes)
