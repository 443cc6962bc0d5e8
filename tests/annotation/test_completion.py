"""Who gets the completion code, and what the others are told."""

from benchmarks.harness.studies import Annotator, make_study
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.store.studies import set_open


def test_the_code_needs_at_least_half_of_the_items_answered(database):
    study, ana = make_study(database, 1), Annotator(database, "ana")
    while item := ana.item():
        ana.send(item, skip_reason="no time")
    assert ana.screen().completion_code is None
    last = ana.back()
    screen = ana.answer(item=last)
    assert screen.completion_code is None
    assert "Go back and answer" in screen.ending
    assert ana.answer(item=ana.back(last)).completion_code == study.completion_code


def test_someone_who_is_stopped_early_gets_no_code_and_is_told_what_to_do(database):
    make_study(database)
    excluded, dropout = Annotator(database, "excluded"), Annotator(database, "dropout")
    excluded.answer(), dropout.answer()
    set_exclusion(database, "study", "excluded", "too fast")
    screen = excluded.screen()
    assert screen.completion_code is None
    assert "write to the researcher" in screen.ending
    set_open(database, "study", False)
    assert (dropout.screen().completion_code, dropout.screen().ending) == (None, screen.ending)


def test_an_earned_code_stays_when_more_work_comes_and_when_the_study_closes(database):
    study = make_study(database, 2)
    ana, bo = Annotator(database, "ana"), Annotator(database, "bo")
    bo.answer()
    ana.finish()
    set_exclusion(database, "study", "bo", "too fast")
    assert ana.item()
    assert ana.screen().completion_code == study.completion_code
    set_open(database, "study", False)
    assert ana.screen().completion_code == study.completion_code


def test_someone_who_finds_nothing_free_is_told_whether_to_wait(database):
    make_study(database, 1)
    ana, late = Annotator(database, "ana"), Annotator(database, "late")
    ana.item()
    assert "come free within 30 minutes" in late.screen().ending
    ana.finish()
    assert "nothing for you to do. If you came from Prolific" in late.screen().ending
    assert late.screen().completion_code is None
