"""Reports of scales, pairs and texts, with rulings and groups."""

from dataclasses import replace

import pytest
from scipy import stats
from sqlalchemy import insert

from benchmarks.harness.studies import EVERY_KIND, PAPER, Annotator, statements, system
from commonwhy.annotation.analysis.frames import indexed, records, where
from commonwhy.annotation.analysis.snapshot import take_snapshot
from commonwhy.annotation.report.methods import sample
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.rubrics.scales import LOST, TIE, WON
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.records import Check, Design, Output, Settings, SystemOutputs
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.importing import (
    import_judgments,
    import_model_judgments,
)
from commonwhy.annotation.studies.rulings import list_disputes, set_ruling
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.reporting import study_report
from tests.support.reports import (
    answer,
    by_system,
    column,
    create,
    figure,
    panels,
    reported,
    sections,
)


def test_a_study_with_no_answer_has_a_report_and_a_chart(sqlite):
    create(sqlite, statements(2))
    report = reported(sqlite)
    assert sections(report)["study"].rows == [["p", "-", "-", "-"], ["q", "-", "-", "-"]]
    assert report.counts.short_of_raters == {"explanation": 4, "pair": 2, "concept": 0}
    assert not panels(report)


def test_a_scale_has_its_mean_distribution_and_difference_in_its_own_units(sqlite):
    create(sqlite, statements(30))
    answers = [answer(n, "p", "a", "Clear", 5 if n < 24 else 1) for n in range(30)]
    answers += [answer(0, "q", "a", "Clear", 1), answer(0, "q", "b", "Clear", 4)]
    answers += [answer(n, "q", "a", "Clear", 2) for n in range(1, 30)]
    analysis = reported(sqlite, answers).analysis
    p, q = records(analysis.figures)
    assert (p.figure, q.figure) == pytest.approx((4.2, 60.5 / 30))
    exact = stats.binomtest(24, 30).proportion_ci()
    assert (p.low, p.high) == pytest.approx((1 + 4 * exact.low, 1 + 4 * exact.high))
    assert column(analysis.distributions, "total", system="q") == [0.5, 29, 0, 0.5, 0]
    (gap,) = records(analysis.differences)
    assert gap.difference == pytest.approx(p.figure - q.figure)
    assert 1 < gap.low < gap.difference < gap.high < 4


def test_pairs_give_win_rates_a_test_and_a_ranking(database):
    create(database, statements(20), "pqr")
    answers = [answer(n, "pq", "a", "Better", WON if n < 12 else TIE) for n in range(17)]
    answers += [answer(n, "qp", "a", "Better", WON) for n in range(17, 20)]
    answers += [answer(n, other + "r", "a", "Better", WON) for n in range(20) for other in "pq"]
    report = reported(database, answers)
    analysis = report.analysis
    assert list(analysis.figures["figure"]) == [34.5 / 40, 25.5 / 40, 0]
    first = records(analysis.pairs)[0]
    assert (first.first, first.second, first.wins, first.ties, first.losses) == ("p", "q", 12, 5, 3)
    gap = records(analysis.differences)[0]
    assert (gap.difference, gap.p) == pytest.approx((9 / 20, 0.023), abs=1e-4)
    ranking = records(analysis.ranking)
    assert [(one.rank, one.system) for one in ranking] == [(1, "p"), (2, "q"), (3, "r")]
    assert "never lost" in sections(report)["Better: Bradley-Terry ranking"].note
    assert (report.counts.answers, report.counts.short_of_raters["pair"]) == (60, 0)


def test_texts_that_read_the_same_tie_without_swamping_an_unfinished_study(sqlite):
    texts = statements(40)
    half_alike = {
        one.id: Output(f"{'p' if n < 20 else 'q'} {one.id}") for n, one in enumerate(texts)
    }
    create(sqlite, texts, ["p", SystemOutputs("q", "", half_alike)])
    assert reported(sqlite).analysis.figures.empty
    for done in (2, 20):
        answers = [answer(20 + n, "pq", "a", "Better", WON) for n in range(done)]
        analysis = reported(sqlite, answers).analysis
        rate = by_system(analysis.figures, "Better")["p"]
        assert (rate.figure, rate.n, analysis.pairs["identical"][0]) == (0.75, 2 * done, done)


@pytest.mark.parametrize("differing", [0, 1])
def test_ties_count_at_the_statements_that_were_judged(sqlite, differing):
    texts = statements(200)
    twin = system("q", texts, (), "p")
    twin.outputs.update({one.id: Output("other") for one in texts[200 - differing :]})
    create(sqlite, texts, ["p", twin, "r"])
    report = reported(sqlite, [answer(n, "pr", "a", "Better", WON) for n in range(10)])
    rates = records(report.analysis.figures)
    assert [(rate.figure, rate.n) for rate in rates] == [(0.75, 20), (0.75, 20), (0, 20)]
    assert sample(report) == "10 of 200 statements"


