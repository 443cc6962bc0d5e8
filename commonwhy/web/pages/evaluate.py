"""Human evaluation: judge at the researcher's machine, by name."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import gradio as gr

from commonwhy.annotation.store.annotators import take_seat
from commonwhy.annotation.store.records import Seat
from commonwhy.annotation.store.studies import list_studies
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.warnings import warn
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.pipeline.system import System
from commonwhy.web.form.component import Step, judging_form
from commonwhy.web.frame import PRIVATE, html, study_choices, study_picker
from commonwhy.web.progress import with_progress
from commonwhy.web.rendering import render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.workflows.study.creating import StudyRequest, make_study, sample_source

_RESUMING = "Each answer is saved before the next appears. Give the same name to go on later."
_SAMPLE = (
    "Try one with 20 model-written statements, each with three model-written references. "
    "This server's system and paper-bert explain them, which takes a few minutes."
)
_START = (
    "(study, name) => { window.dispatchEvent(new CustomEvent('judge', {detail: [study, name]})) }"
)


def lay_out(site: Site, blocks: gr.Blocks) -> None:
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
        if site.served is None:
            return
        served, taken = site.served, {study.name for study in list_studies(site.database)}
        names = (f"Sample {number}" for number in count(1))
        name = next(name for name in names if name not in taken)

        def make(progress: Notify) -> str:
            study_request = StudyRequest(name, sample_source(), _working_systems(served, progress))
            make_study(site.database, study_request, progress)
            return f"The study “{name}” is ready. Give your name and start."

        for message in with_progress(make):
            yield message, gr.skip()
        yield message, study_choices(site, name, only_open=True)

    with gr.Row(elem_id="start"):
        with gr.Column(elem_classes="card", min_width=300):
            html(render("panel.html", title="Judge a study", text=_RESUMING))
            study = study_picker()
            name = gr.Textbox(label="Your name", max_lines=1)
            start = gr.Button("Start judging", variant="primary")
        with gr.Column(elem_classes="card", min_width=300, visible=site.served is not None):
            html(render("panel.html", title="No study yet?", text=_SAMPLE))
            sample = gr.Button("Make a sample study")
            message = html()
    judging_form(site.database, seat_by_name, by_link=False)
    blocks.load(load, None, study, **PRIVATE)
    gr.on([start.click, name.submit], None, [study, name], js=_START, **PRIVATE)
    sample.click(make_sample, None, [message, study], concurrency_limit=1, **PRIVATE)


def _working_systems(served: ServedSystems, progress: Notify) -> list[System]:
    """The served system beside the paper's, less any whose models can't be had."""
    working = []
    for name in dict.fromkeys([served.default, "paper-bert"]):
        try:
            working.append(served.ready(name, served.get(name).spec.writing_stages, progress))
        except UserError as error:
            warn(f"{name} is left out. {error}")
    return working
