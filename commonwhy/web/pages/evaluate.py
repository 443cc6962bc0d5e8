"""Human evaluation: judge at the researcher's machine, by name."""

from itertools import count
from typing import Any

import gradio as gr

from commonwhy.annotation.store.studies import check_name, get_study, list_studies
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.warnings import warn
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.web.form.embedding import embedded_form, form_area
from commonwhy.web.frame import PRIVATE, html, study_picker
from commonwhy.web.panels.actions import Form
from commonwhy.web.progress import Steps, on_job, with_progress
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.workflows.study.creating import make_study
from commonwhy.workflows.study.options import StudyOptions
from commonwhy.workflows.study.sources import MODEL_WRITTEN

_RESUMING = "Each answer is saved before the next appears. Give the same name to go on later."
_SAMPLE = (
    "Try one with 20 model-written statements, each with three model-written references. "
    "This server's system and paper-bert explain them, which takes a few minutes."
)


def lay_out(site: Site, blocks: gr.Blocks) -> None:
    def start_judging(
        study_name: str | None, name: str | None, request: gr.Request
    ) -> tuple[str, str]:
        require(request, "researcher")
        try:
            if not study_name:
                raise UserError("Choose a study, or make one first.")
            chosen = get_study(site.database, study_name)
            annotator = check_name(name or "", "Your name")
        except UserError as error:
            return notice(error), ""
        return "", embedded_form(study=chosen.id, name=annotator, alone="")

    def load(request: gr.Request) -> tuple[dict[str, Any], str, str]:
        require(request, "researcher")
        wanted, name = map(request.query_params.get, ("study", "annotator"))
        picker, remark = _offer_studies(site, wanted)
        return (picker, *start_judging(wanted, name, request)) if name else (picker, remark, "")

    def make_sample(_form: Form, _request: gr.Request) -> Steps:
        taken = {study.name for study in list_studies(site.database)}
        names = (f"Sample {number}" for number in count(1))
        name = next(name for name in names if name not in taken)

        def make(progress: Notify) -> str:
            served = site.require_systems()
            options = StudyOptions(name, MODEL_WRITTEN, systems=_working_systems(served, progress))
            make_study(site.database, options, served.get, progress)
            return f"The study “{name}” is ready. Give your name and start."

        outcome = yield from with_progress(make, message)
        return {**outcome, study: _offer_studies(site, name)[0]}

    with gr.Row(elem_id="start"):
        with gr.Column(elem_classes="card", min_width=300):
            html(render("panel.html", title="Judge a study", text=_RESUMING))
            study = study_picker()
            name = gr.Textbox(label="Your name", max_lines=1)
            start = gr.Button("Start judging", variant="primary")
            remark = html()
        with gr.Column(elem_classes="card", min_width=300, visible=site.served is not None):
            html(render("panel.html", title="No study yet?", text=_SAMPLE))
            sample = gr.Button("Make a sample study")
            message = html()
    form = form_area(script="evaluate.js")
    blocks.load(load, None, [study, remark, form], **PRIVATE)
    gr.on([start.click, name.submit], start_judging, [study, name], [remark, form], **PRIVATE)
    on_job(sample, make_sample, [], [study], message, concurrency_limit=1)


def _offer_studies(site: Site, wanted: str | None) -> tuple[dict[str, Any], str]:
    """The picker's open studies, and why the wanted one is not among them. None takes its place."""
    blind_first = sorted(list_studies(site.database), key=lambda study: not study.is_blind)
    is_open = {study.name: study.is_open for study in blind_first}
    names = [name for name in is_open if is_open[name]]
    # Not in the choices' labels, which a picker that takes typed names could send as the name.
    seen = ", ".join(one.name for one in blind_first if one.is_open and not one.is_blind)
    offered: dict[str, Any] = {"choices": names, "info": seen and f"Not blind: {seen}."}
    if not wanted or wanted in names:
        return gr.update(**offered, value=wanted or next(iter(names), None)), ""
    cause = (
        f"The study “{wanted}” is closed. Reopen it on the Studies page, or choose another."
        if wanted in is_open
        else f"There is no study “{wanted}”. Choose another."
    )
    return gr.update(**offered, value=None), notice(cause, "warning")


def _working_systems(served: ServedSystems, progress: Notify) -> list[str]:
    """The served system beside the paper's, less any whose models can't be had."""
    working = []
    for name in dict.fromkeys([served.default, "paper-bert"]):
        try:
            served.ready(name, served.get(name).spec.writing_stages, progress)
            working.append(name)
        except UserError as error:
            warn(f"{name} is left out. {error}")
    return working
