"""The study that "Judge this" fills."""

import io
from dataclasses import replace

import pytest

from benchmarks.harness.studies import Annotator, answers_by_output, answers_to, make_study
from commonwhy.annotation.judging import form as judging
from commonwhy.annotation.judging.form import Submission
from commonwhy.annotation.judging.one_output import SeatAtOutput
from commonwhy.annotation.store.records import Design
from commonwhy.annotation.store.studies import list_studies, overview, set_open
from commonwhy.annotation.studies import live
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.hidden import delete_study
from commonwhy.annotation.studies.live import keep_shown
from commonwhy.annotation.studies.restoring import restore_archive
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.exporting import export_one
from tests.support.live import judge, live_study, seat_at, shown

FISH = shown("Fish walk.", "Fish have no legs.")


def test_the_form_has_only_the_output_that_was_shown(database, clock):
    judging.current_screen(database, seat_at(database, shown("Cats bark.", "They meow."))[1])
    judge(database, shown("Fish walk.", "Fish swim.", "beta"))
    study, seat = seat_at(database, FISH)
    first = judging.current_screen(database, seat)
    assert (first.item.explanation, first.answered, first.left) == ("Fish have no legs.", 0, 2)
    assert not first.can_go_back

    clock.time += 86_400
    answers = answers_to(first.item, False, study.rubric)
    second = judging.submit(database, seat, Submission(first.item.key, 0, answers))
    assert (second.item.explanation, second.item.kind) == ("Fish have no legs.", "concepts")
    answers += (asked := answers_to(second.item, True, study.rubric))
    end = judging.submit(database, seat, Submission(second.item.key, 0, asked))
    assert (end.item, end.completion_code, end.answered) == (None, None, 2)
    assert {one.criterion for one in answers} == {
        *("Reasonable", "Correct", "Relevant", "Dependent", "Correction")
    }

    assert judging.earlier_screen(database, seat, None).item.key == second.item.key
    back = judging.earlier_screen(database, seat, second.item.key)
    assert (back.item.key, back.can_go_back, back.item.after_reveal) == (
        first.item.key,
        *[False] * 2,
    )


def test_a_draft_of_another_output_cannot_bring_that_one_back(sqlite):
    judge(sqlite, FISH)
    saved = judging.earlier_screen(sqlite, seat_at(sqlite, FISH)[1], None).item
    _, seat = seat_at(sqlite, shown("Cats bark.", "Cats meow."))
    with pytest.raises(UserError, match="not yours"):
        judging.item_screen(sqlite, seat, saved.key)


def test_an_output_is_kept_once_and_never_takes_the_place_of_another(database):
    others = [
        shown("Fish walk.", "Fish swim.", steered=True),
        shown("Fish walk.", "Fish swim.", concepts=("fin",), steered=True),
        shown("Cats bark.", "Cats meow.", steered=True),
        shown("Cats bark.", "Cats meow.", weights="retrained"),
        shown("Cats bark.", "Cats meow.", "Alpha"),
    ]
    numbers = [keep_shown(database, one)[1] for one in (FISH, *others, *others, FISH)]
    assert numbers == [1, *[2, 3, 4, 5, 6] * 2, 1]
    found = overview(database, "live")
    assert found.systems == ("alpha", "alpha+steered", "alpha+steered-2", "alpha-2", "Alpha-3")
    assert found.statements == 2


def test_a_user_s_own_study_called_live_is_left_alone(database):
    own = make_study(database, name="live")
    before = export_one(database, "live", "study.json")
    assert judge(database, FISH).name == "live-2"
    assert export_one(database, "live", "study.json") == before
    delete_study(database, own.id)
    assert judge(database, shown("Cats bark.", "Cats meow.")).name == "live-2"


def test_a_closed_study_and_an_imported_copy_get_no_more(sqlite):
    live_study(sqlite)
    copy = restore_archive(sqlite, "Bo's", io.BytesIO(export_one(sqlite, "live", "study.json")))
    assert not copy.is_blind
    assert answers_by_output(sqlite, "Bo's") == answers_by_output(sqlite, "live")
    set_open(sqlite, "live", False)
    assert judge(sqlite, FISH).name == "live-2"


def test_no_output_of_a_blind_study_can_be_asked_for(sqlite):
    make_study(sqlite)
    seat = Annotator(sqlite, "ana").seat
    with pytest.raises(UserError, match="Only an output of the live study"):
        judging.current_screen(sqlite, SeatAtOutput(seat.study, seat.annotator, 1))


def test_its_answers_go_into_no_blind_round(sqlite):
    study = judge(sqlite, FISH)
    with pytest.raises(UserError, match="not blind"):
        create_study(sqlite, Design("next", "", [], [], study.settings), like="live")
    assert list_studies(sqlite) == [study]


def test_the_limit_of_systems_holds(sqlite, monkeypatch):
    monkeypatch.setattr(live, "MAX_SYSTEMS", 1)
    keep_shown(sqlite, FISH)
    with pytest.raises(UserError, match="Close it"):
        keep_shown(sqlite, replace(FISH, statement="Cats bark.", steered=True))
    assert overview(sqlite, "live").statements == 1
