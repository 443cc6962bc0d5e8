"""Steps that several browser tests take."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from sqlalchemy import select

from benchmarks.harness.server import wait_until
from commonwhy.annotation.store.schema import history
from commonwhy.annotation.store.studies import get_study
from tests.support import read_rows

AS_TYPED = "<mask> costs $5 and $6 *a* ${1+1} {{x}} <script>throw 1</script> @children"


def part(page, name):
    return page.locator(f"[data-part={name}]")


def expect_done(page, count):
    expect(part(page, "progress")).to_have_text(re.compile(f"^{count} of "))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def reveal(page, name, role="button"):
    """Open a folded part or a tab. Gradio resets its fields in the next three frames."""
    page.get_by_role(role, name=name).click()
    for _ in range(5):
        page.evaluate("new Promise(requestAnimationFrame)")


def judge_by_keyboard(page, done, reasonable="y", concept="cy"):
    """Answer the item after `done` others, and return how many keys it took."""
    expect_done(page, done)
    concepts = page.locator(".concept").count()
    keys = [*concept * concepts, "Enter"] if concepts else [reasonable]
    press(page, *keys)
    expect_done(page, done + 1)
    return len(keys)


def saves_of(database, study):
    """Each save's answers by criterion, and its comment, in order."""
    query = select(history).filter_by(study=get_study(database, study).id)
    with database.reading() as connection:
        rows = connection.execute(query.order_by("saved_at", "revision"))
        return [({name: value for name, _, value in row.answers}, row.comment) for row in rows]


def start_judging(page, study, name):
    expect(page.get_by_label("Study", exact=True)).to_have_value(study)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start judging").click()


def connections_of(page):
    """Returns a function that waits until no request that the page makes from now on is open."""
    under_way = set()
    page.on("request", lambda request: under_way.add(request))
    for ending in ("requestfinished", "requestfailed"):
        page.on(ending, lambda request: under_way.discard(request))
    # Playwright hands on events only during a call.
    return lambda: wait_until(lambda: page.evaluate("true") and not under_way)


def download(page, file_name):
    with page.expect_download() as started:
        page.get_by_role("link", name=f"Download {file_name}").click()
    assert started.value.suggested_filename == file_name
    return read_rows(started.value.path())


def room_before_axis_title(chart):
    """The pixels between a chart's left edge and its upright axis title."""
    edge, title = (
        chart.locator(shape).first.bounding_box()["x"] for shape in (".main-svg", ".ytitle")
    )
    return title - edge


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def serious_findings(page):
    """What axe calls serious or critical, as rule and element."""
    violations = Axe().run(page).response["violations"]
    return [
        (found["id"], node["html"][:200])
        for found in violations
        if found["impact"] in ("serious", "critical")
        for node in found["nodes"]
    ]
