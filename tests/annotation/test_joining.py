"""Who a browser is, whichever links it opens."""

import pytest

from benchmarks.harness.studies import Annotator, make_study, statements, system
from commonwhy.annotation.access import credentials as access
from commonwhy.annotation.access.credentials import identify, issue_link, list_links, revoke_link
from commonwhy.annotation.access.joining import (
    MOVE_MINUTES,
    decline_consent,
    follow_link,
    issue_move,
    seat_of,
)
from commonwhy.annotation.store.annotators import annotator_names, take_seat
from commonwhy.annotation.store.records import Design
from commonwhy.annotation.store.schema import metadata
from commonwhy.annotation.store.studies import get_study, set_open
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.hidden import delete_study
from commonwhy.annotation.studies.practice import record_consent
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.importing import import_file


class Browser(Annotator):
    """It keeps its cookie, and opens the form after following a link."""

    def __init__(self, database):
        self.database, self.cookie = database, None

    def holds(self):
        return next(iter(identify(self.database, self.cookie)[1]), None)

    def open(self, link, participant=None):
        self.cookie = follow_link(self.database, link, participant, self.cookie)[1]
        self.seat = seat_of(self.database, self.holds())
        self.rubric = get_study(self.database, self.seat.study).rubric
        return self


@pytest.fixture
def crowd(database):
    make_study(database, 1)
    return issue_link(database, "study", "crowd", "study")


def revoke(database, label):
    links = list_links(database, get_study(database, "study").id)
    revoke_link(database, next(link.id for link in links if link.label == label))


def test_revoking_a_personal_link_shuts_out_its_holder_and_frees_their_items(database, crowd):
    link = issue_link(database, "personal", "ana", "study")
    ana, bo = Browser(database).open(link).open(crowd), Annotator(database, "bo")
    assert ana.item()
    assert bo.item() is None
    with pytest.raises(UserError, match="already takes part in the study as ana"):
        ana.open(crowd, "5f3a")
    revoke(database, "ana")
    assert ana.holds() is None
    assert access.was_revoked(database, ana.cookie)
    assert len(bo.finish()) == 3
    for attempt in ([link], [crowd], [crowd, "5f3a"]):
        with pytest.raises(UserError, match="not valid any more"):
            ana.open(*attempt)
    again = issue_link(database, "personal", "Ana", "study")
    assert Browser(database).open(again).seat == take_seat(database, "study", "ana")
    with pytest.raises(UserError, match="not valid any more"):
        ana.open(crowd)
    assert ana.open(again).open(crowd).seat == take_seat(database, "study", "ana")


def test_revoking_an_old_link_leaves_someone_at_work_by_a_new_one_alone(database, crowd):
    Browser(database).open(issue_link(database, "personal", "ana", "study"))
    assert Browser(database).open(issue_link(database, "personal", "Ana", "study")).item()
    revoke(database, "ana")
    assert Annotator(database, "bo").item() is None


@pytest.mark.parametrize("participant", [None, "5f3a"])
def test_a_browser_stays_one_rater(database, crowd, clock, participant):
    worker = Browser(database).open(crowd, participant)
    worker.answer()
    seat = worker.seat
    revoke(database, "crowd")
    assert worker.holds() is None
    reissued = issue_link(database, "study", "again", "study")
    assert worker.open(reissued, participant).seat == seat
    make_study(database, 1, "other")
    worker.open(issue_link(database, "study", "other", "other"), participant)
    clock.time += access.SESSION_SECONDS + 1
    Browser(database).open(issue_link(database, "personal", "bo", "other"))
    assert worker.open(reissued, participant).seat == worker.open(reissued).seat == seat
    with pytest.raises(UserError, match="already takes part"):
        worker.open(reissued, "another")
    create_study(database, Design("next", "", [], [system("new", statements(1))]), like="study")
    worker.open(issue_link(database, "study", "next", "next"), participant)
    assert len(annotator_names(database, "study")) == len(annotator_names(database, "next")) == 1


@pytest.mark.parametrize("way_back", ["study link", "move"])
@pytest.mark.parametrize("other", ["b", "ana"])
def test_a_browser_cannot_go_back_to_an_id_that_it_left_unused(
    database, crowd, clock, other, way_back
):
    browser = Browser(database).open(crowd, "a")
    back = [issue_move(database, browser.holds())] if way_back == "move" else [crowd, "a"]
    clock.time += 1
    if other == "b":
        browser.open(crowd, "b").answer()
    else:
        browser.open(issue_link(database, "personal", "ana", "study"))
    with pytest.raises(UserError, match=f"already takes part in the study as {other}"):
        browser.open(*back)
    assert browser.open(crowd, other).seat == take_seat(database, "study", other)


def test_a_browser_keeps_its_id_when_one_that_it_left_is_used_elsewhere(database, clock):
    make_study(database, 2)
    crowd = issue_link(database, "study", "crowd", "study")
    shared = Browser(database).open(crowd, "a")
    phone = Browser(database).open(issue_move(database, shared.holds()))
    clock.time += 1
    shared.open(crowd, "b").answer()
    phone.answer()
    with pytest.raises(UserError, match="already takes part in the study as b"):
        shared.open(crowd, "a")
    assert shared.open(crowd, "b").seat == take_seat(database, "study", "b")


