"""Let a chat model judge a study, and list the models that have."""

import threading
from collections.abc import Iterator

import gradio as gr

from commonwhy.annotation.store.records import Study
from commonwhy.annotation.studies.model_ratings import list_model_raters, remove_model_rater
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.pipeline.catalog import NAMED_SYSTEMS
from commonwhy.web.frame import PRIVATE, html, message_area
from commonwhy.web.panels.chosen import ChosenStudy
from commonwhy.web.panels.folding import FoldingPanel, Updates
from commonwhy.web.progress import with_progress
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.workflows.study.model_rater.running import chat_model_of, judge_with_model

_NO_MODELS = (
    "To run one from this page, start the server with --system hf:NAME or --system openai:MODEL. "
    "Or use the command commonwhy study judge."
)


class ModelRaterPanel(FoldingPanel):
    def __init__(self, site: Site, chosen: ChosenStudy) -> None:
        systems = site.served.systems if site.served else {}
        # Only those that whoever started the server named.
        self._models = {
            name: (system, card)
            for name, system in systems.items()
            if name not in NAMED_SYSTEMS and (card := chat_model_of(system.spec))
        }
        # Of the runs under way, each with its study's id. A run outlasts the visit that began it.
        self._stops: dict[threading.Event, int] = {}
        super().__init__(site.database, chosen, "A model as a rater", "model-rater")
        asked = [*chosen.inputs, self._model, self._sample]
        self._start.click(self.judge, asked, self.message, **PRIVATE).then(
            self.list_again, chosen.shown, self.outputs, **PRIVATE
        )
        self._stop.click(self.stop, chosen.inputs, self.message, **PRIVATE)
        removal = [*chosen.inputs, self._typed]
        self._remove.click(self.remove, removal, self.outputs, **PRIVATE)

    def lay_out(self) -> None:
        names = list(self._models)
        with gr.Column(visible=bool(names)):
            self._model = gr.Radio(names, value=next(iter(names), None), label="Model")
            html("".join(map(self._where_texts_go, names)))
            with gr.Row(elem_classes="inline"):
                self._sample = gr.Number(0, label="Statements to judge (0: all)", precision=0)
                self._start = gr.Button("Let the model judge", variant="primary")
                self._stop = gr.Button("Stop the model")
        if not names:
            html(render("panel.html", text=_NO_MODELS))
        with gr.Row(elem_classes=["inline", "under-table"]):
            self._typed = gr.Textbox(label="To remove a model, type its name", max_lines=1, scale=3)
            self._remove = gr.Button("Remove its ratings", variant="stop")
        self.message = message_area()
        self.drawn = []

    def draw(self, study: Study) -> Updates:
        records, running = list_model_raters(self.database, study.id), bool(self._runs(study))
        return {self.listing: render("model_raters.html", records=records, running=running)}

    def judge(
        self, name: str, shown: int, model: str | None, sample: int | None, request: gr.Request
    ) -> Iterator[str]:
        require(request, "researcher")

        def run(progress: Notify) -> str:
            study = self.chosen.find(name, shown)
            if model not in self._models:
                raise UserError("Choose one of the models that the server was started with.")
            (system, card), stop = self._models[model], threading.Event()
            load = system.stages.runtime.load_chat_model
            self._stops[stop] = study.id
            try:
                return f"In “{study.name}”, " + judge_with_model(
                    self.database, study.id, card, load, progress, sample or None, stop
                )
            finally:
                del self._stops[stop]

        yield from with_progress(run)

    def list_again(self, shown: int, request: gr.Request) -> Updates:
        require(request, "researcher")
        return self.redrawn(shown, gr.skip())

    def stop(self, name: str, shown: int, request: gr.Request) -> str:
        require(request, "researcher")

        def stop_in(study: Study) -> str:
            if not (stops := self._runs(study)):
                raise UserError(f"This server has no model judging “{study.name}”.")
            for stop in stops:
                stop.set()
            return "The model stops after the questions that it has been asked."

        return self.chosen.act(name, shown, stop_in)

    def remove(self, name: str, shown: int, typed: str, request: gr.Request) -> Updates:
        require(request, "researcher")

        def remove_from(study: Study) -> str:
            remove_model_rater(self.database, study.id, typed or "")
            return f"Removed {typed.strip()} and its ratings from “{study.name}”."

        return self.act(name, shown, remove_from)

    def _runs(self, study: Study) -> list[threading.Event]:
        return [stop for stop, of_study in list(self._stops.items()) if of_study == study.id]

    def _where_texts_go(self, name: str) -> str:
        if host := self._models[name][0].spec.sends_to:
            sent = "the guidelines, statements, explanations, concepts and references"
            return notice(f"With {name}, {sent} are sent to {host}.", "warning")
        return render("panel.html", text=f"{name} runs on this server, and sends nothing away.")
