"""From a result on Explain into the live study."""

import csv
import io
from contextlib import closing

import pytest
from playwright.sync_api import expect

from commonwhy.annotation.access.credentials import issue_link, set_password
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.studies import list_studies
from commonwhy.annotation.studies.hidden import delete_study
from tests.browser.test_explain_page import explain, generate_from
from tests.support import pages
from tests.support.pages import AS_TYPED, expect_done, part, press
from tests.support.tiny import NONSENSE

LAPTOP = {"width": 1280, "height": 800}


@pytest.fixture
def empty(server, mixed):
    """The server's database, with no study."""
    with closing(Database(str(mixed.parent / "studies.db"))) as database:
        # Other files' tests share this server.
        for study in list_studies(database):
            delete_study(database, study.id)
        yield database


def open_form(page):
    """Return the explanation that the page shows, which the form must have too."""
    page.get_by_role("button", name="Judge this").press("Enter")
    explanation = page.locator("#explanation .large").inner_text()
    expect(part(page, "explanation")).to_have_text(explanation)
    expect(part(page, "sheet")).to_be_focused()
    return explanation


def open_results(page):
    page.locator("#judging").get_by_role("link", name="live").click()


def test_a_statement_is_typed_judged_in_place_and_downloaded(server, empty, visit):
    page = visit(server.url, viewport=LAPTOP)
    explain(page, NONSENSE)
    expect(page.get_by_role("button", name="Judge this")).to_be_in_viewport(ratio=1)
    expect(page.locator("a.share")).to_be_in_viewport(ratio=1)
    assert list_studies(empty) == []
    concepts = page.get_by_label("Edit the concepts").input_value().split(", ")
    explanation = open_form(page)
    assert pages.serious_findings(page) == []
    press(page, "n")
    page.keyboard.type(AS_TYPED)
    press(page, "Enter")
    expect_done(page, 1)
    press(page, *"cyrnxn", "Enter")
    expect(part(page, "end-message")).to_contain_text("are saved")
    expect(part(page, "code-box")).to_be_hidden()

    open_results(page)
    expect(page.get_by_text("Not blind").first).to_be_in_viewport()
    rows = pages.download(page, "judgments.csv")
    assert {(row["id"], row["system"]) for row in rows} == {("1", "mixed")}
    expected = {("Reasonable", ""): "0", ("Correction", ""): AS_TYPED}
    for name, values in zip(concepts, ("101", "010", "000"), strict=True):
        asked = [(criterion, name) for criterion in ("Correct", "Relevant", "Dependent")]
        expected |= dict(zip(asked, values, strict=True))
    assert {(row["criterion"], row["concept"]): row["value"] for row in rows} == expected
    (output,) = exported(page, server, "outputs.csv")
    assert (output["statement"], output["explanation"]) == (NONSENSE, explanation)


def exported(page, server, file_name):
    text = page.request.get(f"{server.url}/download/{file_name}?study=live").body()
    return list(csv.DictReader(io.StringIO(text.decode("utf-8-sig"))))


def test_what_is_judged_is_what_is_shown(server, empty, visit):
    page = visit(server.url, viewport={"width": 375, "height": 700}, color_scheme="dark")
    explain(page, NONSENSE)
    own = open_form(page)
    press(page, "n")
    page.keyboard.type("Half a thought")
    assert pages.fits_its_width(page)

    page.locator("#concepts [data-row]").first.click()
    expect(page.locator(".origin")).to_contain_text("You chose it")
    expect(page.locator("judging-form")).to_have_count(0)
    chosen = open_form(page)
    generate_from(page, "dryer, zebra")
    expect(page.locator(".origin")).to_contain_text("Written from dryer, zebra")
    expect(page.locator("judging-form")).to_have_count(0)
    edited = open_form(page)

    columns = ("system", "explanation", "steered by")
    rows = exported(page, server, "outputs.csv")
    assert [tuple(map(row.get, columns)) for row in rows] == [
        ("mixed", own, ""),
        ("mixed+steered", chosen, "a chosen candidate"),
        ("mixed+steered-2", edited, "typed concepts"),
    ]
    assert rows[-1]["concepts"] == "dryer|zebra"

    explain(page, NONSENSE)
    expect(page.locator(".prompt")).to_be_visible()
    page.get_by_role("button", name="Judge this").click()
    expect(page.locator("judging-form textarea.answer")).to_have_value("Half a thought")


def test_a_guest_gets_no_button_and_stores_nothing(server, empty, visit):
    set_password(empty, "correct horse")
    try:
        page = visit(f"{server.url}/join/{issue_link(empty, 'guest', 'talk')}")
        explain(page, NONSENSE)
        expect(page.locator(".origin")).to_be_visible()
        expect(page.locator("[data-shown]")).to_have_count(0)
        assert page.request.post(f"{server.url}/evaluate/shown", data={}).status == 403
    finally:
        set_password(empty, None)
    assert list_studies(empty) == []
