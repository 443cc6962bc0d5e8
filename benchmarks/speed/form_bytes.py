"""What a new browser fetches from an annotator's link until the form is ready to answer."""

import argparse
import shutil

from playwright.sync_api import sync_playwright


def measure(link, chromium):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        network, sizes = page.context.new_cdp_session(page), []
        network.on(
            "Network.loadingFinished", lambda reply: sizes.append(reply["encodedDataLength"])
        )
        network.send("Network.enable")
        page.goto(link, wait_until="commit", timeout=120_000)
        page.locator("[data-part=choices] button").first.wait_for(timeout=120_000)
        print(f"{len(sizes)} requests, {sum(sizes):,.0f} bytes on the wire, with their headers")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("link", help="To a study with no consent text, on a running server.")
    parser.add_argument("--chromium", default=shutil.which("chromium"))
    measure(**vars(parser.parse_args()))
