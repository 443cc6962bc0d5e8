"""A researcher and two annotators, from creation to export."""

from playwright.sync_api import expect

from benchmarks.harness.server import Server
from commonwhy.annotation.access.credentials import set_password
from commonwhy.annotation.store.studies import list_studies
from tests.support import pages, write_rows
from tests.support.pages import expect_done, judge_by_keyboard, part

STATEMENTS = [
    ["id", "statement", "reference1"],
    ["1", "Fish fly.", "Fish have no wings."],
    ["2", "Ice is hot.", "Ice is frozen water."],
]
OUTPUTS = [
    ["id", "explanation", "concepts"],
    ["1", "Fish swim.", "wings|swim|moon"],
    ["2", "Ice is cold.", "water|cold|moon"],
]


def click(page, name, role="button"):
    page.get_by_role(role, name=name).click()


def upload(page, place, path):
    page.locator(f"{place} input[type=file]").set_input_files(path)
    expect(page.locator(f"{place} .file-preview")).to_contain_text(path.stem)


def create_study(page, folder):
    pages.reveal(page, "New study", "tab")
    page.get_by_label("Name of the new study").fill("pilot")
    page.get_by_label("Raters for each output").fill("2")
    click(page, "Create the study")
    expect(page.get_by_role("alert")).to_contain_text("Upload a file of statements")
    upload(page, "#statements-file", write_rows(folder / "statements.csv", STATEMENTS))
    upload(page, "#output-files", write_rows(folder / "mine.csv", OUTPUTS))
    page.get_by_role("button", name="Create the study").dblclick(delay=100)
    expect(page.get_by_text("“pilot” is ready")).to_be_visible()
    pages.reveal(page, "Manage", "tab")
    pages.reveal(page, "Attention checks")
    page.get_by_label("Statement of the check").fill("Stones sing.")
    page.get_by_label("Explanation of the check").fill("Stones sing.")
    page.get_by_label("Reasonable: No").check()
    click(page, "Add the check")
    expect(page.locator("#study-list")).to_contain_text("1 check")
    pages.reveal(page, "Guidelines ▼")
    page.get_by_label("In Markdown").fill("Be **strict** about <i>this</i>.")
    click(page, "Save the guidelines")
    expect(page.get_by_text("Saved the guidelines of “pilot”.")).to_be_visible()


def judge_by_mouse(page, done):
    expect_done(page, done)
    concepts = page.locator(".concept")
    for index in range(concepts.count()):
        concepts.nth(index).get_by_role("button", name="Neither").click()
        concepts.nth(index).get_by_role("button", name="N No").click()
    click(page, "Save" if concepts.count() else "N No")
    expect_done(page, done + 1)


def test_a_shared_study_from_creation_to_export(sqlite, visit, tmp_path):
    set_password(sqlite, "correct horse")
    with Server(sqlite.name, "--no-models") as server:
        page = visit(server.url)
        page.get_by_label("password").fill("correct horse")
        click(page, "Log in")
        create_study(page, tmp_path)
        page.get_by_label("Annotators' names").fill("ana, bo")
        click(page, "Issue personal links")
        expect(page.locator(".issued code")).to_have_count(2)
        ana, bo = map(visit, page.locator(".issued code").all_inner_texts())

        expect(part(ana, "guidelines")).to_have_text("Be strict about <i>this</i>.")
        for done in range(5):
            judge_by_keyboard(ana, done)
            judge_by_mouse(bo, done)
        for annotator in (ana, bo):
            expect(part(annotator, "code")).to_have_text(list_studies(sqlite)[0].completion_code)
        assert ana.goto(f"{server.url}/results/").status == 403

        pages.reveal(page, "Guest links", "tab")
        expect(page.get_by_text("A study is open: 'pilot'")).to_be_visible()
        click(page, "Results", "link")
        (both,) = pages.download(page, "summary.csv")
        assert list(both.values())[:5] == ["mine", "0.5", "0.5", "0.5", "0.0"]
        assert len(pages.download(page, "judgments.csv")) == 2 * 2 * 10

        pages.reveal(page, "Annotators", "tab")
        expect(page.get_by_role("row", name="ana")).to_contain_text("0 of 1")
        page.get_by_label("Annotator", exact=True).click()
        click(page, "ana", "option")
        page.get_by_label("Reason for excluding").fill("failed the check")
        click(page, "Exclude")
        expect(page.get_by_role("row", name="ana")).to_contain_text("failed the check")
        assert pages.download(page, "summary.csv")[0]["Reasonable"] == "0.0"

        click(page, "Studies", "link")
        click(page, "Close “pilot”")
        expect(page.locator("#study-list")).to_contain_text("closed")
        bo.reload()
        expect(part(bo, "end")).to_contain_text("This study is closed.")
        pages.reveal(page, "Delete ▼")
        click(page, "Delete it with all judgments")
        expect(page.get_by_role("alert")).to_contain_text("Nothing was deleted")
        page.get_by_label("Type the study's name").fill("pilot")
        click(page, "Delete it with all judgments")
        expect(page.get_by_text("There are no studies yet")).to_be_visible()
        set_password(sqlite, "another horse")
        pages.reveal(page, "Guest links", "tab")
        expect(page.get_by_text("Your session has ended. Log in again").first).to_be_visible()
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("Your session has ended")
        page.get_by_label("password").fill("another horse")
        click(page, "Log in")
        click(page, "Log out")
        expect(page.get_by_label("password")).to_be_visible()
