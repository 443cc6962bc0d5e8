"""The tables of model raters. None has a column `annotator`, so none can be taken for people's."""

import json
from collections.abc import Iterator
from dataclasses import astuple

from commonwhy.annotation.analysis.figures import Report
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.report.sheets.sheet import Sheet, with_ends
from commonwhy.annotation.report.sheets.subjects import subjects_by_item, word_for_a_tie


def model_raters_sheet(snapshot: Snapshot) -> Sheet:
    return Sheet(
        ["model_rater", "source", "model", "revision", "decoding", "prompt"],
        [
            [
                *(rater["name"], rater["source"], rater["model"], rater["revision"]),
                json.dumps(rater["decoding"], ensure_ascii=False) if rater["decoding"] else "",
                rater["prompt"],
            ]
            for rater in snapshot.model_raters.to_dict("records")
        ],
    )


def model_summary_sheet(report: Report) -> Sheet:
    def rows() -> Iterator[list[object]]:
        for model in report.models:
            for name, found in model.criteria.items():
                for system, rate in found.rates.items():
                    estimate = found.estimates.get(system)
                    yield [
                        *(model.name, name, system, *with_ends(rate), rate.asked if rate else 0),
                        *with_ends(estimate),
                        round(estimate.trust, 6) if estimate else None,
                        " ".join(found.doubts) if estimate else "",
                    ]

    estimated = ["estimate", "estimate_low", "estimate_high", "weight", "doubts"]
    return Sheet(
        ["model_rater", "criterion", "system", "figure", "low", "high", "n", *estimated], rows()
    )


def model_agreement_sheet(report: Report) -> Sheet:
    measures = ["shared", "alpha", "ac1", "raw"]
    return Sheet(
        [
            *("model_rater", "criterion", "questions", "usable", "unusable", *measures),
            *(f"people_{measure}" for measure in measures),
        ],
        [
            [
                *(model.name, name, found.questions, found.usable, found.unusable),
                *(*astuple(found.with_people), *astuple(found.among_people)),
            ]
            for model in report.models
            for name, found in model.criteria.items()
        ],
    )


def model_ratings_sheet(snapshot: Snapshot) -> Sheet:
    """An unusable reply has no value."""

    def rows() -> Iterator[list[object]]:
        subjects, tie = subjects_by_item(snapshot), word_for_a_tie(snapshot.systems["name"])
        names = snapshot.model_raters["name"].to_dict()
        for rating in snapshot.model_ratings.itertuples():
            for subject in subjects[rating.item]:
                yield [
                    *(subject.id, subject.system, subject.other_system, names[rating.rater]),
                    *(rating.criterion, rating.concept, subject.value(rating.value, tie)),
                    *(subject.shown_first(rating.swapped), rating.reply),
                ]

    whose = ["id", "system", "other_system", "model_rater"]
    return Sheet(
        [*whose, "criterion", "concept", "value", "shown_first", "reply"],
        rows() if len(snapshot.model_ratings) else [],
    )
