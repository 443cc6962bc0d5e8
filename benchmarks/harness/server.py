"""A real server process on loopback, and a client that talks to it as the judging form does."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from benchmarks.harness.studies import answers_for

ROOT = Path(__file__).parent.parent.parent


class Server:
    def __init__(self, database, *options, env=None, checkout=ROOT):
        self._command = [sys.executable, "app.py", "--db", str(database), *map(str, options)]
        self._env, self._checkout, self.port = env, checkout, 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        """A second start takes the same port."""
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*self._command, "--port", str(self.port)],
            cwd=self._checkout,
            env=self._env,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        announced = re.search(r":(\d+)/", self.process.stdout.readline())
        assert announced, self.log()
        self.port = int(announced[1])
        httpx.get(f"{self.url}/favicon.ico", timeout=120).raise_for_status()
        return self

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        children = psutil.Process(self.process.pid).children(recursive=True)
        self.kill()
        for child in children:
            child.kill()


class FormClient:
    """An annotator's browser, less the drawing. It keeps every response's text."""

    def __init__(self, url, token, **query):
        self.http = httpx.Client(base_url=url, timeout=120, follow_redirects=True)
        page = self.http.get(f"/join/{token}", params=query).raise_for_status()
        self.received, self.study = [page.text], int(page.url.params["study"])

    def post(self, **step):
        return self.http.post("/judge/step", json={"study": self.study, **step})

    def step(self, **step):
        response = self.post(**step).raise_for_status()
        self.received.append(response.text)
        return response.json()

    def item(self):
        return self.step()["screen"]["item"]

    def answer(self, item, yes=True):
        """Return the next item."""
        return self.step(submission=submission_for(item, yes))["screen"]["item"]


def submission_for(item, yes):
    given = answers_for(item["kind"], item["concepts"], bool(item["references"]), yes)
    answers = [vars(answer) for answer in given]
    return {"key": item["key"], "revision": item["revision"], "answers": answers}


def researcher(url, password):
    client = httpx.Client(base_url=url, timeout=300)
    assert client.post("/login", data={"password": password}).status_code == 303
    return client


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
