"""Results: a study's report, its cases and its downloads."""

import secrets
from collections.abc import Iterator
from typing import Any

import gradio as gr

from commonwhy.annotation.report.cases import FILTERS
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.core.errors import UserError
from commonwhy.web.charts import rates_chart
from commonwhy.web.frame import PRIVATE, html, keep_in_address, study_choices, study_picker
from commonwhy.web.rendering import attempt, notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.workflows.study.reporting import find_cases, study_overview

_WHOLE = "(nothing)"


def lay_out(site: Site, blocks: gr.Blocks) -> None:
    _ResultsPage(site).attach(blocks)


class _ResultsPage:
    def __init__(self, site: Site) -> None:
        self._site = site
        with gr.Row(elem_classes="inline"):
            self.study = study_picker(scale=3)
            self.target = gr.Number(0.1, label="Difference to show", step=0.05)
            self.refresh = gr.Button("Refresh")
        self.message = html()
        # The study whose report is on the page. The picker runs ahead of it.
        self.shown = gr.Textbox(visible=False)
        # It changes with each report, and the cases are read again only then.
        self.moment = gr.Textbox(visible=False)
        with gr.Column(visible=False) as self.report:
            self.table = html(elem_id="table-7")
            self.chart = gr.Plot(show_label=False, elem_id="rates-chart")
            with gr.Tab("Statistics"):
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
            with gr.Tab("Cases"):
                with gr.Row(elem_classes="inline"):
                    self.filter = gr.Dropdown(
                        list(FILTERS), label="Show", filterable=False, scale=2
                    )
                    self.search = gr.Textbox(label="Statement or id", max_lines=1, scale=2)
                    self.page = gr.Number(1, label="Page", precision=0)
                self.cases = html(elem_id="cases")
            with gr.Tab("Methods"):
                self.methods = html()

    def attach(self, blocks: gr.Blocks) -> None:
        parts = [self.message, self.report, self.table, self.chart, self.statistics]
        parts += [
            self.annotators,
            self.annotator,
            self.methods,
            self.shown,
            self.split,
            self.moment,
        ]
        reporting: dict[str, Any] = {
            "fn": self.show,
            "inputs": [self.study, self.target, self.split, self.shown],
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
        browsing: list[Any] = [self.moment, self.filter, self.search, self.page]
        gr.on(
            [field.change for field in browsing],
            self.show_cases,
            [self.shown, *browsing],
            self.cases,
            trigger_mode="always_last",
            **PRIVATE,
        )

    def load(self, request: gr.Request) -> tuple[Any, str]:
        require(request, "researcher")
        picker = study_choices(self._site, request.query_params.get("study"))
        none = notice("There are no studies yet. Make one on the Studies page.", "warning")
        return picker, "" if picker["value"] else none

    def show(
        self, name: str, target: float, split: str, shown: str, request: gr.Request
    ) -> Iterator[dict[Any, Any]]:
        require(request, "researcher")
        # Another study has other columns.
        column = split if name == shown and split != _WHOLE else None
        yield {self.message: notice("Working out the report", "busy")}
        try:
            report = self._site.in_child(study_overview, name or "", target or 0, column)
        except UserError as error:
            yield {
                self.message: notice(error),
                self.report: gr.update(visible=False),
                self.split: _WHOLE,
            }
            return
        chosen = {} if name == shown else {"value": None}
        table, *statistics = report.sections
        yield {
            self.message: "" if report.answers else notice("Nothing is judged yet.", "warning"),
            self.report: gr.update(visible=True),
            self.shown: report.name,
            self.moment: secrets.token_hex(8),
            self.table: render("sections.html", sections=[table], downloads_of=report.name),
            self.chart: gr.update(value=rates_chart(report.plotted), visible=bool(report.answers)),
            self.split: gr.update(
                choices=[_WHOLE, *report.columns],
                value=column or _WHOLE,
                visible=bool(report.columns),
            ),
            self.statistics: render("sections.html", sections=statistics),
            self.annotators: render("sections.html", sections=report.rater_sections),
            self.annotator: gr.update(choices=report.annotators, **chosen),
            self.methods: render("panel.html", text=report.methods, card=True),
        }

    def show_cases(
        self,
        name: str,
        moment: str,
        chosen: str,
        search: str,
        page: int | None,
        request: gr.Request,
    ) -> str:
        require(request, "researcher")
        try:
            found = self._site.in_child(
                find_cases, name or "", chosen, search or "", page or 1, moment
            )
        except UserError as error:
            return notice(error)
        return render("cases.html", found=found)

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
