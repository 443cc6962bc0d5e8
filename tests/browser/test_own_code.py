"""A user's functions on the pages, and a study that varies their concepts."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from benchmarks.harness.server import Server
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.studies import overview
from tests.support import write_rows
from tests.support.pages import download, reveal, serious_findings

MINE = """
def predict(statement, k):
    return ["fin", "<b>water</b>"][:k]

def write(statement, concepts):
    if "Cats" in statement:
        raise ValueError("<i>no cats</i>")
    return f"It needs {' and '.join(concepts) or 'nothing'}."
"""
ROWS = [["statement", "reference1", "words"], ["Fish walk.", "Fish swim.", "leg|foot"]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("own")


@pytest.fixture(scope="module")
def url(folder):
    (folder / "mine.py").write_text(MINE)
    (folder / "mine.toml").write_text('conceptor = "mine.py:predict"\ngenerator = "mine.py:write"')
    with Server(folder / "studies.db", "--system", folder / "mine.toml") as server:
        yield server.url


def upload(page, place, path):
    page.locator(f"{place} input[type=file]").set_input_files(path)
    expect(page.locator(f"{place} .file-preview")).to_be_visible()


def test_explain_shows_a_functions_concepts_and_its_errors(url, visit):
    page = visit(url)
    statement = page.get_by_label("Statement", exact=True)
    statement.fill("Fish walk on the road.")
    statement.press("Enter")
    expect(page.locator("#explanation")).to_contain_text("It needs fin and <b>water</b>.")
    expect(page.locator("#concepts")).to_contain_text("The function mine.py:predict gave these.")
    expect(page.locator("#concepts")).not_to_contain_text("Probability")
    page.get_by_role("button", name="fin", exact=True).press("Enter")
    expect(page.locator("#explanation")).to_contain_text("It needs fin.")
    statement.fill("Cats bark at the moon.")
    statement.press("Enter")
    expect(page.get_by_text("raised ValueError on line 7: <i>no cats</i>.")).to_be_visible()


def test_new_study_varies_the_concepts_and_declares_a_contrast(url, visit, folder):
    page = visit(f"{url}/studies/")
    reveal(page, "New study", role="tab")
    page.get_by_label("Name of the new study").fill("varied")
    upload(page, "#statements-file", write_rows(folder / "in.csv", ROWS))
    reveal(page, "Vary the concepts")
    for name in ("mine", "gold", "none"):
        page.get_by_role("checkbox", name=name, exact=True).press("Space")
    page.get_by_label("And from these columns").fill("words")
    page.get_by_label("Contrasts, one a line").fill("mine+gold:mine+words\n")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Create the study").press("Enter")
    expect(page.get_by_text("“varied” is ready")).to_be_visible()
    with closing(Database(str(folder / "studies.db"))) as database:
        made = overview(database, "varied")
    assert made.systems == ("mine+none", "mine+gold", "mine+words")
    (contrast,) = made.study.details["contrasts"]
    assert (contrast["system"], contrast["against"]) == ("mine+gold", "mine+words")


def test_batch_does_not_serve_the_results_of_a_file_that_was_edited_since(url, visit, folder):
    page = visit(f"{url}/batch/")
    upload(page, "#batch-file", write_rows(folder / "in.csv", ROWS))
    page.get_by_role("button", name="Run").click()
    assert download(page, "in-results.csv")[0]["explanation"] == "It needs fin and <b>water</b>."
    (folder / "mine.py").write_text(MINE.replace("needs", "lacks"))
    try:
        page.get_by_role("button", name="Run").click()
        expect(page.get_by_text("mine.py was edited after it was read")).to_be_visible()
    finally:
        (folder / "mine.py").write_text(MINE)
