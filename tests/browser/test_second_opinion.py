import shutil

from playwright.sync_api import expect

from benchmarks.harness.server import Server
from tests.support import pages
from tests.support.tiny import NONSENSE, write_doubting_system


def test_the_verdict_stands_without_the_generator_and_heeds_it_once_it_loads(
    visit, tiny_system, offline, tmp_path
):
    system = write_doubting_system(tmp_path / "asks", tiny_system, own_weight=0, bias=-5)
    weights = system / "chat" / "model.safetensors"
    whole = shutil.move(weights, tmp_path)
    weights.write_text("cut short")
    with Server(tmp_path / "s.db", "--system", system, "--device", "cpu", env=offline) as server:
        pair = visit(f"{server.url}/validate/")
        pair.get_by_role("button", name="Validate").press("Enter")
        expect(pair.locator("#pair")).to_contain_text("has not given its opinion")

        page = visit(server.url)
        page.get_by_label("Statement", exact=True).fill(NONSENSE)
        page.keyboard.press("Enter")
        expect(page.locator("#explanation")).to_contain_text("Could not load chat")
        expect(page.locator("#verdict")).to_contain_text("Against common sense")
        expect(page.locator("#verdict")).to_contain_text("has not given its opinion")

        shutil.copy(whole, weights)
        page.keyboard.press("Enter")
        expect(page.locator("#verdict")).to_contain_text("seems to make sense")
        expect(page.locator("#verdict")).to_contain_text("includes the generator's opinion")
        expect(page.get_by_role("button", name="Explain it anyway")).to_be_visible()
        expect(page.locator("#explanation")).to_have_text("")
        assert pages.serious_findings(page) == []

        pair.get_by_role("button", name="Validate").press("Enter")
        expect(pair.locator("#pair")).to_contain_text("Both statements seem to make sense")
        pair.get_by_role("button", name="Rank the reasons").press("Enter")
        expect(pair.locator("#reasons")).to_contain_text("The scorer had doubts, so this includes")
