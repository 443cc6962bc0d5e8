"""Every action on Manage applies to the study that the page shows, and says which that is."""

import re

from playwright.sync_api import expect

from benchmarks.harness.studies import Annotator, check, make_study, system
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store.records import PracticeItem
from commonwhy.annotation.store.studies import get_study
from commonwhy.annotation.studies.blind_items import read_items
from commonwhy.annotation.studies.checks import list_checks
from commonwhy.annotation.studies.model_ratings import list_model_raters
from commonwhy.annotation.studies.rulings import list_disputes
from tests.support import write_rows
from tests.support.pages import part, press, reveal

OF_A, OF_B = check("Ants sing.", "Ants are mute.", True), check("Bees bark.", "Bees bark.", False)


def button(page, name):
    return page.get_by_role("button", name=name)


def picker(page):
    return page.get_by_label("Study", exact=True).first


def choose(page, field, option):
    field.click()
    page.get_by_role("option", name=option).click()


def upload(page, place, path):
    page.locator(f"{place} input[type=file]").set_input_files(path)
    expect(page.locator(f"{place} .file-preview")).to_be_visible()


def test_actions_follow_the_chosen_study(running, visit):
    server, database = running
    for name, its_check in (("Bees", OF_B), ("Ants", OF_A), ("Newest", OF_A)):
        make_study(database, 1, name, checks=[its_check])
        Annotator(database, "ana", name).finish()
    page = visit(f"{server.url}/studies/", viewport={"width": 1100, "height": 500})
    expect(button(page, "Close “Newest”")).to_be_visible()
    choose(page, picker(page), "Ants")
    button(page, "Close “Ants”").dblclick(delay=400)
    expect(page.get_by_text("“Ants” is closed.")).to_be_in_viewport()
    page.get_by_label("Annotators' names").fill("ana, bo")
    button(page, "Issue personal links").click()
    expect(page.locator(".issued code")).to_have_count(2)
    button(page, "Issue a study link").click()
    expect(page.locator(".issued code")).to_have_count(4)
    reveal(page, "Attention checks")
    choose(page, page.get_by_label("The study's checks"), "Ants sing.")
    button(page, "Remove the check").click()
    expect(page.get_by_text("from “Ants” with its 1 answer?")).to_be_in_viewport()

    picker(page).fill("Bees")
    page.keyboard.press("Enter")
    expect(button(page, "Close “Bees”")).to_be_visible()
    for of_ants in ("“Ants”", "Issued 1", "/join/", "Remove it with its answers"):
        expect(page.get_by_text(of_ants)).to_have_count(0)
    choose(page, page.get_by_label("The study's checks"), "Bees bark.")
    button(page, "Remove the check").click()
    expect(button(page, "Keep it")).to_be_visible()
    assert list_checks(database, "Bees") == {OF_B: 1}
    button(page, "Remove it with its answers").click()
    expect(page.get_by_text("Removed the check “Bees bark.")).to_be_in_viewport()
    assert (list_checks(database, "Bees"), list_checks(database, "Ants")) == ({}, {OF_A: 1})

    # The picker takes what was typed only as the button is pressed.
    picker(page).fill("Ants")
    button(page, "Close “Bees”").click()
    expect(page.locator(".issued code")).to_have_count(4)
    assert (get_study(database, "Ants").is_open, get_study(database, "Bees").is_open) == (
        False,
        True,
    )
    expect(page).to_have_url(re.compile("study=Ants$"))
    page.reload()
    expect(button(page, "Reopen “Ants”")).to_be_visible()


def test_a_new_study_is_made_once_and_becomes_the_chosen_one(running, visit, tmp_path):
    server, database = running
    make_study(database, 1, "Earlier")
    page = visit(f"{server.url}/studies/")
    expect(button(page, "Close “Earlier”")).to_be_visible()
    reveal(page, "New study", "tab")
    page.get_by_label("Name of the new study").fill("Later")
    rows = [["id", "statement", "explanation"], ["1", "Fish fly.", "Fish swim."]]
    for place in ("#statements-file", "#output-files"):
        upload(page, place, write_rows(tmp_path / "a.csv", rows))
    for _ in range(2):
        reveal(page, "New study", "tab")
        button(page, "Create the study").press("Enter")
        expect(page).to_have_url(re.compile("study=Later$"))
        expect(page.get_by_text("“Later” is ready")).to_be_in_viewport()
        reveal(page, "Manage", "tab")
        expect(button(page, "Close “Later”")).to_be_visible()
        choose(page, picker(page), "Earlier")
        expect(button(page, "Close “Earlier”")).to_be_visible()


