"""Explain: a statement's way through the pipeline, stage by stage."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl

import gradio as gr

from commonwhy.core.errors import UserError
from commonwhy.core.text import MAX_CONCEPTS
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.concept_choice import DEFAULT_K, split_typed_concepts, used_concepts
from commonwhy.pipeline.events import Failed, Finished, Loading, Started, Stream, Words
from commonwhy.pipeline.results import Extraction, Generation
from commonwhy.pipeline.steps import Options
from commonwhy.pipeline.system import System
from commonwhy.pipeline.templates import TEMPLATES, Template, check_template
from commonwhy.pipeline.trace import Trace
from commonwhy.web.charts import concept_chart
from commonwhy.web.frame import PRIVATE, RUNS_MODELS, html
from commonwhy.web.graph_download import GraphDownload
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.endpoints import add_endpoints
from commonwhy.web.server.rate_limits import turn_of
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.web.waiting import Answer, Asks, Updates, failing_in_words

EXAMPLES = (
    "He put an elephant into the fridge.",
    "She dried her hair with a toaster.",
    "The goldfish climbed a tree.",
    "He put a turkey into the fridge.",
)
_ASKS: dict[str, Any] = {**PRIVATE, "trigger_mode": "always_last"}
# In the browser, so that no late reply can write over what a visitor has typed. See link.js.
_FILL_THE_BOX = """typed => typed
    || new URLSearchParams(history.state?.asked ?? location.search).get("statement") || ''"""
_AS_ASKED_BEFORE = "(_, visit) => [history.state?.asked ?? '', visit]"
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
    """What one browser last asked for."""

    statement: str | None = None
    anyway: bool = False
    # The concepts as edited, which take the place of predicted ones.
    edited: str | None = None
    # Whether the verdict and the prompt on the page are this statement's, and can stay.
    only_the_explanation: bool = False
    asks: Asks = field(default_factory=Asks)

    def ask(self, text: str | None, anyway: bool = False, edited: str | None = None) -> int:
        """Every ask is about the text in the box, so that no result stands beside another's."""
        self.only_the_explanation = edited is not None and self.is_about(text)
        self.statement, self.anyway, self.edited = (text or "").strip(), anyway, edited
        return self.asks.add()

    def is_about(self, text: str | None) -> bool:
        return self.statement == (text or "").strip()


def lay_out(site: Site, blocks: gr.Blocks) -> None:
    # First, or the page's own handler called `explain` would take the endpoint's name.
    add_endpoints(site)
    _ExplainPage(site).attach(blocks)