def half_like_p(texts, name):
    outputs = {s.id: Output(f"{name if n % 2 else 'p'} {s.id}") for n, s in enumerate(texts)}
    return SystemOutputs(name, "", outputs)


def test_ties_add_no_statement_to_those_that_people_judged(sqlite):
    texts = statements(100)
    create(sqlite, texts, ["p", half_like_p(texts, "q")])
    answers = [answer(n, "p", "a", "True", 1) for n in range(10)]
    answers += [answer(n, "pq", "a", "Better", WON) for n in range(1, 10, 2)]
    report = reported(sqlite, answers)
    assert sample(report) == "10 of 100 statements"
    assert figure(sqlite, "p", "Better").figure == 0.75


def test_what_a_new_round_inherits_is_no_random_part(sqlite):
    texts = statements(20)
    first = Design(
        "first", "", texts, [system(n, texts, ()) for n in "pq"], Settings(rubric=EVERY_KIND)
    )
    create_study(sqlite, first)

    def given(rater, count, systems, pairs):
        for n in range(count):
            yield from (answer(n, one, rater, "True", n % 2) for one in systems)
            yield from (answer(n, two, rater, "Better", WON) for two in pairs)

    import_judgments(sqlite, "first", given("a", 10, "pq", ["pq"]))
    create_study(sqlite, replace(first, name="study", systems=[half_like_p(texts, "r")]), "first")
    report = reported(sqlite, by_model=given("m", 20, "pqr", ["pq", "pr", "rq"]))
    given = report.models.estimates.dropna()
    assert list(zip(given["criterion"], given["system"], strict=True)) == [
        ("True", "p"),
        ("True", "q"),
    ]
    assert "estimate for True (r) and" in sections(report)["Model rater m: its own figures"].note
    assert ("p", "r") not in [(one.first, one.second) for one in records(report.analysis.pairs)]


def test_the_order_of_the_systems_changes_no_agreement(sqlite):
    answers = [
        answer(n, pair, rater, "Better", LOST if n == slip else WON)
        for n in range(10)
        for pair in ("pq", "pr", "qr")
        for slip, rater in enumerate("abm")
    ]
    found = []
    for order in ("pqr", "prq"):
        texts = statements(10)
        outputs = [system(name, texts, ()) for name in order]
        create_study(sqlite, Design(order, "", texts, outputs, Settings(rubric=EVERY_KIND)))
        import_judgments(sqlite, order, [one for one in answers if one.annotator != "m"])
        import_model_judgments(sqlite, order, [one for one in answers if one.annotator == "m"])
        report = study_report(sqlite, order)
        people = indexed(report.analysis.agreement, "criterion")["Better"]
        (model,) = records(report.models.agreement)
        found.append(
            [people.alpha, people.ac1, model.alpha, model.ac1, model.people_alpha, model.people_ac1]
        )
    assert found[0] == pytest.approx(found[1])
    # A fifth of the 30 pairs are split, and by chance half would be.
    assert found[0][:2] == pytest.approx([1 - 0.2 * 59 / 30, (0.8 - 0.25) / 0.75])


def test_a_scale_needs_fewer_statements_the_less_it_varies_and_the_chart_has_all(sqlite):
    create(sqlite, statements(10), "pq")
    answers = [answer(n, one, "a", "Clear", 3) for n in range(10) for one in "pq"]
    report = reported(sqlite, [*answers, answer(0, "p", "a", "True", 1)])
    assert list(report.analysis.differences["statements_needed"]) == [19]
    drawn = [[point and point.value for point in panel.points] for panel in panels(report)]
    assert drawn == [[1, None], [3, 3]]


def test_a_ruling_on_two_criteria_at_once_counts_once(sqlite):
    create(sqlite, statements(1), [system("p", statements(1), ("ice",))], rubric=PAPER, raters=2)
    Annotator(sqlite, "a").finish()
    Annotator(sqlite, "b").finish(lambda item: False)
    dispute = next(one for one in list(list_disputes(sqlite, "study")) if one.choice.criteria[1:])
    set_ruling(sqlite, "study", dispute.key, "Relevant")
    assert reported(sqlite).counts.rulings == 1


