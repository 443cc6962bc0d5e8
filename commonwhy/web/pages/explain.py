"""Explain: a statement's way through the pipeline, stage by stage."""

import json
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any
from urllib.parse import parse_qsl

import gradio as gr

from commonwhy.core.text import MAX_CONCEPTS
from commonwhy.pipeline.concept_choice import DEFAULT_K
from commonwhy.pipeline.system import System
from commonwhy.pipeline.templates import TEMPLATES
from commonwhy.web.explaining.results import Results
from commonwhy.web.explaining.visit import Ask, Visit
from commonwhy.web.frame import PRIVATE, RUNS_MODELS, html
from commonwhy.web.graph_download import GraphDownload
from commonwhy.web.rendering import render
from commonwhy.web.server.endpoints import add_endpoints
from commonwhy.web.server.rate_limits import turn_of
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.web.system_choices import system_choices
from commonwhy.web.waiting import Answer, Updates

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
# Choosing one fills the template's box, which alone counts.
_BUILT_IN = {
    "The one that the system was trained with": "",
    **{f"{number}: {text}": text for number, text in enumerate(TEMPLATES)},
    "The ensemble of all five": "ensemble",
    "One of the five at random": "random",
    "None: the CLS vector": "none",
}
_AS_BUILT_IN = f"text => {json.dumps(list(_BUILT_IN.values()))}.includes(text) ? text : null"
_EVERY_K = {str(k): k for k in range(1, MAX_CONCEPTS + 1)}


def lay_out(site: Site, blocks: gr.Blocks) -> None:
    # First, or the page's own handler called `explain` would take the endpoint's name.
    add_endpoints(site)
    _ExplainPage(site).attach(blocks)


