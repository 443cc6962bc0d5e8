"""Human evaluation: at the researcher's machine by name, or anywhere by link."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import gradio as gr

from commonwhy.annotation.annotators import take_seat
from commonwhy.annotation.records import Seat
from commonwhy.annotation.studies import list_studies
from commonwhy.core.errors import UserError
from commonwhy.pipeline.shelf import Shelf
from commonwhy.pipeline.system import System
from commonwhy.study.creating import Order, Tell, make_study, sample_source
from commonwhy.web.frame import PRIVATE, html, page, study_choices, study_picker
from commonwhy.web.judging_form import Step, judging_form
from commonwhy.web.progress import with_progress
from commonwhy.web.rendering import render
from commonwhy.web.site import Site
from commonwhy.web.visitors import require

_RESUMING = "Each answer is saved before the next appears. Give the same name to go on later."
_SAMPLE = (
    "Try one with 20 model-written statements, each with three model-written references. "
    "This server's system and paper-bert explain them, which takes about a minute."
)
_START = (
    "(study, name) => { window.dispatchEvent(new CustomEvent('judge', {detail: [study, name]})) }"
)


def annotator_page(site: Site) -> gr.Blocks:
    def seat_of_link(_step: Step, request: gr.Request) -> Seat:
        seat = require(request, "annotator").passes["annotator"].seat
        assert seat is not None
        return seat

    with page(site, "Human evaluation", navigation=False) as blocks:
        judging_form(site.database, seat_of_link, by_link=True)
    return blocks


def evaluate_page(site: Site) -> gr.Blocks:
    def seat_by_name(step: Step, request: gr.Request) -> Seat:
        require(request, "researcher")
        if not step.study:
            raise UserError("Choose a study, or make one first.")
        return take_seat(site.database, step.study, step.annotator)

    def load(request: gr.Request) -> dict[str, Any]:
        require(request, "researcher")
        return study_choices(site, request.query_params.get("study"), only_open=True)

    def make_sample(request: gr.Request) -> Iterator[tuple[str, Any]]:
        require(request, "researcher")
        if site.shelf is None:
            return
        shelf, taken = site.shelf, {study.name for study in list_studies(site.database)}
        names = (f"Sample {number}" for number in count(1))
        name = next(name for name in names if name not in taken)

        def make(progress: Tell, warn: Tell) -> str:
            order = Order(name, sample_source(), _working_systems(shelf, progress, warn))
            make_study(site.database, order, progress, warn)
            return f"The study “{name}” is ready. Give your name and start."

        for message in with_progress(make):
            yield message, gr.skip()
        yield message, study_choices(site, name, only_open=True)

    with page(site, "Human evaluation") as blocks:
        with gr.Row(elem_id="start"):
            with gr.Column(elem_classes="card", min_width=300):
                html(render("panel.html", title="Judge a study", text=_RESUMING))
                study = study_picker()
                name = gr.Textbox(label="Your name", max_lines=1)
                start = gr.Button("Start judging", variant="primary")
            with gr.Column(elem_classes="card", min_width=300, visible=site.shelf is not None):
                html(render("panel.html", title="No study yet?", text=_SAMPLE))
                sample = gr.Button("Make a sample study")
                message = html()
        judging_form(site.database, seat_by_name, by_link=False)
        blocks.load(load, None, study, **PRIVATE)
        gr.on([start.click, name.submit], None, [study, name], js=_START, **PRIVATE)
        sample.click(make_sample, None, [message, study], concurrency_limit=1, **PRIVATE)
    return blocks


def _working_systems(shelf: Shelf, progress: Tell, warn: Tell) -> list[System]:
    """The served system beside the paper's, less any whose models can't be had."""
    working = []
    for name in dict.fromkeys([shelf.default, "paper-bert"]):
        try:
            working.append(shelf.ready(name, shelf.get(name).writing_stages, progress))
        except UserError as error:
            warn(f"{name} is left out. {error}")
    return working
