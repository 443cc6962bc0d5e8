"""Whose answers the form takes, and for which study."""

import pytest
from playwright.sync_api import expect

from benchmarks.harness.studies import Annotator, make_study, system
from commonwhy.annotation.access.credentials import issue_link, set_password
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store.annotators import annotator_names
from commonwhy.annotation.store.records import PracticeItem
from commonwhy.annotation.store.studies import set_open
from commonwhy.annotation.store.vacancies import release
from commonwhy.annotation.studies.practice import practice_results
from tests.support import pages
from tests.support.pages import expect_done, judge_by_keyboard, part, press, saves_of
from tests.support.serving import nginx_before

PRACTICE = [PracticeItem("Fish fly.", "Fish swim.", (Answer("Reasonable", "", 1),))]


@pytest.fixture
def link(running):
    server, database = running
    return lambda study, kind="personal", root=f"{server.url}/": (
        f"{root}join/{issue_link(database, kind, 'ana', study)}"
    )


def test_two_studies_in_one_browser_stay_apart(running, visit, link):
    for name in ("First", "Second"):
        make_study(running[1], 1, name, practice=PRACTICE, consent="May we?")
    first = visit(link("First"))
    expect(part(first, "study")).to_have_text("First")
    second = first.context.new_page()
    second.goto(link("Second"))
    expect(part(second, "study")).to_have_text("Second")
    press(first, "a")
    expect(part(first, "progress")).to_have_text("Practice item 1 of 1")
    press(first, "y")
    expect(part(first, "feedback")).to_contain_text("That is right")
    assert pages.serious_findings(first) == []
    first.reload()
    expect(part(first, "study")).to_have_text("First")
    (one,), (other,) = (practice_results(running[1], name) for name in ("First", "Second"))
    assert (one.passed, other.passed, other.consented_at) == (True, None, None)


def test_who_declines_leaves_no_id_and_who_agrees_is_enrolled(running, visit, link):
    make_study(running[1], 1, "Asked", consent="May we?")
    address = link("Asked", "study")
    for participant, key, shown in (("refuses", "d", "declined"), ("agrees", "a", "statement")):
        page = visit(f"{address}?PROLIFIC_PID={participant}")
        expect(part(page, "consent")).to_be_visible()
        press(page, key)
        expect(part(page, shown)).to_be_visible()
    judge_by_keyboard(page, 0)
    assert annotator_names(running[1], "Asked") == ["agrees"]


def test_signing_out_shuts_the_form_until_the_link_is_opened_again(running, visit, link):
    make_study(running[1], 1, "Shared desk")
    address = link("Shared desk")
    page = visit(address)
    judge_by_keyboard(page, 0)
    page.get_by_role("button", name="Sign out").click()
    expect(part(page, "signed-out")).to_be_visible()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("open the link that you were sent again")
    page.goto(address)
    expect_done(page, 1)


def test_who_waits_for_reserved_items_gets_one_without_a_reload(running, visit, link):
    database = running[1]
    study = make_study(database, 1, "Crowded", lambda of: [system("a", of, ())], raters=1)
    Annotator(database, "bo", "Crowded").item()
    page = visit("about:blank")
    page.clock.install()
    page.goto(link("Crowded"))
    expect(part(page, "waiting")).to_be_visible()
    expect(part(page, "code")).to_be_hidden()
    with database.writing() as connection:
        release(connection, study.id)
    page.clock.fast_forward(20_000)
    judge_by_keyboard(page, 0)


def test_human_evaluation_swaps_no_closed_study_and_signs_out(running, visit):
    server, database = running
    for name in ("Closed", "Open"):
        make_study(database, 1, name)
    set_open(database, "Closed", False)
    page = visit(f"{server.url}/evaluate/?study=Closed")
    expect(page.get_by_text("The study “Closed” is closed")).to_be_visible()
    expect(page.get_by_label("Study", exact=True)).to_be_empty()
    page.goto(f"{server.url}/evaluate/?study=Closed&annotator=ana")
    expect(part(page, "end")).to_contain_text("This study is closed")

    page.goto(f"{server.url}/evaluate/?study=Open")
    steps = []
    page.on("request", lambda request: request.url.endswith("/step") and steps.append(request))
    pages.start_judging(page, "Open", "ana")
    judge_by_keyboard(page, 0)
    # One form runs, though Gradio makes its element twice.
    assert len(steps) == 2
    expect(page.get_by_label("Your name")).to_be_hidden()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Your name")).to_be_visible()
    assert page.url.endswith("?study=Open")


def test_a_link_works_under_a_prefix_and_loads_only_the_form(running, visit, link, tmp_path):
    server, database = running
    make_study(database, 1, "Prefixed")
    set_password(database, "correct horse")
    try:
        with nginx_before(f"{server.url}/", tmp_path, passes_host=True) as public:
            page, asked = visit("about:blank"), []
            page.on("request", lambda request: asked.append(request.url.removeprefix(public)))
            page.goto(link("Prefixed", "study", public))
            judge_by_keyboard(page, 0)
            page.get_by_role("button", name="Go on in another browser").click()
            expect(part(page, "move-link")).to_contain_text(f"{public}join/")
    finally:
        set_password(database, None)
    assert {path.partition("/")[0] for path in asked} <= {"join", "judge", "form", "favicon.ico"}
    assert saves_of(database, "Prefixed") == [({"Reasonable": 1}, "")]