def test_a_study_gets_a_rubric_built_on_the_page_with_consent_and_practice(
    running, visit, tmp_path
):
    server, database = running
    page = visit(f"{server.url}/studies/")
    reveal(page, "New study", "tab")
    page.get_by_label("Name of the new study").fill("Own")
    rows = [["id", "statement", "explanation", "Clear"], ["1", "Fish fly.", "Fish **swim**.", 2]]
    table = write_rows(tmp_path / "a.csv", rows)
    upload(page, "#statements-file", table)
    upload(page, "#output-files", table)
    expect(page.get_by_text("Markdown in 1 output in a.csv")).to_be_visible()
    page.get_by_label("Strip <think> text").check()

    reveal(page, "Questions to ask")
    expect(part(page, "choices")).to_contain_text("Is the explanation true")
    page.get_by_label("My own").check()
    page.get_by_label("A scale", exact=True).check()
    page.get_by_label("The scale's labels").fill("Murky\nPlain")
    page.get_by_label("Count the scale from 1").check()
    page.get_by_label("Name of the criterion").fill("Clear")
    page.get_by_label("Its question").fill("How <b>clear</b> is it?")
    button(page, "Add the criterion").press("Enter")
    expect(part(page, "choices")).to_contain_text("How <b>clear</b> is it?")

    reveal(page, "Ask for consent")
    page.get_by_label("Consent text").fill("You may stop at any time.")
    upload(page, "#practice-file", table)
    page.get_by_label("Pass mark").fill("0.5")
    button(page, "Create the study").click()
    expect(page.get_by_text("“Own” is ready")).to_be_visible()
    study = get_study(database, "Own")
    (criterion,) = study.rubric.criteria
    assert (criterion.labels, criterion.start) == (("Murky", "Plain"), 1)
    assert (study.consent, study.pass_mark) == ("You may stop at any time.", 0.5)
    with database.reading() as connection:
        (item,) = read_items(connection, study, [1]).values()
    assert item.explanation == "Fish swim."


def test_rulings_reservations_practice_and_a_models_ratings(running, visit, tmp_path):
    server, database = running
    practice = [PracticeItem("Fish fly.", "Fish swim.", (Answer("Reasonable", "", 1),))]
    design = {"systems": lambda of: [system("alpha", of, ())], "practice": practice}
    make_study(database, 2, "Odds", raters=3, **design)
    ana, bo, cy, dee = (Annotator(database, name, "Odds") for name in ("ana", "bo", "cy", "dee"))
    for rater in (ana, bo, cy, dee):
        rater.answer(rater is not dee)
    ana.finish()
    bo.finish(lambda item: False)
    cy.item()
    page = visit(f"{server.url}/studies/?study=Odds")
    expect(button(page, "Close “Odds”")).to_be_visible()

    button(page, "Disagreements and rulings").press("Enter")
    expect(page.get_by_text("Disagreement 1 of 2")).to_be_visible()
    expect(page.locator("#rulings")).not_to_contain_text("alpha")
    page.get_by_label("Why (optional)").fill("?")
    press(page, "Shift+Tab", "Space", "Enter")
    expect(page.get_by_text("Disagreement 2 of 2")).to_be_visible()
    assert [(one.ruling, one.note) for one in list_disputes(database, "Odds")] == [
        ("No", "?"),
        (None, ""),
    ]
    button(page, "Previous").click()
    expect(page.get_by_text("You ruled “No”.")).to_be_visible()
    button(page, "Withdraw the ruling").click()
    expect(page.get_by_text("0 ruled on")).to_be_visible()

    reveal(page, "Reservations")
    choose(page, page.get_by_label("Whose reservation"), "cy")
    button(page, "Release it").click()
    expect(page.get_by_text("Released 1 item that cy held")).to_be_visible()
    reveal(page, "Consent and practice")
    choose(page, page.get_by_label("Who failed"), "dee")
    button(page, "Allow another try").click()
    expect(page.get_by_text("dee can take the practice")).to_be_visible()
    assert dee.item().statement == "Fish fly."

    reveal(page, "Import", "tab")
    page.get_by_label("Into the study named").fill("Odds")
    rows = [["id", "system", "Judge", "Verdict"], ["000", "alpha", "gpt", "unsure"]]
    rows.append(["001", "alpha", "gpt", "yes"])
    upload(page, "#import-file", write_rows(tmp_path / "model.csv", rows))
    page.get_by_label("These are a model's ratings").check()
    reveal(page, "columns have other names")
    page.get_by_label("Our name").fill("annotator=Judge\nReasonable=Verdict\n")
    button(page, "Import the file").click()
    expect(page.get_by_text("Added 2 model ratings")).to_be_visible()
    (record,) = list_model_raters(database, "Odds")
    assert (record.rater.name, record.usable, record.unusable) == ("gpt", 1, 1)
