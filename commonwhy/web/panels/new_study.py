"""The form for a new study."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import gradio as gr

from commonwhy.annotation.store.records import DEFAULT_PASS_MARK, Settings, Study
from commonwhy.annotation.store.studies import get_study, list_studies
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.text import counted
from commonwhy.core.warnings import collecting_warnings
from commonwhy.data.comve import Split
from commonwhy.files.study_files import giveaways_in
from commonwhy.web.frame import PRIVATE, html, message_area, study_choices, study_picker
from commonwhy.web.panels.rubric_choice import RubricChoice
from commonwhy.web.progress import with_progress
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.workflows.study import creating
from commonwhy.workflows.study.creating import Source, StudyRequest

_FILE, _SAMPLE, _ROUND = "A file", "20 model-written statements", "A new round of a study"
_PAPER = "Fang and Zhang's study: 50 test statements and their three systems"
_SPLITS: dict[str, Split] = {"ComVE test": "test", "ComVE dev": "dev"}
_STATEMENTS = (
    "A file needs the column statement, and may have id, reference1, reference2 and so on."
)
_OUTPUTS = "A file of outputs has id, explanation and perhaps concepts, or is a ComVE submission."
_CHECKS = "A file of checks has statement, explanation, and a column for each criterion to check."
_PRACTICE = (
    "Practice items come before the real ones, and each shows its right answer and your feedback. "
    "Their file has statement, explanation, a column for each criterion, and feedback."
)


class NewStudyPanel:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.name = gr.Textbox(label="Name of the new study", max_lines=1)
        with gr.Row():
            with gr.Column(elem_classes="card", min_width=300):
                self._lay_out_statements()
            with gr.Column(elem_classes="card", min_width=300):
                self._lay_out_outputs()
        with gr.Column(elem_classes="card"):
            self._lay_out_settings()
        self.button = gr.Button("Create the study", variant="primary")
        self.message = message_area()
        # How the form was filled in for each study made from it, by the study's id.
        self.made = gr.State({})
        # Whether the settings on the page are those of an earlier round.
        self.inherited = gr.State(False)

    def _lay_out_statements(self) -> None:
        html(render("panel.html", title="Statements", text=_STATEMENTS))
        presets = [_PAPER] if self._site.served else []
        self.source = gr.Radio(
            [_FILE, *_SPLITS, _SAMPLE, _ROUND, *presets], value=_FILE, label="From"
        )
        with gr.Row() as self.files:
            self.statements = gr.File(label="Statements", height=150, elem_id="statements-file")
            self.references = gr.File(label="References, if apart", height=150)
        self.earlier = study_picker(visible=False)
        self.sample = gr.Number(0, label="Sample size", info="0 takes them all.", precision=0)

    def _lay_out_outputs(self) -> None:
        html(render("panel.html", title="Outputs to judge", text=_OUTPUTS))
        served = self._site.served
        self.systems = gr.CheckboxGroup(
            list(served.systems) if served else [], label="Run our systems", visible=bool(served)
        )
        self.outputs = gr.File(
            label="Files of outputs", file_count="multiple", height=150, elem_id="output-files"
        )
        self.labels = gr.Textbox(
            label="Their systems' names, in order, separated by commas",
            placeholder="Default: the files' names",
            max_lines=1,
        )
        self.giveaways = html()
        self.strip = gr.Checkbox(label="Strip <think> text and Markdown")

    def _lay_out_settings(self) -> None:
        html(render("panel.html", title="Judging"))
        default = Settings()
        with gr.Row():
            self.settings: dict[str, Any] = {
                "raters": gr.Number(default.raters, label="Raters for each output", precision=0),
                "seed": gr.Number(default.seed, label="Seed", precision=0),
                "statements_each": gr.Number(0, label="Statements each (0: no limit)", precision=0),
                "reservation_minutes": gr.Number(
                    default.reservation_minutes, label="Minutes a reservation lasts"
                ),
            }
        self.settings["hints"] = gr.Checkbox(label="Show word-match hints for the concepts")
        self.rubric = RubricChoice()
        with gr.Accordion("Guidelines and attention checks", open=False):
            self.settings["guidelines"] = gr.Textbox(
                label="Guidelines (Markdown)",
                placeholder="If left empty, they are written from the rubric. "
                "You can edit them under Manage until judging begins.",
                lines=6,
            )
            html(render("panel.html", text=_CHECKS))
            self.checks = gr.File(label="Attention checks", height=150)
        with gr.Accordion("Ask for consent, and give practice", open=False):
            self.settings["consent"] = gr.Textbox(
                label="Consent text (Markdown)",
                placeholder="If you give one, annotators must agree to it before they begin.",
                lines=4,
            )
            html(render("panel.html", text=_PRACTICE))
            self.practice = gr.File(label="Practice items", height=150, elem_id="practice-file")
            self.settings["pass_mark"] = gr.Number(
                DEFAULT_PASS_MARK, label="Pass mark: the share to get right, from 0 to 1", step=0.05
            )

    def attach(self, tab: gr.Tab, managed: gr.Dropdown) -> None:
        """`managed` is the picker that a new study becomes the choice of."""
        fields: set[Any] = {self.name, self.source, self.statements, self.references, self.earlier}
        fields |= {self.sample, self.systems, self.outputs, self.labels, self.checks}
        fields |= {
            self.made,
            self.strip,
            self.practice,
            *self.rubric.fields,
            *self.settings.values(),
        }
        outputs = [self.message, managed]
        self.button.click(self.create, fields, outputs, concurrency_limit=1, **PRIVATE)
        gr.on(
            [self.source.change, tab.select],
            self.show_source,
            [self.source, self.earlier],
            [self.files, self.sample, self.rubric.accordion, self.earlier],
            **PRIVATE,
        )
        inherited = [self.inherited, *self.settings.values()]
        self.earlier.change(self.inherit, [self.earlier, self.inherited], inherited, **PRIVATE)
        self.outputs.change(
            self.offer_to_strip, self.outputs, self.giveaways, trigger_mode="always_last", **PRIVATE
        )

    def show_source(self, source: str, earlier: str | None, request: gr.Request) -> list[Any]:
        require(request, "researcher")
        picker = study_choices(self._site, earlier) if source == _ROUND else {"value": None}
        return [
            gr.update(visible=source == _FILE),
            gr.update(visible=source != _ROUND),
            gr.update(visible=source != _ROUND),
            {**picker, **gr.update(visible=source == _ROUND)},
        ]

    def inherit(self, earlier: str | None, inherited: bool, request: gr.Request) -> Any:
        """A new round starts from its study's settings, which suit no other study."""
        require(request, "researcher")
        if not (earlier or inherited):
            return gr.skip()
        try:
            settings = get_study(self._site.database, earlier).settings if earlier else Settings()
        except UserError:
            return gr.skip()
        values = ((getattr(settings, name), field) for name, field in self.settings.items())
        return [bool(earlier), *(field.value if one is None else one for one, field in values)]

    def offer_to_strip(self, uploads: list[str] | None, request: gr.Request) -> str:
        require(request, "researcher")
        found = []
        for path in map(Path, uploads or []):
            # What else is wrong with a file is said when the study is made.
            with suppress(UserError), collecting_warnings():
                if ids := giveaways_in(path):
                    found.append(f"{counted(len(ids), 'output')} in {path.name}")
        offer = (
            f"There is <think> text or Markdown in {' and '.join(found)}, which can give a system "
            "away. Tick the box below to strip it. The originals are kept."
        )
        return notice(offer, "warning") if found else ""

    def create(self, form: dict[Any, Any], request: gr.Request) -> Iterator[tuple[str, Any]]:
        require(request, "researcher")
        made = form.pop(self.made)

        def made_from_this() -> Study | None:
            studies = list_studies(self._site.database)
            return next((study for study in studies if made.get(study.id) == form), None)

        def make(progress: Notify) -> str:
            # A second press of the button has nothing to do, which is no failure.
            study = made_from_this() or make_new(progress)
            made[study.id] = form
            return f"The study “{study.name}” is ready. Invite annotators under Manage."

        def make_new(progress: Notify) -> Study:
            served = self._site.served
            study_request = StudyRequest(
                form[self.name] or "",
                self._source(form),
                [served.get(name) for name in form[self.systems]] if served else [],
                _labelled(form[self.outputs] or [], form[self.labels] or ""),
                None if form[self.source] == _ROUND else form[self.sample] or None,
                _path(form[self.checks]),
                self._settings(form),
                practice_file=_path(form[self.practice]),
                strip=form[self.strip],
                validator=served.get(served.default) if served else None,
            )
            if served and form[self.source] == _PAPER:
                study_request = creating.paper_request(study_request, served.get)
            return creating.make_study(self._site.database, study_request, progress)

        for message in with_progress(make):
            yield message, gr.skip()
        if study := made_from_this():
            yield message, study_choices(self._site, study.name)

    def _settings(self, form: dict[Any, Any]) -> dict[str, Any]:
        settings = {name: form[field] for name, field in self.settings.items()}
        has_practice = bool(form[self.practice])
        if form[self.source] == _ROUND:
            earlier = get_study(self._site.database, str(form[self.earlier] or ""))
            has_practice |= earlier.pass_mark is not None
        else:
            settings["rubric"] = self.rubric.chosen(form)
            settings["consent"] = (settings["consent"] or "").strip() or None
        return settings if has_practice else {**settings, "pass_mark": None}

    def _source(self, form: dict[Any, Any]) -> Source | str:
        source = form[self.source]
        if source == _ROUND:
            return str(form[self.earlier] or "")
        if source == _SAMPLE:
            return creating.sample_source()
        if source in (*_SPLITS, _PAPER):
            return creating.comve_source(self._site.comve_folder, _SPLITS.get(source, "test"))
        if not form[self.statements]:
            raise UserError("Upload a file of statements, or choose another source.")
        return creating.file_source(Path(form[self.statements]), _path(form[self.references]))


def _labelled(uploads: list[str], typed: str) -> list[tuple[str, Path]]:
    paths = list(map(Path, uploads))
    labels = [label.strip() for label in typed.split(",") if label.strip()]
    if labels and len(labels) != len(paths):
        raise UserError(f"Give one name for each file of outputs: {len(paths)}, not {len(labels)}.")
    return list(zip(labels or [path.stem for path in paths], paths, strict=True))


def _path(upload: str | None) -> Path | None:
    return Path(upload) if upload else None
