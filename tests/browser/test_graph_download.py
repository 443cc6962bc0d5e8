import gzip
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler

from playwright.sync_api import expect

from benchmarks.harness.server import Server
from commonwhy.pipeline.catalog import BUNDLED
from tests.support import pages
from tests.support.serving import local_site


def test_the_page_downloads_conceptnet_and_tries_again_after_a_failure(visit, offline, tmp_path):
    system = tmp_path / "graph-alone"
    shutil.copytree(BUNDLED / "paper-kg" / "conceptor", system / "conceptor")
    with local_site(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as mirror:
        env = offline | {
            "COMMONWHY_CACHE": str(tmp_path / "cache"),
            "COMMONWHY_CONCEPTNET_URL": f"{mirror}/dump.csv.gz",
        }
        with Server(tmp_path / "s.db", "--system", system, env=env) as server:
            page = visit(server.url)
            button = page.get_by_role("button", name="Download ConceptNet")
            page.get_by_label("Statement", exact=True).fill("The elephant flew.")
            button.press("Enter")
            expect(page.locator("#status")).to_contain_text("Could not download ConceptNet")
            assert pages.serious_findings(page) == []

            edge = '/a/\t/r/HasProperty\t/c/en/elephant\t/c/en/heavy\t{"weight": 1}\n'
            (tmp_path / "dump.csv.gz").write_bytes(gzip.compress(edge.encode()))
            button.press("Enter")
            expect(page.locator("#concepts")).to_contain_text("elephant –HasProperty→ heavy")
            expect(button).to_be_hidden()
            expect(page.locator("#concepts .bar")).to_have_count(1)
