"""Results: a study's report, its cases and its downloads."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

from commonwhy.annotation.report import dot_plot
from commonwhy.annotation.report.methods_of_design import NOT_BLIND
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.core.errors import UserError
from commonwhy.web.frame import PRIVATE, html, keep_in_address, study_choices, study_picker
from commonwhy.web.rendering import attempt, notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.web.shown_cases import cases_html, keep_cases
from commonwhy.workflows.study.reporting import study_results

_WHOLE = "(nothing)"


def lay_out(site: Site, blocks: gr.Blocks) -> None:
    _ResultsPage(site).attach(blocks)


class _ResultsPage:
    def __init__(self, site: Site) -> None:
        self._site = site
        with gr.Row(elem_classes="inline"):
            self.study = study_picker(scale=2, min_width=200)
            self.refresh = gr.Button("Refresh", scale=0, min_width=100)
            with gr.Column(scale=3, min_width=320):
                self.downloads = html(elem_id="downloads")
        self.message = html()
        # The study whose report is on the page. The picker runs ahead of it.
        self.shown = gr.Textbox(visible=False)
        # It changes with each report, and names that report's cases.
        self.moment = gr.Textbox(visible=False)
        # The fields of the `CaseQuery` that was last asked for.
        self.query = gr.JSON({}, visible=False)
        with gr.Column(visible=False, elem_classes="results") as self.report:
            with gr.Tab("Summary"):
                self.summary = html()
            with gr.Tab("Cases"):
                self.filters = html(script="case_filters.js")
                self.cases = html(script="cases.js", elem_id="cases")
            with gr.Tab("Statistics"):
                with gr.Row(elem_classes="inline"):
                    self.target = gr.Number(0.1, label="Difference to show", step=0.05)
                    self.split = gr.Dropdown(
                        [_WHOLE], label="Split by", visible=False, allow_custom_value=True
                    )
                self.statistics = html(elem_id="statistics")
            with gr.Tab("Annotators"):
                self.annotators = html()
                with gr.Row(elem_classes="inline"):
                    self.annotator = gr.Dropdown(label="Annotator", allow_custom_value=True)
                    self.reason = gr.Textbox(label="Reason for excluding", max_lines=1, scale=2)
                    self.exclude = gr.Button("Exclude")
                    self.include = gr.Button("Include again")
                self.outcome = html()
            with gr.Tab("Methods"):
                self.methods = html()

    def attach(self, blocks: gr.Blocks) -> None:
        parts = [self.message, self.report, self.downloads, self.shown, self.moment, self.query]
        parts += [self.summary, self.filters, self.cases, self.split, self.statistics]
        parts += [self.annotators, self.annotator, self.methods]
        reporting: dict[str, Any] = {
            "fn": self.show,
            "inputs": [self.study, self.target, self.split, self.shown, self.query],
            "outputs": parts,
            "trigger_mode": "always_last",
            **PRIVATE,
        }
        blocks.load(self.load, None, [self.study, self.message], **PRIVATE)
        asking = [self.study.change, self.refresh.click, self.target.submit, self.split.input]
        gr.on(asking, **reporting)
        keep_in_address(self.study)
        self.study.change(self.clear_outcome, None, self.outcome, **PRIVATE)
        who = [self.shown, self.annotator]
        excluded = self.exclude.click(self.leave_out, [*who, self.reason], self.outcome, **PRIVATE)
        included = self.include.click(self.take_back, who, self.outcome, **PRIVATE)
        excluded.then(**reporting)
        included.then(**reporting)
        self.cases.select(
            self.browse,
            [self.shown, self.moment],
            [self.cases, self.query],
            trigger_mode="always_last",
            **PRIVATE,
        )

    def load(self, request: gr.Request) -> tuple[Any, str]:
        require(request, "researcher")
        picker = study_choices(self._site, request.query_params.get("study"))
        none = notice("There are no studies yet. Make one on the Studies page.", "warning")
        return picker, "" if picker["value"] else none

    def show(
        self,
        name: str,
        target: float,
        split: str,
        shown: str,
        query: dict[str, object] | None,
        request: gr.Request,
    ) -> Iterator[dict[Any, Any]]:
        require(request, "researcher")
        # Another study has other columns, systems and annotators.
        is_same = name == shown
        column = split if is_same and split != _WHOLE else None
        fields = query if is_same and query else {}
        yield {self.message: notice("Working out the report", "busy")}
        try:
            results = self._site.in_child(study_results, name or "", target or 0, column)
        except UserError as error:
            # The setting that was refused is in the report, and must stay within reach.
            hidden = {self.report: gr.update(visible=False), self.downloads: "", self.shown: ""}
            yield {self.message: notice(error), self.split: _WHOLE, **({} if is_same else hidden)}
            return
        report = results.overview
        moment = keep_cases(self._site, report.name, results.cases)
        chosen = {} if is_same else {"value": None}
        yield {
            self.message: "" if results.cases.study.is_blind else notice(NOT_BLIND, "warning"),
            self.report: gr.update(visible=True),
            self.downloads: render(
                "downloads.html", study=report.name, files=_files(report.answers)
            ),
            self.shown: report.name,
            self.moment: moment,
            self.query: fields,
            self.summary: render("boards.html", boards=results.boards, plots=dot_plot),
            self.filters: render(
                "case_filters.html", cases=results.cases, moment=moment, query=fields
            ),
            self.split: gr.update(
                choices=[_WHOLE, *report.columns],
                value=column or _WHOLE,
                visible=bool(report.columns),
            ),
            self.statistics: render("statistics.html", report=report),
            self.annotators: render("sections.html", sections=report.rater_sections),
            self.annotator: gr.update(choices=report.annotators, **chosen),
            self.methods: render("panel.html", text=report.methods, card=True),
        }
        # Marking concepts loads a dictionary, for which the summary need not wait.
        yield {self.cases: cases_html(self._site, report.name, moment, fields)}

    def browse(
        self, name: str, moment: str, asked: gr.EventData, request: gr.Request
    ) -> tuple[str, dict[str, object]]:
        require(request, "researcher")
        fields = asked.query
        return cases_html(self._site, name or "", moment or "", fields), fields

    def clear_outcome(self, request: gr.Request) -> str:
        require(request, "researcher")
        return ""

    def leave_out(self, name: str, annotator: str, reason: str, request: gr.Request) -> str:
        require(request, "researcher")
        return attempt(
            lambda: set_exclusion(self._site.database, name or "", annotator or "", reason or ""),
            f"{annotator} is excluded from “{name}”. Their answers are kept, and Statistics shows "
            "both ways.",
        )

    def take_back(self, name: str, annotator: str, request: gr.Request) -> str:
        require(request, "researcher")
        return attempt(
            lambda: set_exclusion(self._site.database, name or "", annotator or "", None),
            f"{annotator} is included in “{name}”.",
        )


def _files(answers: int) -> list[str]:
    tables = ["summary.csv", "judgments.csv"] if answers else []
    return ["export.zip", *tables, "scores.csv", "private.zip"]
