import re

import pytest
from playwright.sync_api import expect

from benchmarks.harness.server import Server
from benchmarks.harness.studies import make_study, system
from commonwhy.annotation.access.credentials import issue_link, list_links, revoke_link
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store.records import Design, Output, SystemOutputs
from commonwhy.annotation.studies.creation import create_study
from commonwhy.core.statements import Statement
from commonwhy.workflows.study.exporting import export_study
from tests.support import pages, read_rows
from tests.support.pages import expect_done, judge_by_keyboard, part, press


@pytest.fixture
def join(running, visit):
    def open_link(study, **options):
        link = issue_link(running[1], "personal", "ana", study)
        page = visit(f"{running[0].url}/join/{link}", **options)
        expect(part(page, "progress")).not_to_be_empty()
        return page

    return open_link


def history(database, study, folder):
    return read_rows(export_study(database, study, folder, only=["history.csv"], private=True)[0])


def test_from_five_concepts_to_two_to_five_all_start_blank(running, join):
    five, two = ("a", "b", "c", "d", "e"), ("f", "g")
    sets = {"x": five, "y": two, "z": five[::-1], "w": two[::-1]}
    make_study(
        running[1], 2, "blank", lambda of: [system(n, of, c, "same") for n, c in sets.items()]
    )
    page, sizes = join("blank"), []
    for done in range(10):
        expect_done(page, done)
        expect(page.locator("[aria-pressed=true]")).to_have_count(0)
        if size := page.locator(".concept").count():
            sizes.append(str(size))
            press(page, "Enter")
            expect(part(page, "error")).to_have_text("Answer every question first.")
        judge_by_keyboard(page, done)
    assert "52" in "".join(sizes)
    assert "25" in "".join(sizes)


