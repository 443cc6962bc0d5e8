"""Make a report, and read its frames, in few words."""

from benchmarks.harness.studies import EVERY_KIND, system
from commonwhy.annotation.analysis.frames import indexed, where
from commonwhy.annotation.report.chart import figure_panels
from commonwhy.annotation.report.overview import Overview
from commonwhy.annotation.rubrics.rubric import Question
from commonwhy.annotation.store.records import Design, Settings
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.importing import (
    Judgment,
    import_judgments,
    import_model_judgments,
)
from commonwhy.workflows.study.reporting import study_report


def create(database, texts, systems="pq", checks=(), rubric=EVERY_KIND, **settings):
    outputs = [system(one, texts, ()) if isinstance(one, str) else one for one in systems]
    design = Design("study", "", texts, outputs, Settings(rubric=rubric, **settings), checks)
    create_study(database, design)


def answer(number, whose, rater, criterion, value, concept=""):
    """`whose` is a system's letter, or a pair's two."""
    asked = Question(criterion, concept)
    return Judgment("", f"{number:03}", whose[0], rater, asked, value, other_system=whose[1:])


def panels(report):
    return figure_panels(report, report.analysis.figures)


def reported(database, answers=(), by_model=(), **options):
    import_judgments(database, "study", answers)
    import_model_judgments(database, "study", by_model)
    return study_report(database, "study", **options)


def by_system(table, criterion, **cells):
    return indexed(where(table, criterion=criterion, **cells), "system")


def column(table, name, **cells):
    return where(table, **cells)[name].tolist()


def sections(report):
    return {section.title: section for section in Overview(report).sections}


def figure(database, system="alpha", criterion="Reasonable", study="study"):
    return by_system(study_report(database, study).analysis.figures, criterion)[system]


def count_answers(database, study="study"):
    return study_report(database, study).counts.answers
