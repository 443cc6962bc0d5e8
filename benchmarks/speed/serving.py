"""A server's memory and speed over many requests, each with a statement that it has not seen."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from gradio_client import Client

from benchmarks import machine
from benchmarks.harness.server import Server
from benchmarks.harness.statements import distinct_statements


def measure(path, system, requests):
    print(machine())
    seconds = []
    with Server(path, "--system", system) as server:
        client = Client(server.url, verbose=False, analytics_enabled=False)
        for number, text in enumerate(distinct_statements(requests), start=1):
            started = time.perf_counter()
            client.predict(text, api_name="/explain")
            seconds.append(time.perf_counter() - started)
            if number == 1 or number % max(requests // 10, 1) == 0:
                megabytes = psutil.Process(server.process.pid).memory_info().rss / 1e6
                print(f"after {number:,}: {megabytes:,.0f} MB", flush=True)
    # The first request also waits for the models to load.
    print(
        f"first: {seconds[0]:.1f} s; median of the others: {median(seconds[1:] or seconds):.1f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", default="best")
    parser.add_argument("--requests", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder) / "studies.db", options.system, options.requests)
