"""Nothing that an annotator types is lost, and nothing lands in the wrong place."""

import pytest
from playwright.sync_api import expect

from benchmarks.harness.server import wait_until
from benchmarks.harness.studies import make_study, system
from commonwhy.annotation.access.credentials import issue_link
from commonwhy.annotation.rubrics.rubric import Rubric
from tests.support.pages import expect_done, part, press, saves_of

RUBRIC = Rubric.from_toml("""criterion = [
    {name = "Clear", question = "Clear?", kind = "scale", scale = [1, 2, 3, 4, 5]},
    {name = "Fix", question = "Put it better.", kind = "text"},
]""")


@pytest.fixture
def study(running, request):
    name = request.node.name[:60]
    make_study(running[1], 2, name, lambda of: [system("a", of, ())], rubric=RUBRIC)
    return name


@pytest.fixture
def mishaps():
    """Functions of a route, one for each of the next steps."""
    return []


@pytest.fixture
def page(running, visit, study, mishaps):
    opened = visit("about:blank")
    opened.route("**/step", lambda route: mishaps.pop(0)(route) if mishaps else route.continue_())
    opened.goto(f"{running[0].url}/join/{issue_link(running[1], 'personal', 'ana', study)}")
    opened.on("dialog", lambda dialog: dialog.accept())
    expect_done(opened, 0)
    return opened


@pytest.fixture
def saves(running, study):
    return lambda: saves_of(running[1], study)


def field(page):
    return page.get_by_role("textbox", name="Fix")


def lose_the_reply(route):
    route.fetch()
    route.abort()


def test_a_digit_corrects_the_scale_until_the_text_is_begun(page, saves):
    press(page, *"34", *"by 2", "Enter")
    expect_done(page, 1)
    press(page, *"5 2 fish", "Enter")
    expect_done(page, 2)
    assert saves() == [({"Clear": 4, "Fix": "by 2"}, ""), ({"Clear": 5, "Fix": "2 fish"}, "")]


def test_what_is_typed_during_a_slow_save_stays(page, saves, mishaps):
    held = []
    mishaps.append(held.append)
    press(page, *"3one", "Enter", *" two")
    wait_until(lambda: page.evaluate("true") and held)
    held[0].continue_()
    expect(part(page, "error")).to_contain_text("but not what you typed after that")
    press(page, *" more", "Enter")
    expect(field(page)).to_be_empty()
    assert [answers["Fix"] for answers, _ in saves()] == ["one", "one two more"]


def test_an_edit_after_a_lost_reply_is_saved_as_a_change(page, saves, mishaps):
    mishaps.append(lose_the_reply)
    press(page, *"3one", "Enter")
    expect(part(page, "error")).to_contain_text("may not be saved")
    press(page, *" two", "Enter")
    expect(field(page)).to_be_empty()
    expect(part(page, "remark")).to_be_hidden()
    assert [answers["Fix"] for answers, _ in saves()] == ["one", "one two"]


def test_a_reload_returns_to_an_edit_that_followed_a_lost_reply(page, saves, mishaps):
    mishaps.append(lose_the_reply)
    press(page, *"3one", "Enter")
    expect(part(page, "error")).to_contain_text("may not be saved")
    press(page, *" two")
    page.reload()
    expect(part(page, "remark")).to_contain_text("What you had typed is still here")
    part(page, "save").click()
    expect(field(page)).to_be_empty()
    assert [answers["Fix"] for answers, _ in saves()] == ["one", "one two"]


def test_a_reload_keeps_picks_text_and_comment(page, saves):
    press(page, *"3one", "Escape", "m", *"hm")
    page.reload()
    expect(part(page, "comment")).to_have_value("hm")
    part(page, "save").click()
    expect_done(page, 1)
    assert saves() == [({"Clear": 3, "Fix": "one"}, "hm")]


def test_a_tab_that_has_fallen_behind_keeps_its_text_and_stores_nothing(page, saves):
    other = page.context.new_page()
    other.goto(page.url)
    expect_done(other, 0)
    press(other, *"5new", "Enter")
    expect_done(other, 1)
    press(page, *"3old", "Enter")
    expect(part(page, "remark")).to_contain_text("another tab")
    expect(field(page)).to_have_value("old")
    assert saves() == [({"Clear": 5, "Fix": "new"}, "")]
