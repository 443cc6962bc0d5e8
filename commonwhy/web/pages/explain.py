"""Explain: a statement's way through the pipeline, stage by stage."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import gradio as gr

from commonwhy.core.errors import UserError
from commonwhy.core.statements import check_statement
from commonwhy.core.words import find_concept
from commonwhy.pipeline.concept_choice import DEFAULT_K, MAX_CONCEPTS, check_concepts, check_k
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.shelf import Shelf
from commonwhy.pipeline.system import System
from commonwhy.pipeline.templates import TEMPLATES, Template, check_template
from commonwhy.pipeline.verdicts import verdict
from commonwhy.web.charts import concept_chart
from commonwhy.web.endpoints import add_endpoints
from commonwhy.web.frame import PRIVATE, RUNS_MODELS, html, page
from commonwhy.web.rendering import notice, render
from commonwhy.web.site import Site
from commonwhy.web.visitors import require
from commonwhy.web.waiting import Updates, run_stage

EXAMPLES = (
    "He put an elephant into the fridge.",
    "She dried her hair with a toaster.",
    "The goldfish climbed a tree.",
    "He put a turkey into the fridge.",
)
_ASKS: dict[str, Any] = {**PRIVATE, "trigger_mode": "always_last"}
_AS_TRAINED = "trained"
_TEMPLATE_CHOICES = [
    ("The one that the system was trained with", _AS_TRAINED),
    *((f"{number}: {text}", str(number)) for number, text in enumerate(TEMPLATES)),
    ("The ensemble of all five", "ensemble"),
    ("One of the five at random", "random"),
    ("None: the CLS vector", "none"),
]


@dataclass
class Visit:
    """What one browser last asked for, whatever has been typed since."""

    statement: str | None = None
    anyway: bool = False
    # The concepts as edited, when only the explanation is to be written again.
    edited: str | None = None
    asks: int = 0

    def ask(self, edited: str | None = None) -> int:
        self.edited = edited
        self.asks += 1
        return self.asks


def explain_page(site: Site, shelf: Shelf) -> gr.Blocks:
    with page(site, "Explain") as blocks:
        # First, or the page's own handler called `explain` would take the endpoint's name.
        add_endpoints(shelf)
        _ExplainPage(shelf).attach(blocks)
    return blocks


def no_models_page(site: Site) -> gr.Blocks:
    with page(site, "Explain") as blocks:
        html(notice("This server runs studies only: it was started with --no-models.", "warning"))
    return blocks


class _ExplainPage:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self.visit, self.asks = gr.State(Visit()), gr.State(0)
        with gr.Row():
            with gr.Column(scale=2, min_width=300, elem_classes="inputs"):
                self._lay_out_statement()
                with gr.Column(elem_classes="settings"):
                    self._lay_out_settings()
            with gr.Column(scale=3, min_width=300):
                self._lay_out_results()
        self.timer = gr.Timer(1)

    def _lay_out_statement(self) -> None:
        self.statement = gr.Textbox(
            label="Statement",
            placeholder="Type an English sentence and press Enter",
            max_lines=6,
            autofocus=True,
        )
        self.button = gr.Button("Explain", variant="primary")
        with gr.Row(elem_classes="examples"):
            self.examples = {text: gr.Button(text, size="sm", min_width=0) for text in EXAMPLES}

    def _lay_out_settings(self) -> None:
        self.system = gr.Radio(list(self._shelf.systems), value=self._shelf.default, label="System")
        self.template = gr.Dropdown(
            _TEMPLATE_CHOICES,
            value=_AS_TRAINED,
            label="Template",
            info="Or type your own, with [DATA] and [MASK].",
            allow_custom_value=True,
        )
        self.k = gr.Slider(1, MAX_CONCEPTS, DEFAULT_K, step=1, label="Concepts (k)")
        self.status = html(elem_id="status")

    def _lay_out_results(self) -> None:
        self.verdict = html(render("explain/welcome.html"), elem_id="verdict")
        self.anyway = gr.Button("Explain it anyway", visible=False)
        with gr.Column(elem_id="concepts", elem_classes="card"):
            self.prompt = html(elem_id="prompt")
            self.chart = gr.Plot(show_label=False, container=False, elem_id="concept-chart")
            with gr.Row(elem_classes="inline"):
                self.concepts = gr.Textbox(
                    label="Edit the concepts (separated by commas)", scale=3, max_lines=3
                )
                self.again = gr.Button("Generate again", scale=1, min_width=140)
        self.explanation = html(elem_id="explanation")

    def attach(self, blocks: gr.Blocks) -> None:
        typed = [self.statement.submit, self.button.click]
        gr.on(typed, self.ask, [self.statement, self.visit], self.asks, **_ASKS)
        for button in self.examples.values():
            button.click(None, button, self.statement, js="text => text", **PRIVATE)
            button.click(self.ask, [button, self.visit], self.asks, **_ASKS)
        self.anyway.click(self.ask_anyway, self.visit, self.asks, **_ASKS)
        changed = [self.system.change, self.template.change, self.k.change]
        gr.on(changed, self.ask_again, self.visit, self.asks, **_ASKS)
        edited = [self.again.click, self.concepts.submit]
        gr.on(edited, self.ask_with_concepts, [self.concepts, self.visit], self.asks, **_ASKS)
        # One listener alone writes the results. A busy browser applies the updates of two
        # listeners in any order, and an old "Waiting" would then stay in place of an answer.
        results = [self.verdict, self.anyway, self.prompt, self.chart]
        results += [self.concepts, self.explanation, self.timer]
        settings = [self.visit, self.system, self.template, self.k]
        self.asks.change(self.answer, settings, results, **RUNS_MODELS)
        watched = [self.status, self.timer]
        gr.on([blocks.load, self.system.change], self.load_system, self.system, watched, **PRIVATE)
        self.timer.tick(self.show_status, self.system, watched, **PRIVATE)

    def load_system(self, name: str, request: gr.Request) -> tuple[str, Any]:
        require(request, "researcher", "guest")
        self._shelf.start_loading(name)
        return self.show_status(name, request)

    def show_status(self, name: str, request: gr.Request) -> tuple[str, Any]:
        require(request, "researcher", "guest")
        system = self._shelf.get(name)
        busy = any(status.busy for status in system.status.values())
        return render("explain/status.html", system=system), gr.Timer(active=busy)

    def ask(self, text: str, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        visit.statement, visit.anyway = text or "", False
        return visit.ask()

    def ask_anyway(self, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        visit.anyway = True
        return visit.ask()

    def ask_again(self, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        return visit.asks if visit.statement is None else visit.ask()

    def ask_with_concepts(self, typed: str, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        return visit.ask(typed or "")

    def answer(
        self, visit: Visit, name: str, template: Template, k: int, request: gr.Request
    ) -> Iterator[Updates]:
        """It gives way to a later ask, which the browser sends once this one has ended."""
        require(request, "researcher", "guest")
        asked = replace(visit)
        if asked.statement is None:
            yield {self.explanation: notice(UserError("Explain the statement again first."))}
            return
        if asked.edited is None:
            run = self._run(asked, name, template, k)
        else:
            run = self._run_again(asked.statement, asked.edited, name)
        for updates in run:
            yield updates
            if visit.asks != asked.asks:
                return

    def _run_again(self, statement: str, edited: str, name: str) -> Iterator[Updates]:
        try:
            query = Query(statement, check_concepts(edited.split(",")), given=True)
            yield from self._generate(self._shelf.get(name), query)
        except UserError as error:
            yield {self.explanation: notice(error)}

    def _run(self, visit: Visit, name: str, template: Template, k: int) -> Iterator[Updates]:
        cleared = {self.anyway: gr.update(visible=False), self.prompt: "", self.explanation: ""}
        try:
            statement, system = check_statement(visit.statement or ""), self._shelf.get(name)
            k = check_k(int(k or 0))
            self._shelf.start_loading(name)
            yield {**cleared, self.verdict: "", self.timer: gr.Timer(active=True)}
            makes_sense = yield from self._validate(system, statement)
            if makes_sense and not visit.anyway:
                yield {self.anyway: gr.update(visible=system.has("generator"))}
                return
            concepts = yield from self._extract(system, statement, template, k)
            yield from self._generate(system, Query(statement, concepts))
        except UserError as error:
            yield {**cleared, self.verdict: notice(error)}

    def _validate(self, system: System, statement: str) -> Generator[Updates, None, bool]:
        ran = yield from run_stage(
            system, "validator", self.verdict, lambda: system.validate([statement])[0]
        )
        if ran:
            probability, seconds = ran
            yield {
                self.verdict: render("explain/verdict.html", nonsense=probability, seconds=seconds)
            }
        return bool(ran and verdict(ran[0]) == "sensible")

    def _extract(
        self, system: System, statement: str, template: Template, k: int
    ) -> Generator[Updates, None, tuple[str, ...]]:
        chosen = None if template in (None, "", _AS_TRAINED) else check_template(template)
        ran = yield from run_stage(
            system, "conceptor", self.explanation, lambda: system.extract([statement], k, chosen)
        )
        if not ran:
            return ()
        (found,), seconds = ran
        kind = getattr(system.spec.cards["conceptor"].settings, "probability", "sigmoid")
        concepts = tuple(concept.text for concept in found.concepts)
        yield {
            self.prompt: render("explain/prompt.html", found=found, kind=kind, seconds=seconds),
            self.chart: gr.update(
                value=concept_chart(found.concepts, kind), visible=bool(concepts)
            ),
            self.concepts: ", ".join(concepts),
            self.explanation: "",
        }
        return concepts

    def _generate(self, system: System, query: Query) -> Iterator[Updates]:
        query = replace(query, as_fact=system.picks)
        ran = yield from run_stage(
            system, "generator", self.explanation, lambda: system.generate([query])[0]
        )
        if not ran:
            return
        written, seconds = ran[0], {"generator": ran[1]}
        if system.picks and system.status["validator"].state == "ready":
            picked = yield from run_stage(
                system, "scorer", self.explanation, lambda: system.pick([query.statement], [ran[0]])
            )
            if picked:
                (written,), seconds["scorer"] = picked
        helpers = [system.status.get(stage) for stage in ("conceptor", "scorer")]
        yield {
            self.explanation: render(
                "explain/explanation.html",
                written=written,
                given=query.concepts,
                used=[one for one in query.concepts if find_concept(one, written.explanation)],
                failures=[found.message for found in helpers if found and found.state == "failed"],
                seconds=seconds,
            )
        }
