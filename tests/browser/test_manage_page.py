"""Every action on Manage applies to the study that the page shows, and says which that is."""

import re

from playwright.sync_api import expect

from benchmarks.harness.server import Server
from benchmarks.harness.studies import Annotator, check, make_study, system
from commonwhy.annotation.access.credentials import issue_link, list_links
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store.records import PracticeItem
from commonwhy.annotation.store.studies import get_study
from commonwhy.annotation.studies.blind_items import read_items
from commonwhy.annotation.studies.checks import list_checks
from commonwhy.annotation.studies.model_ratings import list_model_raters
from commonwhy.annotation.studies.rulings import list_disputes
from tests.support import write_rows
from tests.support.pages import connections_of, part, press, reveal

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

    page.get_by_label("Yes or no").check()
    page.get_by_label("Name of the criterion").fill("Kind")
    button(page, "Create the study").click()
    expect(page.get_by_text("a criterion is begun but not added")).to_be_visible()
    page.get_by_label("Its question").fill("Is it kind?")

    reveal(page, "Ask for consent")
    page.get_by_label("Consent text").fill("You may stop at any time.")
    upload(page, "#practice-file", table)
    page.get_by_label("Pass mark").fill("0.5")
    button(page, "Create the study").click()
    expect(page.get_by_text("“Own” is ready")).to_be_visible()
    study = get_study(database, "Own")
    criterion, not_added = study.rubric.criteria
    assert (not_added.name, not_added.question) == ("Kind", "Is it kind?")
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
    page.get_by_role("textbox", name="Our name").fill("annotator=Judge\nReasonable=Verdict\n")
    button(page, "Import the file").click()
    expect(page.get_by_text("Added 2 model ratings")).to_be_visible()
    (record,) = list_model_raters(database, "Odds")
    assert (record.rater.name, record.usable, record.unusable) == ("gpt", 1, 1)


def test_what_was_typed_outlasts_a_change_of_the_earlier_study(running, visit):
    server, database = running
    make_study(database, 1, "Autumn", raters=2, seed=5, consent="Of the first.")
    make_study(database, 1, "Winter", raters=3, seed=6, consent="Of the second.")
    page = visit(f"{server.url}/studies/")
    reveal(page, "New study", "tab")
    page.get_by_label("Name of the new study").fill("Spring")
    page.get_by_label("Raters for each output").fill("3")
    reveal(page, "Ask for consent")
    page.get_by_label("Consent text").fill("My own.")
    page.get_by_label("A new round").check()
    expect(page.get_by_label("Seed")).to_have_value("6")
    choose(page, page.locator("#new-study").get_by_label("Study", exact=True), "Autumn")
    expect(page.get_by_label("Seed")).to_have_value("5")
    expect(page.get_by_label("Consent text")).to_have_value("My own.")
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("link", name="Results").click(no_wait_after=True)
    assert asked.value.type == "beforeunload"
    page.get_by_label("Judge everything afresh").press("Space")
    button(page, "Create the study").press("Enter")
    expect(page.get_by_text("“Spring” is ready")).to_be_visible()
    made = get_study(database, "Spring")
    assert (made.raters, made.seed, made.consent) == (3, 5, "My own.")
    assert (made.round, made.details) == (2, {"afresh": True})
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("link", name="Results").click()
    expect(page).to_have_url(re.compile("/results/"))


def test_edits_on_manage_outlast_another_tab_another_study_and_a_refusal(running, visit):
    server, database = running
    for name in ("Other", "Edited"):
        make_study(database, 1, name)
    page = visit(f"{server.url}/studies/")
    settled = connections_of(page)
    expect(button(page, "Close “Edited”")).to_be_visible()
    button(page, re.compile("^Guidelines")).click()
    reveal(page, "Attention checks")
    guidelines, answer = page.get_by_label("In Markdown"), page.get_by_label("Reasonable: Yes")
    guidelines.fill("Be fair.")
    answer.check()
    button(page, "Add the check").click()
    expect(page.locator("#checks .notice.error")).to_be_visible()
    reveal(page, "Import", "tab")
    reveal(page, "Manage", "tab")
    settled()
    expect(answer).to_be_checked()
    choose(page, picker(page), "Other")
    expect(guidelines).to_have_value(get_study(database, "Other").guidelines)
    choose(page, picker(page), "Edited")
    expect(page.get_by_text("This edit is not saved.")).to_be_visible()
    button(page, "Save the guidelines").click()
    expect(page.get_by_text("Saved the guidelines of “Edited”.")).to_be_visible()
    assert get_study(database, "Edited").guidelines == "Be fair."


def test_whom_to_pay_a_lost_link_and_closing(running, visit):
    server, database = running
    study = make_study(database, 1, "Paid", raters=2)
    Annotator(database, "ana", "Paid").finish()
    Annotator(database, "bo", "Paid").answer()
    issue_link(database, "personal", "bo", "Paid")
    issue_link(database, "study", "Crowd", "Paid")
    page = visit(f"{server.url}/studies/")
    button(page, "whom to pay").press("Enter")
    expect(page.locator("#participants code")).to_have_text("ana")
    expect(page.locator("#participants tr", has_text="mid-way")).to_contain_text("bo")

    page.get_by_label("Annotators' names").fill("Bo, cy")
    press(page, "Tab", "Enter")
    expect(page.get_by_text("Nothing was issued, because there is a link for 'Bo'")).to_be_visible()
    press(page, "Tab", "Tab", "Space", "Shift+Tab", "Shift+Tab", "Enter")
    expect(page.get_by_text("The earlier link of 'Bo' is revoked.")).to_be_visible()
    assert [link.revoked for link in list_links(database, study.id)] == [True, False, False, False]
    button(page, "Issue a study link").click()
    expect(page.get_by_text("Each earlier study link stays valid")).to_be_visible()
    button(page, "Close “Paid”").click()
    expect(page.get_by_text("1 annotator is mid-way: 'bo'.")).to_be_in_viewport()


def test_an_open_page_still_works_after_a_restart(sqlite, visit):
    study = make_study(sqlite, 1, raters=2, systems=lambda of: [system("alpha", of, ())])
    Annotator(sqlite, "ana").finish()
    Annotator(sqlite, "bo").finish(lambda item: False)
    issue_link(sqlite, "personal", "cy", "study")
    with Server(sqlite.name, "--no-models") as server:
        page = visit(f"{server.url}/studies/")
        settled = connections_of(page)
        reveal(page, "Disagreements and rulings")
        page.locator("#rulings").get_by_label("Yes", exact=True).check()
        reveal(page, "Attention checks")
        page.get_by_label("Statement of the check").fill("Fish fly.")
        page.get_by_label("Explanation of the check").fill("Fish swim.")
        page.get_by_label("Reasonable: Yes").check()
        choose(page, page.get_by_label("Link to revoke").first, "cy")
        settled()
        server.kill()
        server.start()
        for action, outcome in (
            ("Revoke", "Revoked the link"),
            ("Rule and go on", "Your ruling “Yes” is saved."),
            ("Add the check", "Added the check"),
        ):
            button(page, action).click()
            expect(page.get_by_text(outcome)).to_be_visible()
    assert list_links(sqlite, study.id)[0].revoked
    assert [one.ruling for one in list_disputes(sqlite, "study")] == ["Yes"]
    assert len(list_checks(sqlite, "study")) == 1