def test_text_shows_as_typed_on_a_phone(running, join, visit):
    typed = pages.AS_TYPED
    outputs = SystemOutputs(typed, "", {"1": Output(typed, ("<b>x</b>",))})
    create_study(running[1], Design("typed", "", [Statement("1", typed, (typed,))], [outputs]))
    page = join("typed", viewport={"width": 375, "height": 700})
    judge_by_keyboard(page, 0)
    for name in ("statement", "explanation", "references"):
        expect(part(page, name)).to_have_text(typed)
    expect(page.locator(".concept > b")).to_have_text("<b>x</b>")
    page.get_by_role("button", name="Comment").click()
    page.get_by_role("button", name="Skip").click()
    assert not re.search(r"\b(keys?|Enter|Esc|[A-Z])\b|↑", part(page, "sheet").inner_text())
    boxes = [one.bounding_box() for one in page.locator(".sheet :is(button, input):visible").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    assert pages.fits_its_width(page)
    page.goto(f"{running[0].url}/results/?study=typed")
    expect(page.locator(".people td").first).to_have_text(typed)
    expect(page.locator(".people svg:visible")).to_contain_text("<mask> costs")
    assert pages.fits_its_width(page)
    page.get_by_role("tab", name="Cases").click()
    expect(page.locator("#cases .statement b")).to_contain_text(typed)
    assert pages.fits_its_width(page)


def test_back_skip_and_comment_by_keyboard(running, join, tmp_path):
    make_study(running[1], 2, "keys")
    page = join("keys")
    press(page, "m", *"nice", "Escape", "y")
    expect_done(page, 1)
    press(page, "b")
    expect(page.get_by_role("button", name="Yes", pressed=True)).to_be_visible()
    expect(part(page, "comment")).to_have_value("nice")
    press(page, "n")
    expect(part(page, "remark")).to_be_hidden()
    press(page, "s", *"busy", "Enter")
    expect_done(page, 2)
    saves = {
        (r["answers"], r["comment"], r["skip_reason"])
        for r in history(running[1], "keys", tmp_path)
    }
    assert saves == {("Reasonable=1", "nice", ""), ("Reasonable=0", "nice", ""), ("", "", "busy")}


def test_a_typed_answer_and_questions_that_share_keys_outlast_going_back(running, join, tmp_path):
    rubric = Rubric.from_toml("""criterion = [
        {name = "Fix", question = "Put it better.", kind = "text"},
        {name = "Tone", question = "How is it?", kind = "scale", scale = [-1, 0, 1]},
        {name = "Noun", question = "A noun?", kind = "yes-no", each_concept = true},
        {name = "Apt", question = "Apt?", kind = "yes-no", each_concept = true},
    ]""")
    make_study(running[1], 1, "mixed", lambda of: [system("a", of, ("ice", "sea"))], rubric=rubric)
    page = join("mixed")
    field = page.get_by_role("textbox", name="Fix")
    press(page, "Enter", "1", "Enter")
    expect(part(page, "error")).to_have_text("Answer every question first.")
    press(page, *"bsm", "Shift+Enter", "f", "Escape", "m", *"hm", "Escape", "Enter")
    expect_done(page, 1)
    press(page, *"yn", "b")
    expect(field).to_have_value("bsm\nf")
    press(page, "Control+a", *"new", "Escape", "f")
    expect(part(page, "remark")).to_have_text("Your change was saved.")
    press(page, "ArrowRight", *"ynn", "Enter")
    expect_done(page, 2)
    assert [(row["answers"], row["comment"]) for row in history(running[1], "mixed", tmp_path)] == [
        (r'Fix="bsm\nf"|Tone=-1', "hm"),
        ('Fix="new"|Tone=-1', "hm"),
        ("Noun(ice)=1|Apt(ice)=1|Noun(sea)=0|Apt(sea)=0", ""),
    ]


def test_going_back_or_forward_drops_no_answer(running, join, tmp_path):
    make_study(running[1], 2, "changes", lambda of: [system("a", of, ("ice", "sea"))])
    page = join("changes")
    judge_by_keyboard(page, 0)
    press(page, "c", "y", "b")
    expect(part(page, "remark")).to_contain_text("You have since seen")
    press(page, "f")
    expect(page.locator(".concept [aria-pressed=true]")).to_have_count(2)
    press(page, "ArrowDown", "c", "y", "Enter")
    expect_done(page, 2)
    for change, away, then in (("x", "f", "saved.$"), ("r", "b", "saved. You have since")):
        press(page, "b")
        expect(part(page, "remark")).to_contain_text("You have answered")
        press(page, change, away)
        expect(part(page, "remark")).to_have_text(re.compile(f"^Your change was {then}"))
    saves = [row["answers"] for row in history(running[1], "changes", tmp_path)]
    assert [answers[:30] for answers in saves[1:]] == [
        "Correct(ice)=1|Relevant(ice)=0",
        "Correct(ice)=0|Relevant(ice)=0",
        "Correct(ice)=0|Relevant(ice)=1",
    ]


def test_a_worker_moves_to_another_browser_and_is_told_why_saving_stopped(running, visit):
    server, database = running
    study = make_study(database, 2, "crowd")
    link = f"{server.url}/join/{issue_link(database, 'study', 'crowd', 'crowd')}?PROLIFIC_PID=5f3a"
    first = visit(link)
    judge_by_keyboard(first, 0)
    page = visit(link, viewport={"width": 375, "height": 700})
    expect(page.get_by_role("alert")).to_contain_text("in use in another browser")
    first.get_by_role("button", name="Go on in another browser").click()
    expect(part(first, "move-link")).to_contain_text("/join/")
    # Set before the page loads, or a request that follows at once can slip past it.
    offline = []
    page.route("**/step", lambda route: route.abort() if offline else route.continue_())
    page.goto(part(first, "move-link").inner_text())
    expect_done(page, 1)

    def stopped(cause):
        press(page, "y")
        expect(part(page, "error")).to_contain_text(cause)

    offline.append(True)
    stopped("Check your connection")
    offline.clear()
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE sessions SET expires_at = 0")
    stopped("Your session has ended")
    page.goto(link)
    expect_done(page, 1)
    revoke_link(database, list_links(database, study.id)[0].id)
    stopped("has revoked your link")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("has revoked your link")
    expect(page.get_by_label("password")).to_have_count(0)


def test_a_double_click_and_a_stale_tab_store_once(running, join, tmp_path):
    make_study(running[1], 2, "twice")
    page = join("twice")
    stale = page.context.new_page()
    stale.goto(page.url)
    expect_done(stale, 0)
    page.get_by_role("button", name="Yes").dblclick(delay=150)
    expect_done(page, 1)
    stale.get_by_role("button", name="No").click()
    expect(part(stale, "remark")).to_contain_text("another tab")
    expect(stale.get_by_role("button", name="Yes", pressed=True)).to_be_visible()
    press(stale, "f")
    expect(part(stale, "explanation")).to_have_text(part(page, "explanation").inner_text())
    assert [row["answers"] for row in history(running[1], "twice", tmp_path)] == ["Reasonable=1"]


def test_answers_outlast_a_killed_server_and_download_with_their_values(sqlite, visit):
    make_study(sqlite, 2)
    with Server(sqlite.name, "--no-models") as server:
        page = visit(f"{server.url}/evaluate/")
        pages.start_judging(page, "study", "Ana")
        for done in range(2):
            judge_by_keyboard(page, done, "y")
        server.kill()
        press(page, *"cyrnxn", "Enter")
        expect(part(page, "error")).to_contain_text("may not be saved")
        expect(page.locator("[aria-pressed=true]")).to_have_count(6)
        expect_done(page, 2)
        server.start()
        press(page, "Enter")
        expect_done(page, 3)
        shown = part(page, "explanation").inner_text()
        page.reload()
        expect(part(page, "explanation")).to_have_text(shown)

        page = visit(f"{server.url}/evaluate/")
        pages.start_judging(page, "study", "ana")
        expect(part(page, "explanation")).to_have_text(shown)
        for done in range(3, 6):
            judge_by_keyboard(page, done, "n", "cn")
        expect(part(page, "end")).to_contain_text("Your completion code: CW")

        page.get_by_role("link", name="Results").click()
        expect(page.locator(".people svg:visible circle")).to_have_count(5)
        summary, judgments = (
            pages.download(page, f"{name}.csv") for name in ("summary", "judgments")
        )
    assert [list(row.values())[:5] for row in summary] == [
        ["alpha", "0.666667", "0.5", "0.166667", "0.166667"],
        ["beta", "", "0.5", "", ""],
    ]
    assert (len(judgments), len({row["annotator"] for row in judgments})) == (22, 1)
    assert [
        (r["id"], r["concept"])
        for r in judgments
        if (r["criterion"], r["value"]) == ("Relevant", "1")
    ] == [("000" if shown.endswith("001") else "001", "river")]
