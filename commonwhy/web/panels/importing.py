"""Import judgments, a model's ratings or a whole study."""

from pathlib import Path

import gradio as gr

from commonwhy.core.progress import Notify
from commonwhy.web.frame import html, message_area
from commonwhy.web.panels.actions import Form
from commonwhy.web.progress import Steps, on_job, with_progress
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.workflows.study.importing import import_file

_ABOUT = (
    "A table of judgments is added to the study that you name. It has id, system and annotator, "
    "and either criterion and value or a column for each criterion. A study.json from another "
    "installation becomes a study of that name."
)


def column_names_field(example: str) -> gr.Textbox:
    with gr.Accordion("If a file's columns have other names", open=False):
        label = "Our name, an equals sign and the file's name, one to a line"
        return gr.Textbox(label=label, placeholder=example, lines=3)


def lay_out_import(site: Site) -> None:
    def take(form: Form, _request: gr.Request) -> Steps:
        name, path, overwrite, columns, by_model = (form[field] for field in asked)
        if not path:
            return {message: notice("Choose a file first.")}

        def job(_progress: Notify) -> str:
            lines = (columns or "").splitlines()
            return site.in_child(import_file, name or "", Path(path), overwrite, lines, by_model)

        return (yield from with_progress(job, message))

    with gr.Column(elem_classes="card"):
        html(render("panel.html", title="Import judgments or a whole study", text=_ABOUT))
        name = gr.Textbox(label="Into the study named", max_lines=1)
        upload = gr.File(label="File to import", height=150, elem_id="import-file")
        overwrite = gr.Checkbox(label="Overwrite stored answers that the file contradicts")
        by_model = gr.Checkbox(label="These are a model's ratings: keep them apart from people's")
        columns = column_names_field("id=Input.id\nannotator=WorkerId")
        button = gr.Button("Import the file", variant="primary")
        message = message_area()
    asked = [name, upload, overwrite, columns, by_model]
    on_job(button, take, asked, [], message)
