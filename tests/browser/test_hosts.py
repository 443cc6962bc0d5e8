"""The app in other people's pages: a demo behind a proxy, and a notebook's frame."""

import pytest
from playwright.sync_api import expect

import commonwhy
from benchmarks.harness.studies import make_study
from tests.support import pages, read_rows
from tests.support.chat import demo_of_a_mock
from tests.support.serving import framing_site, nginx_before

REASON = "Fish have no legs."


@pytest.fixture(scope="module")
def demo():
    with demo_of_a_mock(lambda *_: REASON) as url:
        yield url


def test_the_demo_works_in_a_frame_behind_nginx_and_shares_a_link(demo, visit, tmp_path):
    statement = f"Fish walk & talk #1? {pages.AS_TYPED}"
    with nginx_before(demo, tmp_path) as public, framing_site(public) as other_origin:
        page = visit(other_origin)
        frame, failed = page.frame_locator("iframe"), []
        page.on("response", lambda reply: reply.status >= 400 and failed.append(reply.url))
        expect(frame.locator("nav a")).to_have_text(
            ["Explain", "Validate", "Compare", "Benchmarks"]
        )
        frame.get_by_label("openai:other").check()
        frame.get_by_label("Statement", exact=True).fill(statement)
        page.keyboard.press("Enter")
        expect(frame.locator("#verdict .typed")).to_have_text(statement)
        link = frame.get_by_role("link", name="Link to this statement").evaluate("a => a.href")
        assert link.startswith(f"{public}?statement=Fish")

        frame.get_by_role("link", name="Compare").click()
        expect(frame.locator("nav [aria-current]")).to_have_text("Compare")
        for name in ("paper-bert", "paper-t5"):
            frame.get_by_label(name).uncheck()
        frame.get_by_role("button", name="Compare").click()
        expect(frame.locator("#systems .large")).to_have_text([REASON] * 2)

        page.goto(link)
        expect(page.locator("#explanation .large")).to_have_text(REASON)
        expect(page.get_by_label("Statement", exact=True)).to_have_value(statement)
        expect(page.get_by_label("openai:other")).to_be_checked()
        assert failed == []


def test_a_tab_holds_no_connection_so_that_six_cannot_freeze_the_site(demo, visit):
    page = visit("about:blank")
    settle = pages.connections_of(page)
    page.goto(f"{demo}?statement=Fish+walk.")
    expect(page.locator("#explanation .large")).to_have_text(REASON)
    settle()


def test_leaving_a_page_during_an_answer_raises_no_error(demo, visit):
    page, errors = visit(f"{demo}?statement=Fish+walk."), []
    page.on("pageerror", errors.append)
    expect(page.locator("#explanation .large")).to_have_text(REASON)
    settle = pages.connections_of(page)
    # Gradio stops reading as soon as the visitor leaves, and the page lives until the next loads.
    page.evaluate("""() => {
        window.EventSource = class extends EventSource {
            constructor(address) {
                super(address);
                this.addEventListener("message", () => dispatchEvent(new Event("beforeunload")));
            }
        };
    }""")
    with page.expect_request("**/queue/data*"):
        page.get_by_role("button", name="Explain", exact=True).click()
    settle()
    assert errors == []


def test_a_study_is_judged_and_exported_in_a_notebook_s_frame(sqlite, visit):
    make_study(sqlite)
    with commonwhy.launch(models=False) as app, framing_site(f"{app.url}evaluate/") as notebook:
        page = visit(notebook)
        frame = page.frame_locator("iframe")
        pages.start_judging(frame, "study", "ana")
        pages.expect_done(frame, 0)
        page.keyboard.press("y")
        pages.expect_done(frame, 1)
        frame.get_by_role("link", name="Results").click()
        with page.expect_download() as started:
            frame.get_by_role("link", name="Download judgments.csv").click()
        assert [row["value"] for row in read_rows(started.value.path())] == ["1"]
