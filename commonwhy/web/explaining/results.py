"""The results on Explain, shown as they come: verdict, prompt, concepts and explanation."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from typing import Any

import gradio as gr

from commonwhy.core.errors import UserError
from commonwhy.pipeline.concept_choice import DEFAULT_K, split_typed_concepts
from commonwhy.pipeline.events import Event, Failed, Finished, Loading, Started, Stream, Words
from commonwhy.pipeline.steps import FALL_BACK, Options
from commonwhy.pipeline.system import System
from commonwhy.pipeline.templates import check_template
from commonwhy.web.explaining.visit import Ask
from commonwhy.web.explaining.way import Way, Written
from commonwhy.web.frame import html
from commonwhy.web.rendering import notice, render
from commonwhy.web.waiting import Answer, Updates, failing_in_words

# A visitor's turn with the models.
Turn = AbstractContextManager[Any]


class Results:
    def __init__(self, has_studies: bool) -> None:
        self.verdict = html(render("explain/welcome.html"), elem_id="verdict")
        self.anyway = gr.Button("Explain it anyway", visible=False)
        with gr.Column(elem_id="concepts", elem_classes="card"):
            self.concepts = html(script="concepts.js")
            with gr.Row(elem_classes="inline"):
                self.edited = gr.Textbox(
                    label="Edit the concepts",
                    placeholder="Separated by commas",
                    scale=3,
                    max_lines=3,
                    elem_id="edited",
                )
                self.again = gr.Button("Generate again", scale=0, min_width=140, elem_id="again")
        self.explanation = html(elem_id="explanation")
        if has_studies:
            html(script="judge.js", elem_id="judging")
        self.link = html(script="link.js")

    @property
    def places(self) -> list[Any]:
        return [self.verdict, self.anyway, self.concepts, self.edited, self.explanation, self.link]

    def explain(
        self, system: System, ask: Ask, template: str, k: int, link: str, turn: Turn
    ) -> Answer:
        cleared: Updates = dict.fromkeys([self.concepts, self.explanation, self.link], "")
        cleared[self.anyway] = gr.update(visible=False)
        try:
            if ask.edited is None:
                options = Options(int(k or 0), check_template(template) if template else None)
            else:
                typed = split_typed_concepts(ask.edited)
                options = Options(concepts=typed, verdicts=not ask.keeps_the_verdict)
            (trace,) = system.start([ask.statement], options)
            way = Way(system.spec, trace, tuple(_steering(system, ask, template, k)))
            first = {**cleared, self.link: link}
            if not system.spec.has("validator"):
                first[self.verdict] = render("explain/no_verdict.html", way=way)
            elif not ask.keeps_the_verdict:
                first[self.verdict] = ""
            yield first | (self._found_concepts(way) if trace.extraction else {})
            with failing_in_words(system):
                events = _in_turns(system.events([trace], system.plan(options), options), turn)
                with closing(events):
                    yield from self._follow(way, events, ask)
        except UserError as error:
            if ask.keeps_the_verdict:
                yield {self.explanation: notice(error)}
            else:
                yield {**cleared, self.verdict: notice(error)}

    def _follow(self, way: Way, events: Stream[None], ask: Ask) -> Answer:
        for event in events:
            way = way.after(event)
            match event:
                case Finished(stage="validator"):
                    yield {self.verdict: render("explain/verdict.html", way=way)}
                    if way.trace.verdict in ("sensible", "not English") and not ask.anyway:
                        yield {self.anyway: gr.update(visible=way.system.has("generator"))}
                        return
                case Finished(stage="conceptor"):
                    yield self._found_concepts(way) | {self.explanation: ""}
                case Finished():
                    yield self._table(way)
                case _:
                    yield self._progress(way, event)
        if way.candidates:
            ask.way = way
            yield self._whole(ask, way.candidates[0])

    def show_row(self, system: System, ask: Ask, turn: Turn) -> Answer:
        """If the row's concept has led to nothing yet, write from it alone."""
        assert ask.way
        assert ask.row is not None
        way, row = ask.way, ask.way.rows[ask.row]
        if row.written:
            yield self._whole(ask, row.written)
            return
        assert row.concept
        options = Options(concepts=[row.concept.text], verdicts=False)
        steps = [step for step in system.plan(options) if step is not FALL_BACK]
        try:
            (trace,) = system.start([way.trace.statement], options)
            alone = Way(system.spec, trace)
            events = _in_turns(system.events([trace], steps, options), turn)
            with failing_in_words(system), closing(events):
                for event in events:
                    alone = alone.after(event)
                    yield self._progress(alone, event)
        except UserError as error:
            yield {self.explanation: notice(error)}
            return
        for written in alone.candidates[:1]:
            ask.way = replace(way, alone={**way.alone, row.concept.text: written})
            yield self._whole(ask, written)

    def _progress(self, way: Way, event: Event) -> Updates:
        if isinstance(event, Words):
            return {self.explanation: render("explain/draft.html", way=way)}
        # Once there are candidates, a validator is only the judge's.
        on_the_verdict = event.stage == "validator" and not way.trace.generation
        place = self.verdict if on_the_verdict else self.explanation
        match event:
            case Loading():
                return {place: notice(f"Waiting for the {event.stage}. {event.message}", "busy")}
            case Started() if way.draft or way.falling_back:
                judging = event.stage == "judge"
                return {place: render("explain/draft.html", way=way, judging=judging)}
            case Started():
                return {place: notice(f"Running the {event.stage}", "busy")}
            case Failed():
                return {place: notice(event.error)}
        return {}

    def _found_concepts(self, way: Way) -> Updates:
        return self._table(way) | {self.edited: ", ".join(way.trace.concepts)}

    def _table(self, way: Way, shown: Written | None = None) -> Updates:
        """Its rows can be chosen once an explanation is shown."""
        if not way.trace.extraction:
            return {}
        return {self.concepts: render("explain/concepts.html", way=way, shown=shown)}

    def _whole(self, ask: Ask, shown: Written) -> Updates:
        assert ask.way
        to_judge = ask.by_researcher and ask.way.result(shown).model_dump_json()
        explanation = render(
            "explain/explanation.html", way=ask.way, shown=shown, to_judge=to_judge
        )
        return self._table(ask.way, shown) | {self.explanation: explanation}


def _steering(system: System, ask: Ask, template: str, k: int) -> Iterator[str]:
    if ask.edited is not None:
        yield "typed concepts"
    elif system.spec.has("conceptor"):
        if template:
            yield f"the template {template}"
        if k != DEFAULT_K:
            yield f"k = {k}"


def _in_turns(events: Stream[None], turn: Turn) -> Stream[None]:
    """Hold `turn` while a stage runs, but not while it waits for its model."""
    with ExitStack() as held, closing(events):
        for event in events:
            if isinstance(event, Started):
                held.enter_context(turn)
            elif isinstance(event, Finished | Failed):
                held.close()
            yield event
