"""The Explain page, on the `mixed` system."""

import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks.harness.server import Server, wait_until
from commonwhy.pipeline.catalog import BUNDLED
from commonwhy.pipeline.templates import TEMPLATES
from tests.support import pages
from tests.support.chat import KEY, mock_server
from tests.support.tiny import NONSENSE, RUSSIAN, SENSIBLE, with_card, write_graph

HANGS = "The clock ate its hands."
PLAIN = "Such things are rare."


def explain(page, statement):
    page.get_by_label("Statement", exact=True).fill(statement)
    page.keyboard.press("Enter")


def concept(page, name):
    return page.locator("#concepts").get_by_role("button", name=name, exact=True)


def generate_from(page, concepts):
    page.get_by_label("Edit the concepts").fill(concepts)
    page.keyboard.press("Enter")


def test_a_statement_goes_through_every_stage_on_one_screen(server, visit):
    page = visit(server.url, viewport={"width": 1280, "height": 800})
    explain(page, NONSENSE)
    expect(page.locator("#verdict")).to_contain_text("Against common sense")
    expect(page.locator(".prompt mark")).to_have_text("[MASK]")
    expect(page.locator("#concepts .bar")).to_have_count(3)
    expect(concept(page, "All together")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#status")).to_contain_text("device: cpu")
    parts = ("#verdict .typed", ".prompt", "table.concepts", "#explanation .large")
    tops = [page.locator(part).bounding_box()["y"] for part in parts]
    assert tops == sorted(tops)
    expect(page.locator("#explanation")).to_be_in_viewport(ratio=1)
    figure, bar = page.locator(".chance").first, page.locator("#concepts .bar").first
    share = bar.locator("div").bounding_box()["width"] / bar.bounding_box()["width"]
    assert share == pytest.approx(float(figure.inner_text()), abs=0.02)
    assert pages.serious_findings(page) == []

    # Which beam wins differs between CPUs, but each of them names the dryer.
    generate_from(page, "dryer, zebra")
    expect(page.locator(".origin")).to_contain_text("Written from dryer, zebra. It uses dryer.")
    expect(page.locator(".prompt")).to_have_count(0)
    concept(page, "dryer").press("Enter")
    expect(page.locator(".origin")).to_contain_text(
        re.compile("Written from dryer(.|, but.*)\\s+You")
    )
    expect(concept(page, "dryer")).to_be_focused()
    alone = page.locator("#explanation .large").inner_text()
    expect(page.locator("td.led-to").first).to_have_text(alone)


def test_a_template_is_as_typed_and_the_link_keeps_the_settings(server, visit):
    page = visit(f"{server.url}/?{urlencode({'statement': NONSENSE, 'k': 5})}")
    expect(page.locator("#concepts .bar")).to_have_count(5)
    page.get_by_label("Built-in templates").click()
    page.get_by_role("option", name="4: knowledge").click()
    expect(page.locator(".prompt")).to_contain_text("disproves statement that")
    template = page.locator("#template textarea")
    expect(template).to_have_value(TEMPLATES[4])
    # It is a part of a built-in one.
    own = "[MASK] can refute that [DATA]"
    template.fill(own)
    page.keyboard.press("Enter")
    expect(page.locator(".prompt")).to_have_text(own.replace("[DATA]", NONSENSE))
    # Through the list of built-in ones, and back.
    pages.press(page, "Shift+Tab", "Tab")
    generate_from(page, "dryer, zebra")
    expect(page.locator(".origin")).to_contain_text("Written from dryer, zebra")

    page = visit(page.url)
    expect(page.locator(".origin")).to_contain_text("Written from dryer, zebra")
    page.get_by_role("button", name="Explain", exact=True).click()
    expect(page.locator(".prompt")).to_have_text(own.replace("[DATA]", NONSENSE))
    expect(page.locator("#concepts .bar")).to_have_count(5)


def test_what_makes_sense_is_explained_only_on_request(server, visit):
    page = visit(server.url, viewport={"width": 375, "height": 700}, color_scheme="dark")
    explain(page, SENSIBLE)
    expect(page.locator("#verdict")).to_contain_text("seems to make sense")
    expect(page.get_by_role("button", name="Explain it anyway")).to_be_visible()
    expect(page.locator("#explanation .large")).to_have_count(0)
    page.get_by_role("button", name="Explain it anyway").click()
    expect(page.locator("#explanation .large")).not_to_be_empty()
    assert pages.fits_its_width(page)

    explain(page, RUSSIAN)
    expect(page.locator("#verdict .large")).to_have_text("This doesn't look like English")
    expect(page.locator("#verdict")).not_to_contain_text("%")
    expect(page.get_by_role("button", name="Explain it anyway")).to_be_visible()
    page.get_by_label("paper-t5").check()
    expect(page.locator("#verdict .warning")).to_contain_text("doesn't look like English")


def test_bad_input_gets_a_message_and_odd_input_stays_text(server, visit):
    page = visit(server.url)
    for typed, cause in (("", "is empty"), ("?!", "no words"), ("word " * 120, "limit is 500")):
        explain(page, typed)
        expect(page.locator("#verdict").get_by_role("alert")).to_contain_text(cause)
    explain(page, f"[MASK] {pages.AS_TYPED}")
    anyway = page.get_by_role("button", name="Explain it anyway")
    expect(anyway.or_(page.locator("#explanation .large"))).to_be_visible()
    if anyway.is_visible():
        anyway.click()
    expect(page.locator(".prompt")).to_contain_text(f"that [MASK] {pages.AS_TYPED} is")
    expect(page.locator(".prompt mark")).to_have_count(1)
    page.get_by_label("paper-t5").check()
    page.get_by_label("Statement", exact=True).focus()
    page.get_by_label("paper-t5").hover()
    expect(page.get_by_label("paper-t5")).to_have_css("background-color", "rgb(13, 148, 136)")
    page.get_by_role("button", name="The goldfish climbed a tree.").click()
    expect(page.locator("#explanation")).to_contain_text("Written without concepts")
    expect(page.locator("#explanation .large")).to_contain_text("fish")
    expect(page.get_by_label("Statement", exact=True)).to_have_value("The goldfish climbed a tree.")


def test_one_click_makes_a_study_of_the_bundled_statements(server, visit):
    page = visit(f"{server.url}/evaluate/")
    page.get_by_role("button", name="Make a sample study").click()
    expect(page.get_by_text("is ready")).to_be_visible()
    pages.start_judging(page, "Sample 1", "ana")
    keys = [pages.judge_by_keyboard(page, done) for done in range(3)]
    # Reasonable is asked once or twice first: the two systems agree on some CPUs and not on others.
    assert keys[:2] == [1, 7] or keys == [1, 1, 7]


def test_results_belong_to_the_statement_in_the_box(server, visit):
    page = visit(server.url)
    explain(page, SENSIBLE)
    expect(page.locator("#verdict")).to_contain_text("seems to make sense")
    page.get_by_label("Statement", exact=True).fill(NONSENSE)
    pages.reveal(page, "More settings")
    page.get_by_label("number input for Concepts").fill("4")
    expect(page.locator("#verdict")).to_contain_text("Against common sense")
    expect(page.locator("#verdict .typed")).to_have_text(NONSENSE)
    expect(page.locator("#concepts .bar")).to_have_count(4)


@pytest.fixture(scope="module")
def remote(tiny_system, offline, tmp_path_factory):
    """A server whose generators are a mock's. `lacking` has no validator.

    `mine` has a graph, and a judge that any sentence without a negation convinces.
    """
    folder = tmp_path_factory.mktemp("remote")
    shutil.copytree(tiny_system, folder / "mine", ignore=shutil.ignore_patterns("conceptor"))
    shutil.copytree(BUNDLED / "paper-kg" / "conceptor", folder / "mine" / "conceptor")
    shutil.copytree(tiny_system / "validator", folder / "lacking" / "validator")
    with_card(folder / "lacking" / "validator", base_model="lab/absent")
    judge = shutil.copytree(BUNDLED / "light" / "judge", folder / "mine" / "judge")
    convinced = {"stage": "judge", "kind": "logistic", "weights": {"has_negation": -4}, "bias": 2}
    with_card(judge, settings=convinced)
    options = ["--graph", write_graph(folder / "graph.tsv")]
    for name in ("mine", "lacking"):
        (folder / f"{name}.toml").write_text(f'like = "{name}"\ngenerator = "openai:mock"')
        options += ["--system", folder / f"{name}.toml"]

    def answer(question, _request):
        if HANGS in question:
            return None
        if word := re.search(r"Key words: .*?(\w+)\n", question):
            denies = word[1].startswith("z") or "Sadly" in question
            return f"It is {'not ' * denies}about {word[1]}."
        return PLAIN

    with (
        mock_server(answer) as (env, _),
        Server(folder / "s.db", *options, "--system", "openai:mock", env=offline | env) as server,
    ):
        yield server


def explain_by_link(visit, server, system):
    """A link can't spend a server's credit by itself, so it only fills in the page."""
    page = visit(f"{server.url}/?{urlencode({'statement': NONSENSE, 'system': system})}")
    expect(page.get_by_label("Statement", exact=True)).to_have_value(NONSENSE)
    expect(page.get_by_label(system)).to_be_checked()
    page.get_by_role("button", name="Explain", exact=True).click()
    return page


def test_a_model_that_cannot_be_had_is_named_and_the_rest_works(remote, visit):
    page = explain_by_link(visit, remote, "lacking")
    expect(page.locator("#explanation")).to_contain_text("Written without concepts")
    expect(page.locator("#verdict")).to_contain_text("Could not get the model lab/absent")
    expect(page.locator("#status code")).to_have_text("commonwhy data models")
    expect(page.locator("#status code")).to_be_visible()
    expect(page.locator(".no-verdict")).to_have_count(0)


def test_a_server_s_system_is_named_and_a_graph_may_lack_the_words(remote, visit):
    page = visit(remote.url)
    warning = page.get_by_text("Statements that mine or lacking or openai:mock explains")
    expect(warning).to_contain_text("127.0.0.1:")
    expect(page.get_by_label("mine Concepts from a graph. Written by mock")).to_be_checked()
    explain(page, "Zyx qwv.")
    anyway = page.get_by_role("button", name="Explain it anyway")
    expect(anyway.or_(page.get_by_text("No word of the statement"))).to_be_visible()
    if anyway.is_visible():
        anyway.click()
    expect(page.locator("#explanation")).to_contain_text("Written without concepts")
    expect(page.locator("table.concepts")).to_have_count(0)
    config = page.request.get(f"{remote.url}/config").text()
    assert KEY not in page.content() + remote.log() + config


def test_a_concept_stands_beside_its_candidate_and_a_fallback_is_named(remote, visit):
    page = explain_by_link(visit, remote, "mine")
    shown, origin = page.locator("#explanation .large"), page.locator(".origin")
    expect(origin).to_contain_text("Written from")
    generate_from(page, "zebra, heat")
    expect(shown).to_have_text("It is about heat.")
    led_to, unwritten = page.locator("td.led-to"), "Choose it to write from it alone."
    expect(led_to).to_have_text(["It is not about zebra.", unwritten, "It is about heat."])
    concept(page, "zebra").click()
    expect(shown).to_have_text("It is not about zebra.")
    expect(origin).to_contain_text("Written from zebra. You chose it")

    generate_from(page, "zebra, zoo")
    expect(led_to).to_have_text(["It is not about zebra.", unwritten, "It is not about zoo."])
    expect(page.locator("#explanation .warning")).to_be_visible()

    explain(page, f"Sadly, {NONSENSE}")
    expect(origin).to_contain_text("The fallback won")
    expect(shown).to_have_text(PLAIN)
    expect(concept(page, "No concept")).to_have_attribute("aria-pressed", "true")
    page.reload()
    expect(origin).to_contain_text("The fallback won")


def test_the_page_outlives_a_restart_even_after_a_reply_that_came_late(remote, visit):
    page = explain_by_link(visit, remote, "openai:mock")
    expect(page.locator("#explanation .large")).to_have_text(PLAIN)
    page.get_by_label("mine").check()
    expect(page.locator("#explanation")).to_contain_text("Written from")
    # With every model loaded, the page has nothing more to ask by itself.
    expect(page.locator("#status .ready")).to_have_count(4)
    settle, late = pages.connections_of(page), []

    def hold_back_the_first_about_the_status(route):
        if not late and route.request.post_data_json["data"] == ["openai:mock"]:
            late.append((route, route.fetch()))
        else:
            route.continue_()

    # The browser gets a call's answer first, and only then hears that the call was accepted.
    page.route("**/queue/join*", hold_back_the_first_about_the_status)
    page.get_by_label("openai:mock").check()
    expect(page.locator("#explanation .large")).to_have_text(PLAIN)
    wait_until(lambda: page.evaluate("true") and late)
    route, response = late[0]
    route.fulfill(response=response)
    expect(page.locator("#status .ready")).to_have_count(1)
    settle()

    remote.kill()
    remote.start()
    explain(page, "Fish climb trees.")
    expect(page.locator("#verdict")).to_contain_text("Fish climb trees.")
    expect(page.locator("#explanation .large")).to_have_text(PLAIN)


def test_a_statement_that_a_reload_cut_off_is_answered(remote, visit):
    page = explain_by_link(visit, remote, "openai:mock")
    expect(page.locator("#explanation .large")).to_have_text(PLAIN)
    page.route("**/queue/join*", lambda route: route.abort())
    explain(page, "Fish climb trees.")
    page.unroute("**/queue/join*")
    page.reload()
    expect(page.locator("#verdict")).to_contain_text("Fish climb trees.")
    expect(page.locator("#explanation .large")).to_have_text(PLAIN)
    expect(page.get_by_label("Statement", exact=True)).to_have_value("Fish climb trees.")
    expect(page.get_by_label("openai:mock")).to_be_checked()


def test_a_hung_server_holds_neither_explain_nor_the_others_on_compare(remote, visit):
    page = explain_by_link(visit, remote, "openai:mock")
    expect(page.locator("#explanation .large")).to_have_text(PLAIN)
    explain(page, HANGS)
    expect(page.locator("#explanation")).to_contain_text("Running the generator")
    page.get_by_label("paper-t5").check()
    expect(page.locator("#verdict")).to_contain_text("paper-t5 gives no verdict")
    expect(page.locator("#explanation .large")).not_to_be_empty()

    page = visit(f"{remote.url}/compare/")
    for name in ("mine", "lacking", "paper-bert", "paper-kg"):
        page.get_by_label(name).uncheck()
    explain(page, HANGS)
    expect(page.locator("#systems .large")).to_have_count(1)
    expect(page.locator("#systems")).to_contain_text("Running")
    explain(page, NONSENSE)
    expect(page.locator("#systems .large")).to_have_count(2)
