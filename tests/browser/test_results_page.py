from playwright.sync_api import expect

from benchmarks.harness.studies import EVERY_KIND, Annotator, make_study, system
from commonwhy.annotation.rubrics.rubric import Question
from commonwhy.annotation.studies.importing import (
    Judgment,
    import_judgments,
    import_model_judgments,
)
from tests.support import pages
from tests.support.live import live_study

LAPTOP = {"width": 1280, "height": 800}


def test_results_are_browsed_and_downloaded_without_names(running, visit):
    server, database = running
    make_study(database, 3, "browsed", rubric=EVERY_KIND, raters=2)
    Annotator(database, "ana", "browsed").finish(lambda item: item.explanation.startswith("ahpla"))
    Annotator(database, "bo", "browsed").finish(lambda item: item.explanation == "ahpla 001")
    page = visit(f"{server.url}/results/?study=browsed")
    pages.reveal(page, "Statistics", "tab")
    expect(page.locator("#statistics")).to_contain_text("The side chosen")
    raters = {row["annotator"] for row in pages.download(page, "judgments.csv")}
    assert [name[:6] for name in raters] == ["rater-"] * 2
    expect(page.get_by_role("link", name="private.zip")).to_be_visible()

    page.get_by_role("tab", name="Cases").click()
    expect(page.locator("#cases .statement")).to_have_count(3)
    page.get_by_label("Text or id").fill("002")
    expect(page.locator("#cases .statement")).to_have_count(1)
    expect(page.locator("#cases")).to_contain_text("True: 1/2")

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
    expect(page.locator("#cases")).to_contain_text("True: 1/1")
    expect(page.locator("#cases")).to_contain_text("Fix: Ice melts.")
    expect(page.get_by_label("Text or id")).to_have_value("002")
    expect(page.locator("#cases .statement")).to_have_count(1)


def test_eight_systems_fit_the_first_screen_and_their_cases_are_explored_by_keyboard(
    running, visit
):
    server, database = running
    names = [f"s{number}" for number in range(8)]
    make_study(database, 20, "eight", lambda texts: [system(name, texts) for name in names])
    page = visit(f"{server.url}/results/?study=eight", viewport=LAPTOP)
    expect(page.locator(".scores svg:visible")).to_be_in_viewport(ratio=1)
    expect(page.locator(".people")).to_have_count(0)

    # s7 is always Reasonable, s1 for the first three statements, and the others never.
    yeses, asked = {"s7": 20, "s1": 3}, Question("Reasonable", "")
    answers = [
        Judgment("", f"{n:03}", name, "ana", asked, int(n < yeses.get(name, 0)))
        for name in names
        for n in range(20)
    ]
    import_judgments(database, "eight", answers)
    import_model_judgments(database, "eight", [one._replace(annotator="m") for one in answers[:5]])
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator(".people .findings")).to_contain_text("s7 is higher than s0 by 1.000.")
    expect(page.locator(".board.model svg:visible circle")).to_have_count(1)
    for part in (".people table", ".people svg:visible", ".people .findings", "#downloads"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert pages.serious_findings(page) == []
    pages.reveal(page, "Statistics", "tab")
    expect(page.get_by_text("not distinguishable with").first).to_be_hidden()

    pages.reveal(page, "Cases", "tab")
    count = page.locator("#cases [role=status]")
    page.get_by_role("button", name="Next").press("Enter")
    expect(count).to_have_text("160 outputs of 20 statements, page 2 of 4")
    page.keyboard.press("Enter")
    expect(count).to_contain_text("page 3 of 4")
    page.get_by_label("System", exact=True).focus()
    pages.press(page, "s", "1", "Tab", "s", "0")
    expect(count).to_have_text("6 outputs of 3 statements")
    page.get_by_role("button", name="Explanation and concepts").press("Enter")
    expect(page.locator("#cases [aria-sort=ascending]")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("#cases .statement").first).to_contain_text("Statement 2")
    rows = pages.download(page, "cases.csv")
    assert [(row["id"], row["system"], row["Reasonable"]) for row in rows] == [
        (f"00{n}", *one) for n in (2, 1, 0) for one in (("s1", "1.0"), ("s0", "0.0"))
    ]
    assert pages.serious_findings(page) == []

    make_study(database, 2, "twin", lambda texts: [system(name, texts) for name in names])
    page.get_by_label("Study", exact=True).fill("twin")
    page.keyboard.press("Enter")
    expect(count).to_have_text("16 outputs of 2 statements")
    expect(page.get_by_label("System", exact=True)).to_have_value("")


def test_a_live_study_is_marked_as_not_blind(running, visit):
    server, database = running
    page = visit(f"{server.url}/results/?study={live_study(database).name}", viewport=LAPTOP)
    expect(page.get_by_text("Not blind:").first).to_be_in_viewport()
    pages.reveal(page, "Cases", "tab")
    assert [row["blind"] for row in pages.download(page, "cases.csv")] == ["0"] * 5
