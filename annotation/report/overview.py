"""What the Results page and the command show of a report. It is small, and can change process."""

from collections.abc import Iterator
from dataclasses import replace

from commonwhy.annotation.analysis.frames import records
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report import rater_sections, score_sections
from commonwhy.annotation.report.cells import Section, system_labels
from commonwhy.annotation.report.methods import methods_paragraph
from commonwhy.annotation.report.model_sections import model_sections
from commonwhy.annotation.report.sections import analysis_sections, split_sections


class Overview:
    def __init__(self, report: Report) -> None:
        self.name = report.study.name
        self.answers = report.counts.answers
        self.columns = list(report.columns)
        self.annotators = list(report.annotators["name"])
        # The first is the table of results.
        self.sections = [section for section in _sections(report) if section.rows or section.folded]
        of_raters = (rater_sections.annotators(report), rater_sections.remarks(report))
        self.rater_sections = [section for section in of_raters if section.rows]
        self.methods = methods_paragraph(report)


def _sections(report: Report) -> Iterator[Section]:
    table, *details = analysis_sections(report, report.analysis)
    yield table
    if report.split:
        yield from split_sections(report, report.split)
    yield from details
    if report.with_excluded is not report.analysis:
        for section in analysis_sections(report, report.with_excluded):
            yield replace(section, title=f"{section.title}, with excluded annotators")
    yield rater_sections.sides(report)
    yield score_sections.scores_table(report)
    yield score_sections.score_differences(report)
    for model in report.models.agreement["model_rater"].unique():
        yield from model_sections(report, model)
    yield score_sections.rank_agreement(report)
    labels = system_labels(report)
    versions = [[labels[one.name], one.version] for one in records(report.snapshot.systems)]
    yield Section("Systems", ["Model", "Version"], versions)
    yield from rater_sections.texts(report)
