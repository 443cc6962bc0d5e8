"""Have the browser ask before typed text is lost to a reload or another page."""

import time

import gradio as gr

from commonwhy.web.frame import html


def unsaved_guard() -> gr.HTML:
    """It shows nothing. Send it `stored_now()` once what was typed is safe."""
    return html(script="unsaved.js")


def stored_now() -> str:
    return f'<span data-stored="{time.time_ns()}"></span>'