class _ExplainPage:
    def __init__(self, site: Site) -> None:
        self._site, self._served = site, site.require_systems()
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
            elem_id="statement",
        )
        self.button = gr.Button("Explain", variant="primary", elem_id="explain")
        with gr.Row(elem_classes="examples"):
            self.examples = {text: gr.Button(text, size="sm", min_width=0) for text in EXAMPLES}

    def _lay_out_settings(self) -> None:
        self.system = gr.Radio(
            list(self._served.systems), value=self._served.default, label="System", elem_id="system"
        )
        self.graph = GraphDownload(self._site)
        with gr.Accordion("More settings", open=False, elem_classes="folded"):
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
        self.explanation = html(elem_id="explanation")
        with gr.Column(elem_id="concepts", elem_classes="card"):
            self.prompt = html(elem_id="prompt")
            self.chart = gr.Plot(show_label=False, container=False, elem_id="concept-chart")
            with gr.Row(elem_classes="inline"):
                self.concepts = gr.Textbox(
                    label="Edit the concepts (separated by commas)", scale=3, max_lines=3
                )
                self.again = gr.Button("Generate again", scale=1, min_width=140)
        self.link = html(script="link.js")

    def attach(self, blocks: gr.Blocks) -> None:
        box = [self.statement, self.visit]
        typed = [self.statement.submit, self.button.click]
        gr.on(typed, self.ask, box, self.asks, **_ASKS)
        for button in self.examples.values():
            button.click(None, button, self.statement, js="text => text", **PRIVATE)
            button.click(self.ask, [button, self.visit], self.asks, **_ASKS)
        self.anyway.click(self.ask_anyway, box, self.asks, **_ASKS)
        blocks.load(None, self.statement, self.statement, js=_FILL_THE_BOX, **PRIVATE)
        linked = [self.system, self.asks]
        blocks.load(self.ask_as_linked, box, linked, js=_AS_ASKED_BEFORE, **PRIVATE)
        changed = [self.system.input, self.template.change, self.k.change]
        gr.on(changed, self.ask_again, box, self.asks, **_ASKS)
        edited = [self.again.click, self.concepts.submit]
        gr.on(edited, self.ask_with_concepts, [self.concepts, *box], self.asks, **_ASKS)
        # One listener alone writes the results. A busy browser applies the updates of two
        # listeners in any order, and an old "Waiting" would then stay in place of an answer.
        results = [self.verdict, self.anyway, self.prompt, self.chart]
        results += [self.concepts, self.explanation, self.link, self.timer]
        settings = [self.visit, self.system, self.template, self.k]
        self.asks.change(self.answer, settings, results, **RUNS_MODELS)
        watched = [self.status, self.timer]
        chosen = [blocks.load, self.system.change]
        gr.on(chosen, self.load_system, self.system, watched, **_ASKS)
        ticked = self.timer.tick(self.show_status, self.system, watched, **PRIVATE)
        ticked.then(self.graph.offer, self.system, self.graph.button, **PRIVATE)
        gr.on(chosen, self.graph.offer, self.system, self.graph.button, **_ASKS)
        started = self.graph.button.click(self.graph.start, **PRIVATE)
        started.then(self.show_status, self.system, watched, **PRIVATE)
        started.then(self.ask_again, box, self.asks, **_ASKS)

    def load_system(self, name: str, request: gr.Request) -> tuple[str, Any]:
        require(request, "researcher", "guest")
        self._served.start_loading(name)
        return self.show_status(name, request)

    def show_status(self, name: str, request: gr.Request) -> tuple[str, Any]:
        require(request, "researcher", "guest")
        system = self._served.get(name)
        statuses = {stage: system.stages.status[stage] for stage in system.spec.explaining_stages}
        shown = render("explain/status.html", system=system, statuses=statuses)
        return shown, gr.Timer(active=_is_loading(system))

    def ask(self, text: str, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        return visit.ask(text)

    def ask_as_linked(self, own_query: str, visit: Visit, request: gr.Request) -> Updates:
        """`own_query` is what the visitor asked before a reload. It goes before the address."""
        require(request, "researcher", "guest")
        query = dict(parse_qsl(own_query)) if own_query else request.query_params
        text, name = map(query.get, ("statement", "system"))
        if not text or visit.asks.count:
            return {self.asks: gr.skip()}
        system = name if name in self._served.systems else self._served.default
        # Any site can send a browser here, so a large download or a paid call waits for a click.
        if not (self._site.is_demo or own_query):
            if system in self._served.on_request:
                return {self.asks: gr.skip()}
            if system in self._served.servers:
                return {self.system: system}
        return {self.system: system, self.asks: visit.ask(text)}

    def ask_anyway(self, text: str, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        return visit.ask(text, anyway=True)

    def ask_again(self, text: str, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        if visit.statement is None and not (text or "").strip():
            return visit.asks.count
        return visit.ask(text, anyway=visit.anyway and visit.is_about(text))

    def ask_with_concepts(self, typed: str, text: str, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        return visit.ask(text, anyway=True, edited=typed or "")

    def answer(
        self, visit: Visit, name: str, template: Template, k: int, request: gr.Request
    ) -> Iterator[Updates]:
        """It gives way to a later ask, which the browser sends once this one has ended."""
        require(request, "researcher", "guest")
        yield from visit.asks.follow(self._run(visit, name, template, k, request))

    def _run(
        self, visit: Visit, name: str, template: Template, k: int, request: gr.Request
    ) -> Answer:
        visit = replace(visit)  # A later ask changes it.
        cleared: Updates = dict.fromkeys(
            [self.verdict, self.prompt, self.explanation, self.link], ""
        )
        cleared[self.anyway] = gr.update(visible=False)
        afresh = not visit.only_the_explanation
        try:
            system = self._served.get(name)
            if visit.edited is None:
                chosen = None if template in (None, "", _AS_TRAINED) else check_template(template)
                options = Options(int(k or 0), chosen)
            else:
                options = Options(concepts=split_typed_concepts(visit.edited), verdicts=afresh)
            (trace,) = system.start([visit.statement or ""], options)
            self._served.start_loading(name)
            if afresh:
                # Only the update that shows the models as ready may stop the timer.
                timer = gr.Timer(active=True) if _is_loading(system) else gr.skip()
                yield {**cleared, self.link: self._link(trace.statement, name), self.timer: timer}
            if afresh and visit.edited is not None:
                # The box for editing them is shown only under a heading.
                yield {
                    self.prompt: render("panel.html", title="Your concepts", text=""),
                    self.chart: None,
                }
            turn = turn_of(request) if self._site.is_demo else nullcontext()
            with failing_in_words(system):
                events = _in_turns(system.events([trace], system.plan(options), options), turn)
                with closing(events):
                    yield from self._follow(system, events, trace, visit.anyway)
        except UserError as error:
            yield (
                {**cleared, self.verdict: notice(error)}
                if afresh
                else {self.explanation: notice(error)}
            )

    def _link(self, statement: str, name: str) -> str:
        if self._site.key:
            return ""  # It would give the notebook's key away.
        system = {} if name == self._served.default else {"system": name}
        return render("explain/link.html", query={"statement": statement, **system})

    def _follow(self, system: System, events: Stream[None], trace: Trace, anyway: bool) -> Answer:
        """Show each stage's result as it comes."""
        seconds: dict[Stage, float] = {}
        failures: list[str] = []
        place, words = self.explanation, ""
        for event in events:
            match event:
                case Loading():
                    waiting = f"Waiting for the {event.stage}. {event.message}"
                    yield {self._place(event.stage, trace): notice(waiting, "busy")}
                case Started(stage="judge") if words:
                    yield {place: render("explain/draft.html", text=words, judging=True)}
                case Started():
                    running = notice(f"Running the {event.stage}", "busy")
                    yield {self._place(event.stage, trace): running}
                case Words(text=words):
                    yield {place: render("explain/draft.html", text=words)}
                case Failed():
                    failures += [str(event.error)] * (event.stage != "validator")
                    yield {self._place(event.stage, trace): notice(event.error)}
                case Finished(stage="validator", traces=(trace,)):
                    shown = render("explain/verdict.html", trace=trace, seconds=event.seconds)
                    yield {self.verdict: shown}
                    if trace.verdict in ("sensible", "not English") and not anyway:
                        yield {self.anyway: gr.update(visible=system.spec.has("generator"))}
                        return
                case Finished(stage="conceptor", traces=(trace,)):
                    yield self._show_concepts(system, trace, event.seconds)
                case Finished(traces=(trace,)):
                    seconds[event.stage] = event.seconds
                case _:
                    yield {}
        if trace.generation:
            yield {place: _render_explanation(system, trace, trace.generation, seconds, failures)}

    def _place(self, stage: Stage, trace: Trace) -> gr.HTML:
        """Once there are candidates, a validator is only the judge's."""
        return self.verdict if stage == "validator" and not trace.generation else self.explanation

    def _show_concepts(self, system: System, trace: Trace, seconds: float) -> Updates:
        found = trace.extraction or Extraction(())
        kind = getattr(system.spec.cards["conceptor"].settings, "probability", "sigmoid")
        return {
            self.prompt: render("explain/prompt.html", found=found, kind=kind, seconds=seconds),
            self.chart: concept_chart(found.concepts, kind) if found.concepts else None,
            self.concepts: ", ".join(trace.concepts),
            self.explanation: "",
        }


def _in_turns(events: Stream[None], turn: AbstractContextManager[Any]) -> Stream[None]:
    """Hold `turn` while a stage runs, but not while it waits for its model."""
    with ExitStack() as held, closing(events):
        for event in events:
            if isinstance(event, Started):
                held.enter_context(turn)
            elif isinstance(event, Finished | Failed):
                held.close()
            yield event


def _is_loading(system: System) -> bool:
    return any(status.busy for status in system.stages.status.values())


def _render_explanation(
    system: System,
    trace: Trace,
    written: Generation,
    seconds: dict[Stage, float],
    failures: list[str],
) -> str:
    return render(
        "explain/explanation.html",
        system=system.spec,
        written=written,
        statement=None if trace.assessment else trace.statement,
        given=trace.concepts,
        used=used_concepts(trace.concepts, written.explanation),
        failures=failures,
        seconds=seconds,
    )
