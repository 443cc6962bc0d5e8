import shutil

from playwright.sync_api import expect

from benchmarks.harness.server import Server
from tests.support import pages
from tests.support.tiny import NONSENSE, write_doubting_system


def test_a_doubted_verdict_is_the_same_on_every_page_whatever_is_loaded(
    visit, tiny_system, offline, tmp_path
):
    system = write_doubting_system(tmp_path / "asks", tiny_system, second_weight=0, bias=-5)
    weights = system / "chat" / "model.safetensors"
    whole = shutil.move(weights, tmp_path)
    weights.write_text("cut short")
    with Server(tmp_path / "s.db", "--system", system, "--device", "cpu", env=offline) as server:
        pair = visit(f"{server.url}/validate/")
        pair.get_by_role("button", name="Validate").press("Enter")
        expect(pair.locator("#pair")).to_contain_text("Could not load chat")
        expect(pair.locator("#pair")).not_to_contain_text("%")

        shutil.copy(whole, weights)
        pair.get_by_role("button", name="Validate").press("Enter")
        expect(pair.locator("#pair")).to_contain_text("Both statements seem to make sense")
        expect(pair.locator("#pair")).not_to_contain_text("Of the two")

        page = visit(server.url)
        page.get_by_label("Statement", exact=True).fill(NONSENSE)
        page.keyboard.press("Enter")
        expect(page.locator("#verdict")).to_contain_text("seems to make sense")
        expect(page.locator("#verdict")).to_contain_text("includes the opinion of chat")
        expect(page.get_by_role("button", name="Explain it anyway")).to_be_visible()
        expect(page.locator("#explanation")).to_have_text("")
        assert pages.serious_findings(page) == []