def test_the_form_credits_the_winner_whichever_side_it_was_shown_on(sqlite):
    right = Check("Fish fly.", "Fish swim.", (Answer("Better", "", WON),), "Fish are blue.")
    graded = Check("Ice is hot.", "p Ice is cold.", (Answer("True", "", 1), Answer("Clear", "", 4)))
    create(sqlite, statements(4), checks=[right, graded], raters=2)
    for name in "ab":
        Annotator(sqlite, name).finish(lambda item: item.explanation.startswith(("p", "Fish s")))
    report = reported(sqlite)
    p, q = (column(report.analysis.figures, "figure", system=name) for name in "pq")
    assert (p, q) == ([1, 5, 1], [0, 1, 0])
    assert {
        (row.checks_passed, row.checks_answered, row.agreement)
        for row in records(report.annotators)
    } == {(2, 2, 1)}
    listed = sections(report)["Fix: what raters wrote"].rows
    assert len(listed) == 16
    assert ["003", "q", "q 003", "b", "Ice melts."] in listed
    assert [panel.ticks[0] for panel in panels(report)] == [0, 1, 0]


def test_the_report_says_which_side_people_and_models_chose(sqlite):
    create(sqlite, statements(12), raters=2)
    Annotator(sqlite, "a").finish(lambda item: True)
    Annotator(sqlite, "b").finish(lambda item: item.explanation.startswith("p"))
    first_wins = [
        answer(n, "qp" if n % 2 else "pq", "m", "Better", WON)._replace(shown_first=True)
        for n in range(12)
    ]
    report = reported(sqlite, by_model=first_wins)
    assert sections(report)["The side chosen"].rows == [
        ["People, on Better", "18", "0", "6", "0.023"],
        ["a", "12", "0", "0", "<0.001"],
        ["b", "6", "0", "6", "1.000"],
        ["m, on Better", "12", "0", "0", "<0.001"],
    ]
    own = sections(report)["Model rater m: its own figures"]
    assert "chose the side shown first in 12 of 12 pairs" in own.note


def test_the_majority_and_rulings_stand_beside_the_mean_and_leave_agreement_alone(sqlite):
    create(sqlite, statements(4), raters=3)
    votes = {
        ("p", "True"): (1, 1, 0),
        ("p", "Clear"): (1, 2, 5),
        ("pq", "Better"): (WON, WON, LOST),
    }
    answers = [
        answer(n, whose, rater, criterion, value)
        for (whose, criterion), values in votes.items()
        for rater, value in zip("abc", values, strict=True)
        for n in range(4)
    ]
    before = reported(sqlite, answers)
    with sqlite.writing() as connection:
        snapshot = take_snapshot(connection, "study")
        # Every pair goes to q, whichever of the item's texts is q's.
        ruled = [
            {"item": item, "criterion": "Better", "value": LOST if text[0] == "p" else WON}
            for item, text in snapshot.items.query("kind == 'pair'")["explanation"].items()
        ]
        item = snapshot.items.query("explanation == 'p 000' and kind != 'pair'").index.item()
        ruled.append({"item": item, "criterion": "True", "value": 0})
        rest = {"study": snapshot.study.id, "concept": "", "note": "", "ruled_at": 0}
        connection.execute(insert(schema.rulings), [{**row, **rest} for row in ruled])
    report = reported(sqlite)
    analysis = report.analysis
    assert column(analysis.majority, "figure", system="p") == [1, 2, 1]
    assert column(analysis.ruled, "criterion", system="p") == ["True", "Better"]
    assert column(analysis.ruled, "figure", system="p") == [0.75, 0]
    assert analysis.figures.equals(before.analysis.figures)
    assert analysis.agreement.equals(before.analysis.agreement)
    lines = sections(report)["study"].rows[0][1].splitlines()
    assert [line.split(" [")[0] for line in lines] == [
        *("0.667", "2.67 of 4", "majority 1.000", "ruled 0.750")
    ]


def test_an_extra_column_splits_the_report(sqlite):
    sizes = ["10"] * 8 + ["9"] * 8 + [""] * 44
    texts = [
        replace(one, extra={"Size": size, "note": one.id} if size else {"note": one.id})
        for one, size in zip(statements(60), sizes, strict=True)
    ]
    create(sqlite, texts)
    answers = [
        answer(n, whose, "a", "True", int(whose == "p" and n < 8))
        for n in range(16)
        for whose in "pq"
    ]
    report = reported(sqlite, answers, split="size")
    assert list(report.columns) == ["Size"]
    groups = [(value, len(members)) for (_, value), members in report.splits.groups.items()]
    assert groups == [("9", 8), ("10", 8), ("", 44)]
    of_p = where(report.splits.figures, system="p", criterion="True")
    assert dict(zip(of_p["group"], of_p["figure"], strict=True)) == {"9": 0, "10": 1}
    ten = indexed(report.splits.differences, "group")["10"]
    assert ten.p_holm == 2 * ten.p < 0.01
    assert sections(report)["By Size"].rows[2][0] == "10\n8 statements"
    with pytest.raises(UserError, match=r"no extra column 'colour'\. They have 'Size', 'note'"):
        reported(sqlite, split="colour")
    with pytest.raises(UserError, match="60 different values"):
        reported(sqlite, split="note")