class _ExplainPage:
    def __init__(self, site: Site) -> None:
        self._site, self._served = site, site.require_systems()
        self.visit, self.asks = gr.State(Visit()), gr.State(0)
        with gr.Row():
            with gr.Column(scale=1, min_width=300, elem_classes="inputs"):
                self._lay_out_statement()
                with gr.Column(elem_classes="settings"):
                    self._lay_out_settings()
            with gr.Column(scale=2, min_width=300, elem_classes="way"):
                self.results = Results(has_studies=not site.is_demo)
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
            system_choices(self._served.systems.values()),
            value=self._served.default,
            label="System",
            elem_id="system",
            elem_classes="systems",
        )
        self.graph = GraphDownload(self._site)
        self.status = html(elem_id="status")
        with gr.Accordion("More settings", open=False, elem_classes="folded") as self.more:
            self.built_in = gr.Dropdown(
                list(_BUILT_IN.items()), value="", label="Built-in templates", filterable=False
            )
            self.template = gr.Textbox(
                label="Template",
                info="Edit it or type your own, with [DATA] and [MASK], and press Enter.",
                placeholder="As the system was trained",
                max_lines=4,
                elem_id="template",
            )
            self.k = gr.Slider(
                1, MAX_CONCEPTS, DEFAULT_K, step=1, label="Concepts (k)", buttons=[], elem_id="k"
            )

    def attach(self, blocks: gr.Blocks) -> None:
        box, results = [self.statement, self.visit], self.results
        typed = [self.statement.submit, self.button.click]
        gr.on(typed, self.ask, box, self.asks, **_ASKS)
        for button in self.examples.values():
            button.click(None, button, self.statement, js="text => text", **PRIVATE)
            button.click(self.ask, [button, self.visit], self.asks, **_ASKS)
        results.anyway.click(self.ask_anyway, box, self.asks, **_ASKS)
        blocks.load(None, self.statement, self.statement, js=_FILL_THE_BOX, **PRIVATE)
        linked = [self.system, self.more, self.template, self.k, self.asks]
        blocks.load(self.ask_as_linked, box, linked, js=_AS_ASKED_BEFORE, **PRIVATE)
        templates, filled = [self.built_in, self.template], [self.template, self.asks]
        self.built_in.input(self.ask_with_built_in, [*templates, *box], filled, **_ASKS)
        self.template.change(None, self.template, self.built_in, js=_AS_BUILT_IN, **PRIVATE)
        # Not `change`, which a link's settings fire too.
        changed = [self.system.input, self.template.submit, self.k.input]
        gr.on(changed, self.ask_again, box, self.asks, **_ASKS)
        edited = [results.again.click, results.edited.submit]
        gr.on(edited, self.ask_with_concepts, [results.edited, *box], self.asks, **_ASKS)
        results.concepts.select(self.choose, box, self.asks, **_ASKS)
        # One listener alone writes the results. A busy browser applies the updates of two
        # listeners in any order, and an old "Waiting" would then stay in place of an answer.
        settings = [self.visit, self.system, self.template, self.k]
        self.asks.change(self.answer, settings, [*results.places, self.timer], **RUNS_MODELS)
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
        query = dict(parse_qsl(own_query, keep_blank_values=True) or request.query_params)
        text, name, edited = map(query.get, ("statement", "system", "concepts"))
        if not text or visit.asks.count:
            return {self.asks: gr.skip()}
        visit.linked = Ask(text.strip(), anyway=edited is not None, edited=edited)
        template, k = query.get("template", ""), _EVERY_K.get(query.get("k", ""), DEFAULT_K)
        settings: Updates = {self.template: template, self.k: k}
        if template or k != DEFAULT_K:
            settings[self.more] = gr.update(open=True)
        system = name if name in self._served.systems else self._served.default
        # Any site can send a browser here, so a large download or a paid call waits for a click.
        if not (self._site.is_demo or own_query):
            if system in self._served.on_request:
                return settings
            if system in self._served.servers:
                return {**settings, self.system: system}
        return {**settings, self.system: system, self.asks: visit.ask(text)}

    def ask_anyway(self, text: str, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        return visit.ask(text, anyway=True)

    def ask_again(self, text: str, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        return visit.ask_again(text)

    def ask_with_built_in(
        self, chosen: str | None, typed: str | None, text: str, visit: Visit, request: gr.Request
    ) -> Updates:
        require(request, "researcher", "guest")
        # Gradio also reports an input when the keyboard only passes through the list.
        if chosen is None or chosen == (typed or ""):
            return {self.asks: gr.skip()}
        return {self.template: chosen, self.asks: visit.ask_again(text)}

    def ask_with_concepts(self, typed: str, text: str, visit: Visit, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        return visit.ask(text, anyway=True, edited=typed or "")

    def choose(self, text: str, visit: Visit, chosen: gr.EventData, request: gr.Request) -> int:
        require(request, "researcher", "guest")
        return visit.choose(text, chosen.row)

    def answer(
        self, visit: Visit, name: str, template: str, k: int, request: gr.Request
    ) -> Iterator[Updates]:
        """It gives way to a later ask, which the browser sends once this one has ended."""
        visitor = require(request, "researcher", "guest")
        ask = visit.latest or Ask("")
        ask.by_researcher = visitor.is_one_of("researcher")
        yield from visit.asks.follow(self._run(ask, name, (template or "").strip(), k, request))

    def _run(self, ask: Ask, name: str, template: str, k: int, request: gr.Request) -> Answer:
        system = self._served.get(name)
        turn = turn_of(request) if self._site.is_demo else nullcontext()
        self._served.start_loading(name)
        # Only the update that shows the models as ready may stop the timer.
        yield {self.timer: gr.Timer(active=True)} if _is_loading(system) else {}
        if ask.row is None:
            link = self._link(ask, name, template, k)
            yield from self.results.explain(system, ask, template, k, link, turn)
        else:
            yield from self.results.show_row(system, ask, turn)

    def _link(self, ask: Ask, name: str, template: str, k: int) -> str:
        if self._site.key:
            return ""  # It would give the notebook's key away.
        asked = {"system": name, "template": template, "k": k, "concepts": ask.edited}
        usual = {"system": self._served.default, "template": "", "k": DEFAULT_K, "concepts": None}
        unusual = {key: value for key, value in asked.items() if value != usual[key]}
        return render("explain/link.html", query={"statement": ask.statement, **unusual})


def _is_loading(system: System) -> bool:
    return any(status.busy for status in system.stages.status.values())
