"""Add and remove a study's attention checks."""

import json
from dataclasses import replace
from typing import Any

import gradio as gr

from commonwhy.annotation.rubrics.choices import Option, choices_for
from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Check, Study
from commonwhy.annotation.store.studies import get_study, study_statements
from commonwhy.annotation.studies.checks import check_disguise, list_checks, remove_check
from commonwhy.annotation.studies.creation import add_checks
from commonwhy.core.errors import UserError
from commonwhy.core.text import counted
from commonwhy.web.frame import PRIVATE, html, message_area
from commonwhy.web.panels.chosen import ChosenStudy, study_list
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.visitors import require

# A check of concepts comes from a file.
_KINDS: tuple[ItemKind, ...] = ("explanation", "pair")
_ABOUT = "Every annotator gets each check, mixed in among the outputs. It counts toward no system."


class ChecksPanel:
    def __init__(self, database: Database, chosen: ChosenStudy, listing: gr.HTML) -> None:
        self._database, self._chosen, self._listing = database, chosen, listing
        html(render("panel.html", text=_ABOUT))
        self._fields: list[Any] = [
            gr.Textbox(label="Statement of the check"),
            gr.Textbox(label="Explanation of the check"),
            gr.Textbox(label="A second explanation, if the check is of a pair", visible=False),
            gr.Textbox(label="References to show with it, one a line", lines=2, visible=False),
            gr.Radio([], label="The right answer"),
        ]
        add = gr.Button("Add the check")
        with gr.Row(elem_classes="inline"):
            self._checks = gr.Dropdown(label="The study's checks", filterable=False, scale=3)
            remove = gr.Button("Remove the check")
        self._message = message_area()
        with gr.Row(elem_classes="inline", visible=False) as self._confirming:
            confirm = gr.Button("Remove it with its answers", variant="stop")
            keep = gr.Button("Keep it")
        # The check that the question was asked about, whatever is chosen by now.
        self._asked = gr.Textbox(visible=False)
        self.outputs: list[Any] = [self._checks, self._message, self._confirming, self._asked]
        self.outputs += self._fields[2:]
        changed = [*self.outputs, listing]
        add.click(self.add, [*chosen.inputs, *self._fields], changed, **PRIVATE)
        remove.click(self.ask, self._checks, self.outputs, **PRIVATE)
        confirm.click(self.remove, [*chosen.inputs, self._asked], changed, **PRIVATE)
        keep.click(self.keep, chosen.shown, self.outputs, **PRIVATE)

    def draw(self, study: int | None, message: str = "") -> dict[Any, Any]:
        try:
            rubric = get_study(self._database, study or 0).rubric
        except UserError:
            rubric = Rubric.named("paper")
        choices = [(_describe(one, rubric), _key(study, one)) for one in self._stored(study)]
        second, references, answer = self._fields[2:]
        has_references = any(map(rubric.shows_references, _KINDS))
        return {
            references: gr.update(visible=has_references),
            second: gr.update(visible=bool(rubric.asked_of("pair"))),
            answer: gr.update(choices=list(_right_answers(rubric)), value=None),
            self._checks: gr.update(choices=choices, value=None),
            self._message: message,
            self._confirming: gr.update(visible=False),
            self._asked: "",
        }

    def add(
        self,
        name: str,
        shown: int,
        statement: str,
        explanation: str,
        second: str,
        references: str,
        answer: str | None,
        request: gr.Request,
    ) -> dict[Any, Any]:
        require(request, "researcher")

        def add_to(study: Study) -> str:
            if (right := _right_answers(study.rubric).get(answer or "")) is None:
                raise UserError("Choose the right answer.")
            of_pair = study.rubric.by_name[right.answers[0].criterion].kind == "pair"
            other = (second or "") if of_pair else None
            check = Check(statement or "", explanation or "", right.answers, other)
            if study.rubric.shows_references(check.kind):
                lines = filter(str.strip, (references or "").splitlines())
                check = replace(check, references=tuple(lines))
                with self._database.reading() as connection:
                    check_disguise([check], study.rubric, study_statements(connection, study.id))
            if add_checks(self._database, study.id, [check]):
                return f"Added the check to “{study.name}”."
            return f"“{study.name}” has this check already."

        return self._after(shown, self._chosen.act(name, shown, add_to))

    def ask(self, choice: str | None, request: gr.Request) -> dict[Any, Any]:
        require(request, "researcher")
        if not choice:
            return {self._message: notice("Choose the check to remove.")}
        number, _ = json.loads(choice)
        stored = self._stored(number)
        if (check := next((one for one in stored if _key(number, one) == choice), None)) is None:
            return self.draw(number, notice("This check has been removed already."))
        study = get_study(self._database, number)
        question = (
            f"Remove the check “{_describe(check, study.rubric)}” from “{study.name}” "
            f"with its {counted(stored[check], 'answer')}? This can't be undone."
        )
        return {
            self._message: notice(question, "warning"),
            self._confirming: gr.update(visible=True),
            self._asked: choice,
        }

    def remove(self, name: str, shown: int, asked: str, request: gr.Request) -> dict[Any, Any]:
        require(request, "researcher")

        def remove_from(study: Study) -> str:
            for check in self._stored(study.id):
                if _key(study.id, check) == asked:
                    remove_check(self._database, study.id, check)
                    described = _describe(check, study.rubric)
                    return f"Removed the check “{described}” from “{study.name}”."
            raise UserError("Choose the check to remove.")

        return self._after(shown, self._chosen.act(name, shown, remove_from))

    def keep(self, shown: int, request: gr.Request) -> dict[Any, Any]:
        require(request, "researcher")
        return self.draw(shown)

    def _after(self, shown: int, message: str) -> dict[Any, Any]:
        return {**self.draw(shown, message), self._listing: study_list(self._database)}

    def _stored(self, study: int | None) -> dict[Check, int]:
        try:
            return list_checks(self._database, study or 0)
        except UserError:
            return {}


def _right_answers(rubric: Rubric) -> dict[str, Option]:
    return {
        f"{choice.title}: {option.label}": option
        for kind in _KINDS
        for choice in choices_for(rubric, kind, (), has_references=True)
        for option in choice.options
    }


def _key(study: int | None, check: Check) -> str:
    return json.dumps([study, repr(check)])


def _describe(check: Check, rubric: Rubric) -> str:
    answers = ", ".join(
        f"{one.criterion} {one.concept}".strip()
        + f": {rubric.by_name[one.criterion].scale.label(int(one.value))}"
        for one in check.expected
    )
    texts = [check.statement, check.explanation, check.other_explanation, answers]
    return " / ".join(filter(None, texts))
