"""Consent and the practice round, as the server enforces them."""

from dataclasses import asdict, replace

import pytest

from benchmarks.harness.studies import EVERY_KIND, Annotator, make_study
from commonwhy.annotation.access.credentials import identify, issue_link
from commonwhy.annotation.access.joining import follow_link, seat_of
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.store.records import Design, PracticeItem
from commonwhy.annotation.store.studies import set_open
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.practice import (
    PracticeResult,
    allow_another_try,
    practice_results,
    record_consent,
    right_answers_needed,
)
from commonwhy.core.errors import UserError

YES = (Answer("Reasonable", "", 1),)
PRACTICE = [PracticeItem(f"Odd {n}.", f"Why {n}.", YES, feedback=f"Lesson {n}") for n in range(3)]


def practise(annotator, *answers):
    """Return the screen after the last answer."""
    return [annotator.answer(yes) for yes in answers][-1]


def test_nobody_gets_or_holds_an_item_before_consent_and_a_pass(database, clock):
    make_study(database, 1, practice=PRACTICE, consent="We keep your answers.", pass_mark=0.6)
    ana, bo = Annotator(database, "ana"), Annotator(database, "bo")
    assert (ana.screen().asks_consent, ana.item(), ana.back()) == (True, None, None)
    record_consent(database, bo.seat)
    assert ana.answer(item=bo.item()).asks_consent

    agreed_at = clock.time
    for _ in range(2):
        record_consent(database, ana.seat)
        clock.time += 1
    assert "You need 2 right" in ana.screen().practice.introduction
    assert "Lesson" not in str(asdict(ana.screen()))
    wrong = ana.answer(False).practice.feedback
    assert (wrong.expected, wrong.missed, wrong.text, wrong.outcome) == (YES, YES, "Lesson 0", "")
    assert "2 of 3 right, so you have passed" in practise(ana, True, True).practice.feedback.outcome
    assert bo.answer().practice.feedback.missed == ()

    # There is one place on each item, so ana gets all three only if bo holds none.
    assert [item.statement for item in ana.finish()] == ["Statement 0 is odd."] * 3
    assert (ana.screen().answered, bool(ana.screen().completion_code)) == (3, True)
    assert practice_results(database, "study") == [
        PracticeResult("ana", agreed_at, attempt=1, answered=3, right=2, items=3, passed=True),
        PracticeResult("bo", agreed_at, attempt=1, answered=1, right=1, items=3, passed=None),
    ]
    assert bo.screen().ending.startswith("Every item has been judged")


def test_only_the_researcher_grants_another_try(database):
    make_study(database, 1, practice=PRACTICE)
    ana = Annotator(database, "ana")
    first = ana.item()
    ana.answer(False)
    assert ana.answer(False, first).refusal is None
    again = ana.answer(True, first)
    assert (bool(again.refusal), again.practice.feedback.missed) == (True, YES)
    assert ana.back(ana.item()).answers == (Answer("Reasonable", "", 0),)
    assert ana.answer(item=replace(first, key="practice-1-3")).practice.number == 2
    with pytest.raises(UserError, match="Answer every question"):
        ana.send(ana.item(), skip_reason="too hard")
    with pytest.raises(UserError, match="has not failed"):
        allow_another_try(database, "study", "ana")

    practise(ana, True, True)
    ana.answer(True, first)
    ended = Annotator(database, "Ana").screen()
    assert (ended.item, ended.completion_code) == (None, None)
    assert "You had 2 of 3 right, and this study asks for 3" in ended.ending

    allow_another_try(database, "study", " ANA ")
    assert ana.answer(False, first).practice.feedback is None, "an old tab spent the new try"
    practise(ana, True, True, True)
    assert len(ana.finish()) == 3
    assert practice_results(database, "study") == [PracticeResult("ana", None, 2, 3, 3, 3, True)]
    with pytest.raises(UserError, match="has no annotator 'bo'"):
        allow_another_try(database, "study", "bo")


def test_another_id_is_no_other_try(sqlite):
    make_study(sqlite, 1, practice=PRACTICE)
    link = issue_link(sqlite, "study", "crowd", "study")
    cookie = follow_link(sqlite, link, "5f3a")[1]
    seat_of(sqlite, identify(sqlite, cookie)[1][0])
    Annotator(sqlite, "5f3a").answer(False)
    with pytest.raises(UserError, match="already takes part in the study as 5f3a"):
        follow_link(sqlite, link, "77bc", cookie)


def test_a_closed_study_takes_no_consent_and_no_practice(sqlite):
    make_study(sqlite, 1, practice=PRACTICE, consent="May we?")
    ana, bo = Annotator(sqlite, "ana"), Annotator(sqlite, "bo")
    record_consent(sqlite, ana.seat)
    item = ana.item()
    set_exclusion(sqlite, "study", "ana", "a test")
    assert ana.answer(item=item).closed
    set_open(sqlite, "study", False)
    record_consent(sqlite, bo.seat)
    results = practice_results(sqlite, "study")
    assert [(bool(one.consented_at), one.answered) for one in results] == [(True, 0), (False, 0)]


def test_an_item_is_right_if_each_expected_answer_is_and_a_scale_may_be_a_point_off(sqlite):
    practice = [
        PracticeItem("Odd.", "Near.", (Answer("Clear", "", 4),)),
        PracticeItem("Odd.", "Half.", (Answer("True", "", 1), Answer("Clear", "", 3))),
        PracticeItem("Odd.", "One.", (Answer("Better", "", 0),), "Two."),
    ]
    make_study(sqlite, 1, practice=practice, rubric=EVERY_KIND, pass_mark=0)
    ana = Annotator(sqlite, "ana")
    missed = [ana.answer().practice.feedback.missed for _ in practice]
    assert [[one.criterion for one in some] for some in missed] == [[], ["Clear"], ["Better"]]
    assert ana.item().statement == "Statement 0 is odd."


@pytest.mark.parametrize(
    ("mark", "items", "needed"), [(0.8, 5, 4), (0.8, 3, 3), (0.28, 25, 7), (2 / 3, 3, 2), (0, 4, 0)]
)
def test_the_pass_mark_in_items(mark, items, needed):
    assert right_answers_needed(mark, items) == needed


def test_a_new_round_keeps_the_results_of_equal_items_and_judges_them_by_its_mark(database):
    study = make_study(database, 1, practice=PRACTICE, pass_mark=0.6)
    practise(Annotator(database, "ana"), True, True, False)
    practise(Annotator(database, "bo"), True, False, False)
    practise(Annotator(database, "cy"), True)
    for mark, passed in ((0.6, [True, False]), (1, [False, False]), (0.3, [True, True])):
        settings = replace(study.settings, pass_mark=mark)
        create_study(database, Design(f"at {mark}", "", [], [], settings, (), PRACTICE), "study")
        results = practice_results(database, f"at {mark}")
        assert [(one.right, one.passed) for one in results] == [
            *zip([2, 1, 1], [*passed, None], strict=True)
        ]
    assert [one.passed for one in practice_results(database, "study")] == [True, False, None]
