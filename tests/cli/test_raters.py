import re

from benchmarks.harness.studies import Annotator, make_study
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store.records import PracticeItem


def test_a_released_reservation_goes_to_someone_else(sqlite, run, refused):
    make_study(sqlite, 1)
    ana, bo = Annotator(sqlite, "ana"), Annotator(sqlite, "bo")
    ana.answer()
    assert bo.item() is None
    assert run("study", "reservations", "study").startswith("ana holds 2 items of statement 000")
    assert "no annotator 'cy'" in refused("study", "release", "study", "cy")
    assert run("study", "release", "study", "Ana").startswith("Released 2 items")
    assert len(bo.finish()) == 2
    assert "no practice items" in refused("study", "practice", "study")


def test_someone_who_failed_the_practice_gets_another_try(sqlite, run):
    practice = [PracticeItem("Fish fly.", "Fish swim.", (Answer("Reasonable", "", 1),))]
    make_study(sqlite, 1, practice=practice)
    ana = Annotator(sqlite, "ana")
    ana.answer(False)
    assert run("study", "practice", "study") == "ana: failed, 0 of 1 right in try 1\n"
    run("study", "practice", "study", "--again", "ana")
    ana.answer(True)
    assert run("study", "practice", "study") == "ana: passed, 1 of 1 right in try 2\n"


def test_those_who_finished_are_listed_and_closing_names_those_mid_way(sqlite, run, caplog):
    study = make_study(sqlite, 1, raters=3)
    assert run("study", "participants", "study") == "No annotator has come yet.\n"
    ana, bo, _cy = (Annotator(sqlite, name) for name in ("ana", "bo", "cy"))
    ana.finish()
    bo.answer()
    listed = run("study", "participants", "study")
    states = re.findall(r"^(\w+) +rater-\S+ +(finished|mid-way|not started)", listed, re.MULTILINE)
    assert states == [("ana", "finished"), ("bo", "mid-way"), ("cy", "not started")]
    assert "1 of 3 annotators finished" in listed
    assert study.completion_code in listed
    run("study", "exclude", "study", "ana", "--reason", "too fast")
    assert run("study", "participants", "study", "--finished") == "ana\n"
    run("study", "close", "study")
    assert "1 annotator is mid-way: 'bo'." in caplog.text
