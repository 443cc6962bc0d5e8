from playwright.sync_api import expect

from benchmarks.harness.studies import EVERY_KIND, Annotator, make_study
from tests.support import pages


def test_results_are_browsed_and_downloaded_without_names(running, visit):
    server, database = running
    make_study(database, 3, "browsed", rubric=EVERY_KIND, raters=2)
    Annotator(database, "ana", "browsed").finish(lambda item: item.explanation.startswith("ahpla"))
    Annotator(database, "bo", "browsed").finish(lambda item: item.explanation == "ahpla 001")
    page = visit(f"{server.url}/results/?study=browsed")
    expect(page.locator("#statistics")).to_contain_text("The side chosen")
    raters = {row["annotator"] for row in pages.download(page, "judgments.csv")}
    assert [name[:6] for name in raters] == ["rater-"] * 2
    expect(page.get_by_role("link", name="private.zip")).to_be_visible()

    page.get_by_role("tab", name="Cases").click()
    expect(page.locator("#cases h2")).to_have_count(3)
    page.get_by_label("Statement or id").fill("002")
    expect(page.locator("#cases h2")).to_have_count(1)
    expect(page.locator("#cases")).to_contain_text("True 1/2")

    page.get_by_role("tab", name="Annotators").click()
    annotator = page.get_by_role("combobox", name="Annotator")
    annotator.fill("bo")
    annotator.press("Enter")
    page.get_by_role("button", name="Exclude").click()
    expect(page.get_by_text("The reason for excluding is empty")).to_be_visible()
    expect(page.get_by_text("Working out the report")).to_have_count(0)
    page.get_by_label("Reason for excluding").fill("too fast")
    page.get_by_role("button", name="Exclude").click()
    expect(page.get_by_text("bo is excluded")).to_be_visible()
    page.get_by_role("tab", name="Cases").click()
    expect(page.locator("#cases")).to_contain_text("True 1/1")
