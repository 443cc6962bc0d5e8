"""An open page after its server was stopped and started."""

from playwright.sync_api import expect

from benchmarks.harness.server import Server
from tests.support import write_rows
from tests.support.pages import reveal


def test_an_upload_that_is_gone_is_named_and_can_be_given_again(sqlite, visit, tmp_path):
    rows = [["id", "statement", "explanation"], ["1", "Fish fly.", "Fish swim."]]
    table = write_rows(tmp_path / "mine.csv", rows)
    with Server(sqlite.name, "--no-models") as server:
        page = visit(f"{server.url}/studies/")
        reveal(page, "New study", "tab")
        page.get_by_label("Name of the new study").fill("pilot")

        def upload(place):
            page.locator(f"{place} input[type=file]").set_input_files(table)
            expect(page.locator(f"{place} .file-preview")).to_contain_text("mine")

        upload("#statements-file")
        page.wait_for_load_state("networkidle")
        server.process.terminate()
        server.process.communicate()
        server.start()
        page.get_by_role("button", name="Create the study").click()
        expect(
            page.get_by_text("The server no longer has mine.csv: it drops").first
        ).to_be_visible()
        page.locator("#statements-file").get_by_role("button", name="Clear").click()
        for place in ("#statements-file", "#output-files"):
            upload(place)
        page.get_by_role("button", name="Create the study").click()
        expect(page.get_by_text("“pilot” is ready")).to_be_visible()
