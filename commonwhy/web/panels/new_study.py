"""The form for a new study."""

import json
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, get_args

import gradio as gr

from commonwhy.annotation.store.records import DEFAULT_PASS_MARK, Settings, Study
from commonwhy.annotation.store.studies import get_study, list_studies
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.data.concept_sources import BUILT_IN
from commonwhy.web.frame import html, message_area, study_choices, study_picker
from commonwhy.web.panels.actions import Form, Updates, on_action
from commonwhy.web.panels.importing import column_names_field
from commonwhy.web.panels.rubric_choice import RubricChoice
from commonwhy.web.panels.unsaved import stored_now, unsaved_guard
from commonwhy.web.progress import Steps, on_job, with_progress
from commonwhy.web.rendering import render
from commonwhy.web.server.site import Site
from commonwhy.workflows.study.creating import make_study
from commonwhy.workflows.study.options import StudyOptions
from commonwhy.workflows.study.sources import MODEL_WRITTEN

_FILE, _ROUND = "A file", "A new round of a study"
_PAPER = "Fang and Zhang's study: 50 test statements and their three systems"
# The options that each of the other sources stands for.
_READY_SOURCES: dict[str, dict[str, Any]] = {
    "ComVE test": {"comve": "test"},
    "ComVE dev": {"comve": "dev"},
    "20 model-written statements": {"statements": MODEL_WRITTEN},
    _PAPER: {"preset": "paper"},
}
_STATEMENTS = (
    "A file needs the column statement, and may have id, reference1, reference2 and so on."
)
_LIKE = "The live study gives only its statements, to a blind study."
_AFRESH = (
    "Otherwise the earlier answers are kept, and only what is new is asked. Systems that "
    "different people judged may then have no winner."
)
_OUTPUTS = "A file of outputs has id, explanation and perhaps concepts, or is a ComVE submission."
_CONDITIONS = (
    "Each system is run once for each source, under a name such as best+gold, and nothing else "
    "differs. Gold concepts are words of the references."
)
_CONTRASTS = (
    "Only these are tested. Default: each source against none, or else every pair of systems."
)
_GUIDELINES = (
    "If left empty, they are written from the rubric. You can edit them under Manage until "
    "judging begins."
)
_CHECKS = "A file of checks has statement, explanation, and a column for each criterion to check."
_CONSENT = "If you give one, annotators must agree to it before they begin."
_PRACTICE = (
    "Practice items come before the real ones, and each shows its right answer and your feedback. "
    "Their file has statement, explanation, a column for each criterion, and feedback."
)
_OPTIONS = {one.name: one for one in fields(StudyOptions)}
# A new round takes these over. It keeps the rubric too, with no choice.
_SETTINGS = [one.name for one in fields(Settings) if one.name != "rubric"]


