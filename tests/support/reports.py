"""Read a report's frames in few words."""

from commonwhy.annotation.analysis.frames import indexed, where
from commonwhy.annotation.report.overview import Overview
from commonwhy.workflows.study.reporting import study_report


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
