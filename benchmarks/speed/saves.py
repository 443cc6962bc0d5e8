"""How long a save takes with 20 annotators who each answer once a second."""

import argparse
import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from gradio_client import Client

from benchmarks import machine, milliseconds
from benchmarks.harness.server import FormClient, Server, researcher
from benchmarks.harness.statements import distinct_statements
from benchmarks.harness.studies import make_study
from commonwhy.annotation.access.credentials import issue_link, set_password
from commonwhy.annotation.store.database import Database

ANNOTATORS, PASSWORD = 20, "for the benchmark"


def time_saves(clients, seconds, other_work):
    done, rounds = threading.Event(), []

    def annotate(client):
        times, item, start = [], client.item(), time.monotonic() + random.random()
        for second in range(seconds):
            time.sleep(max(start + second - time.monotonic(), 0))
            before = time.perf_counter()
            item = client.answer(item)
            times.append(time.perf_counter() - before)
        return times

    def keep_busy():
        while other_work and not done.is_set():
            rounds.append(other_work())

    with ThreadPoolExecutor(len(clients) + 1) as pool:
        busy = pool.submit(keep_busy)
        try:
            times = [taken for each in pool.map(annotate, clients) for taken in each]
        finally:
            done.set()
        busy.result()
    return f"{len(times)} saves, {milliseconds(times)}; {len(rounds)} rounds of other work"


def measure(path, system, seconds):
    database = Database(str(path))
    make_study(database, 1000, raters=3)
    set_password(database, PASSWORD)
    print(machine())
    with Server(path, "--system", system) as server:
        boss = researcher(server.url, PASSWORD)
        logged_in = {"cookies": dict(boss.cookies)}
        caller = Client(server.url, httpx_kwargs=logged_in, verbose=False, analytics_enabled=False)
        unseen = iter(distinct_statements(1000 * seconds))

        def explain():
            assert caller.predict(next(unseen), api_name="/explain")["explanation"]

        def export():
            boss.get("/download/private.zip?study=study").raise_for_status()

        explain()
        memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
        print(f"--system {system} holds {memory:.0f} MB")
        links = [issue_link(database, "personal", f"rater {n}", "study") for n in range(ANNOTATORS)]
        clients = [FormClient(server.url, link) for link in links]
        for name, work in {
            "alone": None,
            "while exporting": export,
            "while explaining": explain,
        }.items():
            print(f"{name}: {time_saves(clients, seconds, work)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", default="light")
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder) / "studies.db", options.system, options.seconds)