class NewStudyPanel:
    def __init__(self, site: Site) -> None:
        self._site = site
        # By the names of the options that they give.
        self._fields: dict[str, Any] = {}
        self._field("name", "Name of the new study", max_lines=1)
        with gr.Row():
            with gr.Column(elem_classes="card", min_width=300):
                self._lay_out_statements()
            with gr.Column(elem_classes="card", min_width=300):
                self._lay_out_outputs()
        with gr.Column(elem_classes="card"):
            self._lay_out_settings()
        self._button = gr.Button("Create the study", variant="primary")
        self._guard = unsaved_guard()
        self._message = message_area()
        # How the form was filled in for each study made from it, by the study's id.
        self._made = gr.State({})
        # What the page itself put into each setting that the researcher has not changed. It is
        # kept in the browser, so that it outlasts a restart.
        self._suggested = gr.Textbox(json.dumps(_as_shown(Settings())), visible=False)

    def _field(self, name: str, label: str, **looks: Any) -> None:
        """Lay out the field for an option, by its type and with its default."""
        option = _OPTIONS[name]
        kinds = get_args(option.type) or (option.type,)
        default = _as_shown(Settings()).get(name, option.default)
        field: Any
        if bool in kinds:
            field = gr.Checkbox(default, label=label, **looks)
        elif int in kinds:
            field = gr.Number(default or 0, label=label, precision=0, **looks)
        elif float in kinds:
            field = gr.Number(default, label=label, **looks)
        else:
            field = gr.Textbox(label=label, **looks)
        self._fields[name] = field

    def _upload(self, name: str, label: str) -> None:
        self._fields[name] = gr.File(label=label, height=150, elem_id=f"{name}-file")

    def _lay_out_statements(self) -> None:
        html(render("panel.html", title="Statements", text=_STATEMENTS))
        ready = [name for name in _READY_SOURCES if name != _PAPER]
        presets = [_PAPER] if self._site.served else []
        self._source = gr.Radio([_FILE, *ready, _ROUND, *presets], value=_FILE, label="From")
        with gr.Row() as self._files:
            self._upload("statements", "Statements")
            self._upload("references", "References, if apart")
        self._fields["like"] = study_picker(visible=False, info=_LIKE)
        self._field("afresh", "Judge everything afresh", info=_AFRESH, visible=False)
        self._field("sample", "Sample size", info="0 takes them all.")

    def _lay_out_outputs(self) -> None:
        html(render("panel.html", title="Outputs to judge", text=_OUTPUTS))
        served = self._site.served
        self._fields["systems"] = gr.CheckboxGroup(
            list(served.systems) if served else [], label="Run our systems", visible=bool(served)
        )
        self._fields["outputs"] = gr.File(
            label="Files of outputs", file_count="multiple", height=150, elem_id="output-files"
        )
        self._labels = gr.Textbox(
            label="Their systems' names, in order, separated by commas",
            placeholder="Default: the files' names",
            max_lines=1,
        )
        self._field("strip", "Strip thinking and Markdown, and keep the originals")
        self._fields["columns"] = column_names_field("explanation=output")
        title = "Vary the concepts, and declare contrasts" if served else "Declare contrasts"
        with gr.Accordion(title, open=False):
            self._lay_out_experiment(runs_systems=bool(served))

    def _lay_out_experiment(self, runs_systems: bool) -> None:
        self._fields["concepts_from"] = gr.CheckboxGroup(
            list(BUILT_IN), label="Concepts from", info=_CONDITIONS, visible=runs_systems
        )
        self._concept_columns = gr.Textbox(
            label="And from these columns of the statements, separated by commas",
            max_lines=1,
            visible=runs_systems,
        )
        self._field("compare", "Contrasts, one a line", placeholder="X:Y", info=_CONTRASTS, lines=2)

    def _lay_out_settings(self) -> None:
        html(render("panel.html", title="Judging"))
        with gr.Row():
            self._field("raters", "Raters for each output")
            self._field("seed", "Seed")
            self._field("statements_each", "Statements each (0: no limit)")
            self._field("reservation_minutes", "Minutes a reservation lasts")
        self._field("hints", "Show word-match hints for the concepts")
        self._rubric = RubricChoice()
        with gr.Accordion("Guidelines and attention checks", open=False):
            self._field("guidelines", "Guidelines (Markdown)", placeholder=_GUIDELINES, lines=6)
            html(render("panel.html", text=_CHECKS))
            self._upload("checks", "Attention checks")
        with gr.Accordion("Ask for consent, and give practice", open=False):
            self._field("consent", "Consent text (Markdown)", placeholder=_CONSENT, lines=4)
            html(render("panel.html", text=_PRACTICE))
            self._upload("practice", "Practice items")
            self._field("pass_mark", "Pass mark: the share to get right, from 0 to 1", step=0.05)

    def attach(self, tab: gr.Tab, managed: gr.Dropdown) -> None:
        """`managed` is the picker that a new study becomes the choice of."""
        like, afresh, sample = (self._fields[name] for name in ("like", "afresh", "sample"))
        form = {*self._fields.values(), *self._rubric.fields}
        form |= {self._source, self._labels, self._concept_columns, self._made, self._suggested}
        create, outputs = partial(self.create, managed), [managed, self._guard]
        on_job(self._button, create, form, outputs, self._message, concurrency_limit=1)
        on_action(
            [self._source.change, tab.select],
            self.show_source,
            [self._source, like],
            [self._files, like, afresh, sample, self._rubric.accordion],
            self._message,
            trigger_mode="always_last",
        )
        settings = [self._suggested, *(self._fields[name] for name in _SETTINGS)]
        on_action(
            like.change,
            self.suggest_settings,
            [like, *settings],
            [*settings, afresh, sample, self._rubric.accordion],
            self._message,
            trigger_mode="always_last",
        )

    def show_source(self, form: Form, request: gr.Request) -> Updates:
        like, from_study = self._fields["like"], form[self._source] == _ROUND
        picker = study_choices(self._site, form[like]) if from_study else {"value": None}
        return {
            self._files: gr.update(visible=form[self._source] == _FILE),
            like: {**picker, **gr.update(visible=from_study)},
            **self._fields_for(picker["value"]),
        }

    def _fields_for(self, like: str | None) -> Updates:
        is_round = self._earlier_round(like) is not None
        return {
            self._fields["afresh"]: gr.update(visible=is_round),
            self._fields["sample"]: gr.update(visible=not is_round),
            self._rubric.accordion: gr.update(visible=not is_round),
        }

    def _earlier_round(self, like: str | None) -> Study | None:
        """A live study gives only its statements."""
        study = get_study(self._site.database, like) if like else None
        return study if study and study.is_blind else None

    def suggest_settings(self, form: Form, request: gr.Request) -> Updates:
        """A new round starts from its study's settings, but for those that were typed here."""
        like, untouched = form[self._fields["like"]], self._untouched(form)
        offered = _as_shown(self._earlier_round(like) or Settings())
        updates: Updates = {
            self._fields[name]: offered[name]
            for name, value in untouched.items()
            if offered[name] != value
        }
        suggested = json.dumps({name: offered[name] for name in untouched})
        return {**updates, **self._fields_for(like), self._suggested: suggested, self._message: ""}

    def create(self, managed: gr.Dropdown, form: Form, request: gr.Request) -> Steps:
        made, site = form.pop(self._made), self._site

        def made_from_this() -> Study | None:
            studies = list_studies(site.database)
            return next((study for study in studies if made.get(study.id) == form), None)

        def make(progress: Notify) -> str:
            validator = site.served.get(site.served.default) if site.served else None
            # A second press of the button has nothing to do, which is no failure.
            study = made_from_this() or make_study(
                site.database,
                self._options(form),
                lambda name: site.require_systems().get(name),
                progress,
                site.comve_folder,
                validator,
            )
            made[study.id] = form
            return f"The study “{study.name}” is ready. Invite annotators under Manage."

        updates = yield from with_progress(make, self._message)
        if study := made_from_this():
            updates |= {managed: study_choices(site, study.name), self._guard: stored_now()}
        return updates

    def _untouched(self, form: Form) -> dict[str, Any]:
        suggested = json.loads(form[self._suggested])
        return {name: one for name, one in suggested.items() if form[self._fields[name]] == one}

    def _options(self, form: Form) -> StudyOptions:
        """A setting that nobody changed is left out, and so are the fields that are hidden."""
        source, untouched = form[self._source], self._untouched(form)
        given = {name: form[one] for name, one in self._fields.items() if name not in untouched}
        given["name"] = given["name"] or ""
        given["outputs"] = labelled_uploads(given["outputs"] or [], form[self._labels] or "")
        given["columns"] = (given["columns"] or "").splitlines()
        # The boxes give their values in the order in which they were ticked.
        ticked = [name for name in BUILT_IN if name in (given["concepts_from"] or ())]
        given["concepts_from"] = [*ticked, form[self._concept_columns] or ""]
        given["compare"] = list(filter(str.strip, (given["compare"] or "").splitlines()))
        if source != _FILE:
            del given["statements"], given["references"]
        elif not given["statements"]:
            raise UserError("Upload a file of statements, or choose another source.")
        if source != _ROUND:
            del given["like"]
        elif not given["like"]:
            raise UserError("Choose the study whose next round this is.")
        elif self._earlier_round(given["like"]):
            del given["sample"]
            return StudyOptions(**given)
        del given["afresh"]
        given["sample"] = given["sample"] or None
        given["consent"] = (given.get("consent") or "").strip() or None
        given["rubric"] = self._rubric.chosen(form)
        return StudyOptions(**given, **_READY_SOURCES.get(source, {}))


def _as_shown(settings: Settings) -> dict[str, Any]:
    values = {name: getattr(settings, name) for name in _SETTINGS}
    mark = DEFAULT_PASS_MARK if settings.pass_mark is None else settings.pass_mark
    return values | {"statements_each": settings.statements_each or 0, "pass_mark": mark}


def labelled_uploads(uploads: list[str], typed: str) -> list[tuple[str, Path]]:
    paths = list(map(Path, uploads))
    labels = [label.strip() for label in typed.split(",") if label.strip()]
    if labels and len(labels) != len(paths):
        raise UserError(f"Give one name for each file of outputs: {len(paths)}, not {len(labels)}.")
    return list(zip(labels or [path.stem for path in paths], paths, strict=True))
