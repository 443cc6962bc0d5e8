"""A model rater's part of the report, as tables of text."""

import pandas as pd

from commonwhy.annotation.analysis.frames import indexed, records, where
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.cells import (
    NOTHING,
    Section,
    coefficient,
    figure_rows,
    listed,
    over_its_interval,
    sentences,
    system_labels,
)
from commonwhy.annotation.report.methods_of_figures import side_chosen
from commonwhy.core.intervals import ALPHA
from commonwhy.core.text import counted


def model_sections(report: Report, model: str) -> list[Section]:
    return [_own_figures(report, model), _agreement(report, model), _estimates(report, model)]


def _own_figures(report: Report, model: str) -> Section:
    models = report.models
    figures, replies, estimates, sides = (
        where(table, model_rater=model)
        for table in (models.figures, models.agreement, models.estimates, models.sides)
    )
    without = estimates[estimates["estimate"].isna()].groupby("criterion", sort=False)["system"]
    withheld = [f"{name} ({', '.join(sorted(systems))})" for name, systems in without]
    return Section(
        f"Model rater {model}: its own figures",
        ["Model", *replies["criterion"]],
        figure_rows(report, figures, replies["criterion"]),
        sentences(
            "These are a model's answers, and enter none of the people's figures. The intervals "
            "don't allow for its mistakes. Unusable replies are left out.",
            *(
                f"On {one.criterion} it {side_chosen(one)}, so these shares say little about the "
                "systems."
                for one in records(sides)
                if one.p < ALPHA
            ),
            (replies["usable"] + replies["unusable"] < replies["questions"]).any()
            and "A prediction-powered estimate needs its reply to every question.",
            withheld
            and f"There is no prediction-powered estimate for {listed(withheld)}: with the answers "
            "kept from an earlier round, the people's part is not a random one.",
        ),
    )


def _agreement(report: Report, model: str) -> Section:
    def cell(shared: int, alpha: float | None, raw: float | None) -> str:
        if pd.isna(raw):
            return NOTHING
        return f"{coefficient(alpha)}\nraw {raw:.3f}, on {counted(shared, 'question')}"

    return Section(
        f"Model rater {model}: replies and agreement",
        ["Criterion", "Replies", "Unusable", "Alpha with people", "Alpha among people"],
        [
            [
                one.criterion,
                f"{one.usable + one.unusable:,} of {one.questions:,}",
                f"{one.unusable:,}",
                cell(one.shared, one.alpha, one.raw),
                cell(one.people_shared, one.people_alpha, one.people_raw),
            ]
            for one in records(where(report.models.agreement, model_rater=model))
        ],
        "Krippendorff's alpha and raw agreement: of the model's answer with each person's, and "
        "of people with each other on those of the same questions that had two raters.",
    )


def _estimates(report: Report, model: str) -> Section:
    estimates = records(where(report.models.estimates, model_rater=model).dropna())
    people, labels = indexed(report.analysis.figures, "system", "criterion"), system_labels(report)
    doubts = dict.fromkeys(doubt for one in estimates for doubt in one.doubts)
    return Section(
        f"Model rater {model}: prediction-powered estimates",
        ["Criterion", "Model", "Estimate", "People alone", "Weight of the model rater"],
        [
            [
                one.criterion,
                labels[one.system],
                over_its_interval(one.estimate, one.estimate_low, one.estimate_high),
                over_its_interval(alone.figure, alone.low, alone.high),
                f"{one.weight:.2f}",
            ]
            for one in estimates
            if (alone := people.get((one.system, one.criterion)))
        ],
        sentences(
            "What people would give if they judged everything, with a 95% interval. It holds "
            "however poor the model is, provided that people judged a random part.",
            *doubts or ["They did: the form hands out statements in a random order."],
        ),
    )
