"""50 annotators submit 5,000 items while the server and exports are killed ten times each."""

import argparse
import io
import itertools
import secrets
import tempfile
import threading
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from sqlalchemy import select

from benchmarks import machine
from benchmarks.harness.exports import check_export, run_export
from benchmarks.harness.server import FormClient, Server, researcher, wait_until
from benchmarks.harness.studies import make_study
from commonwhy.annotation.access.credentials import issue_link, set_password
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.schema import annotators, history, judgments, tasks

ANNOTATORS, ITEMS_EACH, KILLS = 50, 100, 10


def until_answered(request, retries):
    """As a person presses Enter again after an error, with the same answers."""
    for _ in range(600):
        try:
            return request()
        except httpx.TransportError:
            retries.append(1)
            time.sleep(0.5)
    raise TimeoutError("the server stayed away")


def measure(location, folder):
    database, study, password = Database(location), secrets.token_hex(4), secrets.token_hex()
    made = make_study(database, 600, study, raters=3)
    set_password(database, password)
    acknowledged, exports, retries, done = [], [], [], threading.Event()
    # Saves are let through in shares, or they could all be over before the first export is.
    permits, share = threading.Semaphore(0), ANNOTATORS * ITEMS_EACH // (KILLS + 1)
    killed_exports = 0

    def annotate(name, client):
        item = until_answered(client.item, retries)
        for yes in itertools.islice(itertools.cycle([True, False, False]), ITEMS_EACH):
            permits.acquire()
            following = until_answered(lambda: client.answer(item, yes), retries)  # noqa: B023
            acknowledged.append((name, item["key"], yes, 3 * len(item["concepts"]) or 1))
            item = following

    def export(client):
        while not done.is_set():
            saves = len(acknowledged)
            response = until_answered(
                lambda: client.get(f"/download/private.zip?study={study}"), []
            )
            check_export(zipfile.Path(io.BytesIO(response.raise_for_status().content)), saves)
            exports.append(saves)

    run_export(location, study, folder)
    with Server(location, "--no-models") as server, ThreadPoolExecutor(ANNOTATORS + 1) as pool:
        names = [f"rater {number}" for number in range(ANNOTATORS)]
        clients = {
            n: FormClient(server.url, issue_link(database, "personal", n, study)) for n in names
        }
        exporting = pool.submit(export, researcher(server.url, password))
        working = [pool.submit(annotate, *pair) for pair in clients.items()]
        try:
            for kill in range(1, KILLS + 1):
                permits.release(share // 2)
                goal = len(exports) + 1
                wait_until(lambda goal=goal: len(exports) >= goal or exporting.done(), 600)
                killed_exports += run_export(location, study, folder, kill_at=kill)
                check_export(folder)
                permits.release(share - share // 2)
                due = kill * share - share // 4
                wait_until(lambda due=due: len(acknowledged) >= due, 600)
                server.kill()
                server.start()
        finally:
            permits.release(ANNOTATORS * ITEMS_EACH)
            done.set()
        for future in working:
            future.result()
        exporting.result()

    run_export(location, study, folder)
    check_export(folder, len(acknowledged))
    with database.reading() as connection:
        same_task = (tasks.c.annotator == history.c.annotator) & (tasks.c.item == history.c.item)
        saves = connection.execute(
            select(annotators.c.name, tasks.c.key, history.c.answers)
            .select_from(history.join(annotators).join(tasks, same_task))
            .where(history.c.study == made.id, tasks.c.study == made.id)
        )
        stored = Counter((name, key, answers[0][2], len(answers)) for name, key, answers in saves)
        standing = connection.execute(select(judgments).where(judgments.c.study == made.id)).all()
    sent = Counter(acknowledged)
    print(f"{machine()}; {database.url.get_backend_name()}")
    print(f"{len(acknowledged)} acknowledged, {KILLS} kills, {len(retries)} retries")
    print(f"{len(exports)} downloads checked; {killed_exports} killed exports left a whole one")
    print(f"lost: {(sent - stored).total()}; doubled or unasked: {(stored - sent).total()}")
    assert stored == sent
    assert len(exports) >= KILLS
    assert set(sent.values()) == {1}
    assert len(standing) == sum(size for *_, size in acknowledged)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="A scratch PostgreSQL database. Default: a temporary file.")
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args().db or str(Path(folder) / "studies.db"), Path(folder) / "export")
