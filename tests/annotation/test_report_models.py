"""What the report makes of a model's ratings."""

import pytest

from benchmarks.harness.studies import EVERY_KIND, PAPER, Annotator, statements, system
from commonwhy.annotation.analysis.frames import records
from commonwhy.annotation.analysis.snapshot import take_snapshot
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.rubrics.scales import WON
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.studies.model_ratings import Rating, import_ratings
from commonwhy.files.rows import Rows
from commonwhy.workflows.study.importing import import_file
from tests.support.reports import answer, by_system, column, create, reported, sections


@pytest.mark.parametrize("wide", [False, True])
def test_a_models_blank_is_unusable_and_keeps_the_estimate(sqlite, wide):
    create(sqlite, statements(60), "pq")
    header = [
        "id",
        "system",
        "annotator",
        *(["True", "Better"] if wide else ["value", "criterion"]),
    ]

    def rated(rater, blank):
        rows = [
            [f"{n:03}", one, rater, None if n in blank else n % 2, None if wide else "True"]
            for n in range(60)
            for one in "pq"
        ]
        import_file(sqlite, "study", Rows("ratings", header, rows), model_rater=True)
        models = reported(sqlite).models
        (unusable,) = column(models.agreement, "unusable", model_rater=rater, criterion="True")
        return unusable, list(by_system(models.estimates, "True", model_rater=rater))

    reported(sqlite, [answer(n, one, "a", "True", n % 2) for n in range(20) for one in "pq"])
    assert rated("m", [30]) == (2, ["p", "q"])
    assert rated("m", [31]) == (0, ["p", "q"])
    assert rated("only the people's part", range(20, 60)) == (80, [])


def test_a_model_enters_no_human_figure_and_its_unusable_replies_are_never_no(database):
    create(database, statements(10), raters=2)
    answers = [answer(n, "p", "a", "True", int(n < 6)) for n in range(10)]
    answers += [answer(n, "p", "b", "True", int(n < 5)) for n in range(10)]
    before = reported(database, answers)
    replies = [answer(n, "p", "m", "True", 1 if n < 8 else "Hmm") for n in range(10)]
    report = reported(database, by_model=replies)
    unchanged = sections(before)
    del unchanged["Who ranks as people do"]
    assert unchanged.items() <= sections(report).items()
    (found,), (own,) = records(report.models.agreement), records(report.models.figures)
    assert (found.questions, found.usable, found.unusable) == (20, 8, 2)
    assert (own.system, own.figure, own.n) == ("p", 1, 8)
    assert (found.raw, found.shared) == (11 / 16, 8)
    assert (found.people_raw, found.people_shared) == (7 / 8, 8)
    assert report.models.estimates.empty
    set_exclusion(database, "study", "b", "too fast")
    assert list(reported(database).models.agreement["raw"]) == [6 / 8]


def test_a_prediction_powered_estimate_corrects_a_biased_model(sqlite):
    """People would give p a mean of 3 and q half of the pairs; the model is kinder to both."""
    create(sqlite, statements(300))

    def given(rater, numbers, kindness):
        for n in numbers:
            yield answer(n, "p", rater, "Clear", min(1 + n % 5 + kindness, 5))
            yield answer(n, "q", rater, "Clear", "??" if kindness and n % 5 < 2 else 1 + n % 5)
            yield answer(n, "qp", rater, "Better", min(n % 3 + kindness, WON))

    report = reported(sqlite, given("a", range(60), 0), given("m", range(300), 1))
    own, estimates = report.models.figures, report.models.estimates
    assert column(own, "figure", criterion="Clear") == pytest.approx([3.8, 4])
    assert column(estimates, "estimate", criterion="Clear") == pytest.approx([3, 3])
    assert by_system(own, "Better")["q"].figure == pytest.approx(5 / 6)
    assert by_system(estimates, "Better")["q"].estimate == pytest.approx(0.5)
    alone, powered = (by_system(one, "Clear")["p"] for one in (report.analysis.figures, estimates))
    assert alone.low < powered.estimate_low < 3 < powered.estimate_high < alone.high
    (doubt,) = powered.doubts
    assert "imported" in doubt
    assert doubt in sections(report)["Model rater m: prediction-powered estimates"].note


def test_the_report_says_when_the_peoples_part_is_not_random(sqlite):
    create(sqlite, statements(60), "p", rubric=PAPER)
    replies = [answer(n, "p", "m", "Reasonable", int(n < 20)) for n in range(60)]
    ana = Annotator(sqlite, "ana")
    item = ana.answer().item

    def doubts(*answers):
        return " ".join(reported(sqlite, answers, replies).models.estimates["doubts"].item())

    assert doubts() == ""
    ana.send(item, skip_reason="too hard")
    assert "skipped 1 item that nobody answered" in doubts()
    assert "doesn't look random" in doubts(
        *(answer(n, "p", "bo", "Reasonable", 1) for n in range(20))
    )


def test_a_model_rates_concepts_under_the_question_that_people_were_asked(sqlite):
    texts = [*statements(2), *statements(4, ())[2:]]
    create(
        sqlite, texts, [system(name, texts, ("ice", "sun"), "same") for name in "pq"], rubric=PAPER
    )
    replies = [
        answer(n, "p", "m", "Relevant", int(n > 1), c) for n in range(4) for c in ("ice", "sun")
    ]
    models = reported(sqlite, [answer(3, "p", "a", "Relevant", 1, "sun")], replies).models
    assert list(models.agreement["criterion"]) == ["Relevant", "Relevant without references"]
    assert list(models.agreement["questions"]) == [4, 4]
    assert column(models.figures, "figure", system="q") == [0, 1]
    assert list(by_system(models.estimates, "Relevant without references")) == ["p", "q"]


@pytest.mark.parametrize("kind", ["yes-no", "scale", "pair"])
def test_a_rubric_of_one_criterion_and_a_model_whose_every_reply_is_unusable(database, kind):
    (only,) = (one for one in EVERY_KIND.criteria if one.kind == kind)
    create(database, statements(4), rubric=Rubric(criterion=(only,)))
    with database.reading() as connection:
        items = take_snapshot(connection, "study").items.query("is_asked").index.tolist()
    replies = [Rating(item, only.name, "", None, "Hmm") for item in items]
    import_ratings(database, "study", {"m": replies})
    whose = "pq" if kind == "pair" else "p"
    report = reported(database, [answer(0, whose, "a", only.name, only.scale.high)])
    (found,) = records(report.models.agreement)
    assert (found.usable, found.unusable, len(report.models.figures)) == (0, len(replies), 0)
    alone, powered = (
        by_system(table, only.name)["p"]
        for table in (report.analysis.figures, report.models.estimates)
    )
    assert (powered.estimate, powered.estimate_low) == pytest.approx((alone.figure, alone.low))
    assert sections(report)["Model rater m: replies and agreement"].rows[0][3:] == ["-", "-"]
    assert list(report.cases.outputs.dropna(subset=only.name)["id"].unique()) == ["000"]
