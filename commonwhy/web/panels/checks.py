"""Add and remove a study's attention checks."""

from dataclasses import replace
from typing import Any

import gradio as gr

from commonwhy.annotation.rubrics.choices import Option, choices_for
from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store.records import Check, Study
from commonwhy.annotation.store.studies import study_statements
from commonwhy.annotation.studies.checks import check_disguise, list_checks, remove_check
from commonwhy.annotation.studies.creation import add_checks
from commonwhy.core.errors import UserError
from commonwhy.core.text import counted
from commonwhy.web.frame import html
from commonwhy.web.panels.actions import Form, Updates
from commonwhy.web.panels.study_panel import StudyPanel
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.rendering import notice, render

# A check of concepts comes from a file.
_KINDS: tuple[ItemKind, ...] = ("explanation", "pair")
_ABOUT = "Every annotator gets each check, mixed in among the outputs. It counts toward no system."


class ChecksPanel(StudyPanel):
    def __init__(self, selector: StudySelector) -> None:
        super().__init__(selector, "Attention checks", "checks")
        self.on(self._add.click, self.add, *self.texts, self.answer)
        self.on(self._remove.click, self.ask, self._chosen)
        self.on(self._confirm.click, self.remove, self._asked)
        self.on(self._keep.click, self.show, reads_only=True)

    def lay_out(self) -> list[Any]:
        html(render("panel.html", text=_ABOUT))
        self.texts = [
            gr.Textbox(label="Statement of the check"),
            gr.Textbox(label="Explanation of the check"),
            gr.Textbox(label="A second explanation, if the check is of a pair", visible=False),
            gr.Textbox(label="References to show with it, one a line", lines=2, visible=False),
        ]
        self.answer = gr.Radio([], label="The right answer")
        self._add = gr.Button("Add the check")
        with gr.Row(elem_classes="inline"):
            self._chosen = gr.Dropdown([], label="The study's checks", filterable=False, scale=3)
            self._remove = gr.Button("Remove the check")
        self._question = html(script="message.js")
        with gr.Row(elem_classes="inline", visible=False) as self._confirming:
            self._confirm = gr.Button("Remove it with its answers", variant="stop")
            self._keep = gr.Button("Keep it")
        # The check that the question was asked about, whatever is chosen by now.
        self._asked = gr.Textbox(visible=False)
        asking = [self._question, self._confirming, self._asked]
        return [*self.texts[2:], self.answer, self._chosen, *asking]

    def draw(self, study: Study) -> Updates:
        checks = list_checks(self.database, study.id)
        choices = [(_describe(check, study.rubric), repr(check)) for check in checks]
        return {
            self._chosen: gr.update(choices=choices),
            self._question: "",
            self._confirming: gr.update(visible=False),
            self._asked: "",
        }

    def switch_to(self, study: Study, form: Form) -> Updates:
        """The panel stays open, and the texts stay, as they may have been meant for this study."""
        rubric, updates = study.rubric, self.draw(study)
        second, references = self.texts[2:]
        updates[self._chosen]["value"] = None
        return {
            **updates,
            second: gr.update(visible=bool(rubric.asked_of("pair"))),
            references: gr.update(visible=any(map(rubric.shows_references, _KINDS))),
            self.answer: gr.update(choices=list(_right_answers(rubric)), value=None),
            self.message: "",
        }

    def add(self, study: Study, form: Form) -> Updates:
        statement, explanation, second, references = (form[one] or "" for one in self.texts)
        if (right := _right_answers(study.rubric).get(form[self.answer])) is None:
            raise UserError("Choose the right answer.")
        of_pair = study.rubric.by_name[right.answers[0].criterion].scale.is_pair
        check = Check(statement, explanation, right.answers, second if of_pair else None)
        if study.rubric.shows_references(check.kind):
            check = replace(check, references=tuple(filter(str.strip, references.splitlines())))
            with self.database.reading() as connection:
                check_disguise([check], study.rubric, study_statements(connection, study.id))
        if not add_checks(self.database, study.id, [check]):
            return self.done(study, f"“{study.name}” has this check already.")
        outcome = f"Added the check to “{study.name}”."
        return self.done(study, outcome, self.answer) | self.selector.draw_list()

    def ask(self, study: Study, form: Form) -> Updates:
        check, answers = self._find(study, form[self._chosen])
        question = (
            f"Remove the check “{_describe(check, study.rubric)}” from “{study.name}” "
            f"with its {counted(answers, 'answer')}? This can't be undone."
        )
        return {
            self._question: notice(question, "warning"),
            self._confirming: gr.update(visible=True),
            self._asked: repr(check),
            self.message: "",
        }

    def remove(self, study: Study, form: Form) -> Updates:
        check, _ = self._find(study, form[self._asked])
        remove_check(self.database, study.id, check)
        outcome = f"Removed the check “{_describe(check, study.rubric)}” from “{study.name}”."
        return self.done(study, outcome, self._chosen) | self.selector.draw_list()

    def _find(self, study: Study, key: str | None) -> tuple[Check, int]:
        """With the number of its answers."""
        for check, answers in list_checks(self.database, study.id).items():
            if repr(check) == key:
                return check, answers
        raise UserError("This check has been removed or changed." if key else "Choose a check.")


def _right_answers(rubric: Rubric) -> dict[str, Option]:
    return {
        f"{choice.title}: {option.label}": option
        for kind in _KINDS
        for choice in choices_for(rubric, kind, (), has_references=True)
        for option in choice.options
    }


def _describe(check: Check, rubric: Rubric) -> str:
    answers = ", ".join(
        f"{one.criterion} {one.concept}".strip()
        + f": {rubric.by_name[one.criterion].scale.label(int(one.value))}"
        for one in check.expected
    )
    texts = [check.statement, check.explanation, check.other_explanation, answers]
    return " / ".join(filter(None, texts))
