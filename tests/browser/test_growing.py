"""On the Studies page, a pilot grows, and the live study starts a blind one."""

from playwright.sync_api import expect

from benchmarks.harness.studies import make_study
from commonwhy.annotation.store.studies import overview
from commonwhy.annotation.studies.hidden import delete_study
from tests.browser.test_manage_page import button, upload
from tests.support import pages, write_rows
from tests.support.live import live_study


def test_statements_are_added_under_manage(running, visit, tmp_path):
    server, database = running
    make_study(database, 2, "Growing")
    page = visit(f"{server.url}/studies/?study=Growing", viewport={"width": 1280, "height": 800})
    pages.reveal(page, "Add statements")
    button(page, "Add the statements").press("Enter")
    expect(page.get_by_text("Upload a file of statements")).to_be_visible()
    assert pages.serious_findings(page) == []
    more = write_rows(tmp_path / "more.csv", [["id", "statement"], ["x", "Fish walk."]])
    upload(page, "#added-file", more)
    button(page, "Add the statements").click()
    expect(page.get_by_text("'alpha', 'beta' came from files")).to_be_visible()
    outputs = [["id", "explanation"], ["x", "Fish swim."]]
    files = [write_rows(tmp_path / f"{name}.csv", outputs) for name in ("beta", "alpha")]
    upload(page, "#added-outputs", files)
    button(page, "Add the statements").click()
    expect(page.get_by_text("Added 1 statement to “Growing”")).to_be_in_viewport()
    expect(page.locator("#study-list tr", has_text="Growing")).to_contain_text("3 statements")
    expect(page.locator("#adding .file-preview")).to_have_count(0)


def test_the_live_study_starts_a_blind_one(running, visit, tmp_path):
    server, database = running
    live = live_study(database)
    page = visit(f"{server.url}/studies/")
    expect(page.locator("#study-list")).to_contain_text("not blind")
    pages.reveal(page, "New study", "tab")
    page.get_by_label("Name of the new study").fill("From live")
    page.get_by_label("A new round of a study").check()
    earlier = page.get_by_role("tabpanel").get_by_role("combobox", name="Study")
    expect(earlier).to_have_value("live")
    page.get_by_label("Sample size").fill("2")
    outputs = [["id", "explanation"], *([item, "It can't be."] for item in "123")]
    upload(page, "#output-files", write_rows(tmp_path / "ours.csv", outputs))
    button(page, "Create the study").click()
    expect(page.get_by_text("The study “From live” is ready")).to_be_visible()
    found = overview(database, "From live")
    assert (found.study.is_blind, found.study.rubric.preset, found.statements) == (True, "paper", 2)
    delete_study(database, live.id)
