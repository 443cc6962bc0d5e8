"""Validate, Compare, Batch and Benchmarks, and what holds for every page."""

import openpyxl
import pytest
from playwright.sync_api import expect

from commonwhy.web.pages import PAGES
from tests.support import pages
from tests.support.tiny import NONSENSE, RUSSIAN, SENSIBLE, WRONG_REASONS


def card(page, part, system):
    return page.locator(f"#{part} .card").filter(has=page.get_by_role("heading", name=system))


def test_validate_marks_the_nonsense_and_ranks_the_reasons(server, visit):
    page = visit(f"{server.url}/validate/")
    page.get_by_label("First statement").fill(SENSIBLE)
    page.get_by_label("Second statement").fill(NONSENSE)
    page.keyboard.press("Enter")
    expect(card(page, "pair", "mixed").locator(".nonsense")).to_contain_text(NONSENSE)
    expect(card(page, "pair", "light")).to_contain_text("Could not get the model")
    page.get_by_label("First statement").fill(RUSSIAN)
    page.keyboard.press("Enter")
    expect(card(page, "pair", "mixed").locator(".not-English")).to_contain_text(RUSSIAN)
    expect(card(page, "pair", "mixed")).not_to_contain_text("%")

    page.get_by_label("Statement", exact=True).fill(NONSENSE)
    page.get_by_label("Reasons").fill("only one")
    page.get_by_role("button", name="Rank the reasons").click()
    expect(page.get_by_text("Give 2 to 5 reasons, not 1.")).to_be_visible()
    page.get_by_label("Reasons").fill("\n\n".join([*WRONG_REASONS, SENSIBLE]))
    page.get_by_role("button", name="Rank the reasons").click()
    expect(card(page, "reasons", "mixed").locator("li").first).to_contain_text(SENSIBLE)
    expect(card(page, "reasons", "mixed").locator("li")).to_have_count(3)
    assert pages.serious_findings(page) == []
    page.get_by_label("Reasons").fill(f"{SENSIBLE}\n{pages.AS_TYPED}")
    page.get_by_role("button", name="Rank the reasons").click()
    expect(card(page, "reasons", "mixed")).to_contain_text(pages.AS_TYPED)


def test_compare_shows_each_system_or_what_it_lacks(server, visit):
    page = visit(f"{server.url}/compare/")
    page.get_by_role("button", name="Compare").click()
    expect(card(page, "systems", "paper-bert").locator(".tag")).to_have_count(3)
    expect(card(page, "systems", "paper-bert")).to_contain_text("Written from")
    expect(card(page, "systems", "paper-t5")).to_contain_text("Written without concepts")
    expect(card(page, "systems", "paper-kg")).to_contain_text("commonwhy data conceptnet")
    expect(card(page, "systems", "light")).to_have_count(0)
    assert pages.serious_findings(page) == []


def test_batch_explains_a_workbook_and_reports_a_bad_row(server, visit, tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["ID", "Statement"], ["007", NONSENSE], ["008", "?!"], ["009", pages.AS_TYPED]):
        workbook.active.append(row)
    workbook.active.append(["010", RUSSIAN])
    workbook.save(tmp_path / "my data.xlsx")
    page = visit(f"{server.url}/batch/")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("Upload a file first")
    page.locator("#batch-file input[type=file]").set_input_files(tmp_path / "my data.xlsx")
    expect(page.locator("#batch-file .filename")).to_contain_text("my data")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_text("Finished: 4 rows, 1 with an error.")).to_be_visible()
    expect(page.get_by_text("my data.xlsx, line 3")).to_be_visible()
    expect(page.locator("#batch-results")).to_contain_text(pages.AS_TYPED)
    shown = page.locator("#batch-results tr")
    expect(shown.filter(has_text=NONSENSE).first).to_contain_text("%")
    expect(shown.filter(has_text="not English")).not_to_contain_text("%")
    rows = pages.download(page, "my data-results.csv")
    assert [(row["ID"], bool(row["explanation"])) for row in rows] == [
        ("007", True),
        ("008", False),
        ("009", True),
        ("010", True),
    ]
    assert pages.serious_findings(page) == []


def test_benchmarks_show_ours_beside_the_papers(server, visit):
    page = visit(f"{server.url}/benchmarks/")
    expect(page.locator("#benchmark th").nth(1)).to_have_text("Reasonable")
    expect(page.locator("#benchmark tbody tr").first).to_contain_text("best")
    expect(page.locator("#benchmark-chart .legendtext")).to_have_text(["Ours, with 95% interval"])
    page.get_by_label("Table or figure").click()
    page.get_by_role("option", name="Markchom et al., Table 1").click()
    expect(page.locator("#benchmark")).to_contain_text("84.9")
    expect(page.locator("#benchmark-chart .trace").first.locator(".point")).to_have_count(5)
    assert len(pages.download(page, "markchom-1.csv")) == 12
    page.get_by_label("Table or figure").click()
    page.get_by_role("option", name="Figure 3").click()
    expect(page.locator("#benchmark-chart")).to_contain_text("k = 8")
    assert pages.room_before_axis_title(page.locator("#benchmark-chart")) >= 8


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 375)])
def test_every_page_fits_and_passes_axe(server, visit, scheme, width):
    page = visit(server.url, color_scheme=scheme, viewport={"width": width, "height": 800})
    expect(page.locator("nav a")).to_have_count(sum("researcher" in p.roles for p in PAGES))
    findings = {}
    for name in page.locator("nav a").all_inner_texts():
        page.locator("nav").get_by_role("link", name=name).click()
        expect(page.locator("nav [aria-current]")).to_have_text(name)
        assert pages.fits_its_width(page), name
        findings[name] = pages.serious_findings(page)
    assert findings == {name: [] for name in findings}