def test_an_id_with_answers_and_no_known_browser_needs_a_personal_link(database, crowd, tmp_path):
    Browser(database).open(crowd, "5f3a").answer()
    Browser(database).open(crowd, "idle")
    import_file(database, "copy", *export_study(database, "study", tmp_path, only=["study.json"]))
    link = issue_link(database, "study", "crowd", "copy")
    with pytest.raises(UserError, match=r"has answers.*personal link"):
        Browser(database).open(link, "5f3a")
    assert Browser(database).open(link, "idle").seat == take_seat(database, "copy", "idle")
    personal = issue_link(database, "personal", "5f3a", "copy")
    assert Browser(database).open(personal).screen().answered == 1


def test_a_link_preview_adds_no_annotator_and_takes_no_id(database, crowd):
    previews = [follow_link(database, crowd, participant)[1] for participant in (None, "5f3a")]
    assert annotator_names(database, "study") == []
    Browser(database).open(crowd, "5f3a")
    with pytest.raises(UserError, match="another browser"):
        seat_of(database, *identify(database, previews[1])[1])
    assert annotator_names(database, "study") == ["5f3a"]


def test_an_id_belongs_to_the_browser_that_brought_it_until_its_owner_moves(database, crowd, clock):
    issue_link(database, "personal", "ana", "study")
    owner = Browser(database).open(crowd, "5f3a")
    for participant, cause in (
        ("5F3A", "another browser"),
        ("ana", "personal link"),
        ("{{%PROLIFIC_PID%}}", "not a participant"),
    ):
        with pytest.raises(UserError, match=cause):
            Browser(database).open(crowd, participant)
    move = issue_move(database, owner.holds())
    phone = Browser(database).open(move)
    assert phone.seat == phone.open(crowd, "5f3a").seat == owner.seat
    clock.time += 60 * MOVE_MINUTES
    with pytest.raises(UserError, match="not valid"):
        Browser(database).open(move)
    personal = issue_link(database, "personal", "5f3a", "study")
    assert Browser(database).open(personal).seat == owner.seat
    revoke(database, "5f3a")
    assert owner.holds() is phone.holds() is None


def test_a_closed_study_lets_in_only_those_who_took_part(database, crowd):
    worker = Browser(database).open(crowd, "5f3a")
    worker.finish()
    set_open(database, "study", False)
    code = get_study(database, "study").completion_code
    assert worker.open(crowd, "5f3a").screen().completion_code == code
    with pytest.raises(UserError, match=r"closed.*return your submission"):
        Browser(database).open(crowd, "late")


def test_a_browser_cannot_choose_its_token(database, crowd):
    assert follow_link(database, crowd, None, "chosen")[1] != "chosen"


def test_a_deleted_studys_sessions_open_nothing(database, crowd):
    worker = Browser(database).open(crowd)
    delete_study(database, "study")
    assert worker.holds() is None


def test_each_request_is_for_the_study_and_the_person_that_it_names(database, crowd):
    other = make_study(database, 1, "other", consent="I agree.")
    browser = Browser(database).open(issue_link(database, "personal", "ana", "study"))
    first = browser.seat
    browser.open(issue_link(database, "personal", "ana", "other"))
    assert browser.holds().study == other.id
    assert seat_of(database, browser.holds(), first.study, first.annotator) == first
    browser.open(issue_link(database, "personal", "bo", "study"))
    with pytest.raises(UserError, match="someone else's link"):
        seat_of(database, browser.holds(), first.study, first.annotator)
    revoke(database, "bo")
    with pytest.raises(UserError, match="not signed in to this study"):
        seat_of(database, browser.holds(), first.study)
    access.log_out(database, browser.cookie)
    assert browser.holds() is None


def test_an_id_is_kept_only_with_consent(database):
    study = make_study(database, 1, consent="I agree.")
    crowd = issue_link(database, "study", "crowd", "study")
    worker = Browser(database).open(crowd, "5f3a")
    assert (worker.screen().asks_consent, annotator_names(database, "study")) == (True, [])
    decline_consent(database, worker.seat, worker.holds())
    decline_consent(database, take_seat(database, "study", "5f3b"))
    with database.reading() as connection:
        rows = [connection.execute(one.select()).all() for one in metadata.tables.values()]
    assert not {"5f3a", "5f3b"} & {
        cell for table in rows for row in table for cell in map(str, row)
    }
    worker.open(crowd, "5f3a")
    for _ in range(2):
        worker.seat = seat_of(database, worker.holds(), study.id, 0, consenting=True)
        record_consent(database, worker.seat)
    assert len(worker.finish()) == 3
    assert annotator_names(database, "study") == ["5f3a"]


def test_a_new_personal_link_revokes_the_lost_one(database, crowd):
    assert not access.has_personal_link(database, "study", "ana")
    lost = issue_link(database, "personal", "ana", "study")
    finder = Browser(database).open(lost)
    assert access.has_personal_link(database, "study", "Ana")
    assert Browser(database).open(issue_link(database, "personal", "Ana", "study")).item()
    assert finder.holds() is None
    with pytest.raises(UserError, match="not valid any more"):
        finder.open(lost)


def test_signing_out_frees_the_items(database, crowd):
    worker = Browser(database).open(crowd)
    worker.item()
    access.log_out(database, worker.cookie)
    assert len(Annotator(database, "bo").finish()) == 3
