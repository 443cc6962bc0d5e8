"""One input put to several systems, each in a card of its own."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import gradio as gr

from commonwhy.core.errors import UserError
from commonwhy.pipeline.events import Failed, Finished, Loading, Started
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.pipeline.steps import Options, Step
from commonwhy.pipeline.system import System
from commonwhy.pipeline.trace import Trace
from commonwhy.web.frame import PRIVATE, RUNS_MODELS, html
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.visitors import require
from commonwhy.web.waiting import Answer, Asks, Updates, failing_in_words


@dataclass(frozen=True)
class Comparison:
    traces: Sequence[Trace]
    steps: Callable[[System], Sequence[Step]]
    # A card's HTML, from the system's name and its finished traces.
    show: Callable[[str, Sequence[Trace]], str]
    only: Collection[str] | None = None


class SideBySide:
    def __init__(self, served: ServedSystems, names: Sequence[str], elem_id: str) -> None:
        self._served = served
        self.message = html()
        self.places: dict[str, gr.HTML] = {}
        with gr.Row(elem_id=elem_id):
            for name in names:
                with gr.Column(min_width=360, elem_classes="side"):
                    self.places[name] = html()

    def attach(
        self, triggers: Sequence[Any], read: Callable[..., Comparison], inputs: Sequence[Any]
    ) -> None:
        """`read` gets the values of `inputs`. It raises a `UserError` if they won't do."""
        asks, count = gr.State(Asks()), gr.State(0)

        def ask(own: Asks, request: gr.Request) -> int:
            require(request, "researcher", "guest")
            return own.add()

        def compare(values: dict[Any, Any], request: gr.Request) -> Iterator[Updates]:
            require(request, "researcher", "guest")
            try:
                comparison = read(*(values[one] for one in inputs))
            except UserError as error:
                yield self._cleared(notice(error))
                return
            yield from values[asks].follow(*self.answers(comparison))

        gr.on(triggers, ask, asks, count, trigger_mode="always_last", **PRIVATE)
        outputs = [self.message, *self.places.values()]
        count.change(compare, {asks, *inputs}, outputs, **RUNS_MODELS)

    def _cleared(self, message: str = "") -> Updates:
        return {**dict.fromkeys(self.places.values(), ""), self.message: message}

    def answers(self, asked: Comparison) -> list[Answer]:
        """The systems on this machine take turns. Each one on a server runs beside them."""
        names = [name for name in self.places if asked.only is None or name in asked.only]
        local = [name for name in names if name not in self._served.servers]
        remote = [name for name in names if name not in local]
        unasked = {place: "" for name, place in self.places.items() if name not in names}
        return [
            self._in_turn(local, asked, {self.message: "", **unasked}),
            *(self._in_turn([name], asked, {}) for name in remote),
        ]

    def _in_turn(self, names: Sequence[str], asked: Comparison, first: Updates) -> Answer:
        yield first
        for name in names:
            system = self._served.get(name)
            needs = {one for step in asked.steps(system) for one in system.spec.needs(step.stage)}
            self._served.start_loading(name, needs)
            yield self._card(name, "Waiting")
        for name in names:
            try:
                with failing_in_words(self._served.get(name)):
                    yield from self._answer(name, asked)
            except UserError as error:
                yield self._card(name, error, "error")

    def _answer(self, name: str, asked: Comparison) -> Answer:
        system, traces = self._served.get(name), asked.traces
        with closing(system.events(traces, asked.steps(system), Options())) as events:
            for event in events:
                match event:
                    case Loading():
                        yield self._card(name, event.message)
                    case Started():
                        yield self._card(name, "Running")
                    case Failed():
                        raise event.error
                    case Finished():
                        traces = event.traces
                    case _:
                        yield {}
        yield {self.places[name]: asked.show(name, traces)}

    def _card(self, name: str, message: object, kind: str = "busy") -> Updates:
        shown = render("system_card.html", name=name, message=str(message), kind=kind)
        return {self.places[name]: shown}
