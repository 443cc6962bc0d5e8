"""Let a chat model judge a study, and list the models that have."""

import threading
from typing import Any, NamedTuple

import gradio as gr
from markupsafe import Markup

from commonwhy.annotation.store.records import Study
from commonwhy.annotation.studies.model_ratings import list_model_raters, remove_model_rater
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.pipeline.catalog import NAMED_SYSTEMS
from commonwhy.web.frame import html
from commonwhy.web.panels.actions import Form, Updates
from commonwhy.web.panels.study_panel import StudyPanel
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.progress import BackgroundJob
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.workflows.study.model_rater.running import (
    chat_model_of,
    is_being_judged,
    judge_with_model,
)

_NO_MODELS = (
    "To run one from this page, start the server with --system hf:NAME or --system openai:MODEL. "
    "Or use the command commonwhy study judge."
)


class _StartedRun(NamedTuple):
    job: BackgroundJob
    stop: threading.Event


class ModelRaterPanel(StudyPanel):
    """No handler follows a run. The listing is drawn from the chosen study's state alone."""

    def __init__(self, site: Site, selector: StudySelector) -> None:
        systems = site.served.systems if site.served else {}
        # Only those that whoever started the server named.
        self._models = {
            name: (system, card)
            for name, system in systems.items()
            if name not in NAMED_SYSTEMS and (card := chat_model_of(system.spec))
        }
        # The latest of each study, by its id. A run outlasts the visit that began it.
        self._runs: dict[int, _StartedRun] = {}
        self._starting = threading.Lock()
        super().__init__(selector, "A model as a rater", "model-rater")
        self.on(self._start.click, self.judge, self.model, self.sample)
        self.on(self._stop.click, self.stop)
        self.on(self._timer.tick, self.show, reads_only=True)
        self.on(self._remove.click, self.remove, self._typed)

    def lay_out(self) -> list[Any]:
        names = list(self._models)
        with gr.Column(visible=bool(names)):
            self.model = gr.Radio(names, value=next(iter(names), None), label="Model")
            html("".join(map(self._where_texts_go, names)))
            with gr.Row(elem_classes="inline"):
                self.sample = gr.Number(0, label="Statements to judge (0: all)", precision=0)
                self._start = gr.Button("Let the model judge", variant="primary")
                self._stop = gr.Button("Stop the model")
        if not names:
            html(render("panel.html", text=_NO_MODELS))
        with gr.Row(elem_classes=["inline", "under-table"]):
            self._typed = gr.Textbox(label="To remove a model, type its name", max_lines=1, scale=3)
            self._remove = gr.Button("Remove its ratings", variant="stop")
        self._timer = gr.Timer(1, active=False)
        return [self._typed, self._timer]

    def draw(self, study: Study) -> Updates:
        run = self._runs.get(study.id)
        here = self._is_running(study)
        elsewhere = not here and is_being_judged(self.database, study)
        listing = render(
            "model_raters.html",
            study=study.name,
            records=list_model_raters(self.database, study.id),
            here=here,
            elsewhere=elsewhere,
            stopping=run and run.stop.is_set(),
            notices=Markup(run.job.notices()) if run and not elsewhere else "",
        )
        return {self.listing: listing, self._timer: gr.Timer(active=here or elsewhere)}

    def judge(self, study: Study, form: Form) -> Updates:
        if form[self.model] not in self._models:
            raise UserError("Choose one of the models that the server was started with.")
        (system, card), stop = self._models[form[self.model]], threading.Event()
        load, sample = system.stages.runtime.load_chat_model, round(form[self.sample] or 0) or None

        def run(progress: Notify) -> str:
            return judge_with_model(self.database, study.id, card, load, progress, sample, stop)

        with self._starting:
            # A second press finds the run under way, and the listing shows it.
            if not self._is_running(study):
                self._runs[study.id] = _StartedRun(BackgroundJob(run), stop)
        # A message of success would outlast the state that it tells of.
        return {**self.draw(study), self.message: ""}

    def stop(self, study: Study, form: Form) -> Updates:
        if not self._is_running(study):
            raise UserError(f"This server has no model judging “{study.name}”.")
        self._runs[study.id].stop.set()
        return {**self.draw(study), self.message: ""}

    def remove(self, study: Study, form: Form) -> Updates:
        if self._is_running(study) or is_being_judged(self.database, study):
            raise UserError(f"A model is judging “{study.name}”. Stop it first.")
        name = (form[self._typed] or "").strip()
        remove_model_rater(self.database, study.id, name)
        self._runs.pop(study.id, None)
        outcome = f"Removed {name} and its ratings from “{study.name}”."
        return self.done(study, outcome, self._typed)

    def _is_running(self, study: Study) -> bool:
        run = self._runs.get(study.id)
        return run is not None and not run.job.is_done()

    def _where_texts_go(self, name: str) -> str:
        if host := self._models[name][0].spec.sends_to:
            sent = "the guidelines, statements, explanations, concepts and references"
            return notice(f"With {name}, {sent} are sent to {host}.", "warning")
        return render("panel.html", text=f"{name} runs on this server, and sends nothing away.")
