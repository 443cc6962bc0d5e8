"""A mock of an OpenAI-compatible server, and the small real chat model."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest

from commonwhy.pipeline.runtime import hub
from tests.support.serving import local_site

SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-not-a-real-key-1234567890"


def small_chat_folder():
    """Downloaded at one revision, which then also serves if the hub can't list the newest."""
    return hub.fetch(SMALL_CHAT_MODEL, "12fd25f77366fa6b3b4b768ec3050bf629380bac")


def small_chat_system():
    small_chat_folder()
    return f"hf:{SMALL_CHAT_MODEL}"


def completion(text, finish_reason="stop"):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"content": text}}
    return 200, {"model": "mock-2026", "choices": [choice]}


def failure(status, message, **more):
    return status, {"error": {"message": message, **more}}


@contextmanager
def mock_server(answer, retry_after_ms="1"):
    """Yields the environment that names it, and the requests that it got.

    `answer(question, request)` gives a reply's text, a status with a body, or None to hang.
    """
    requests, closing = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({**request, "authorization": self.headers["Authorization"]})
            found = answer(request["messages"][-1]["content"], request)
            if found is None:
                closing.wait(60)
                return
            status, body = completion(found) if isinstance(found, str) else found
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", retry_after_ms)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with local_site(Handler) as url:
        try:
            yield {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": KEY}, requests
        finally:
            closing.set()


@contextmanager
def demo_of_a_mock(answer, **site):
    """A demo in this process, whose first system is `openai:mock`. Yields its address."""
    from commonwhy.pipeline.runtime.served import ServedSystems
    from commonwhy.web.server.app import WebServer
    from commonwhy.web.server.site import Site

    with mock_server(answer) as (env, _), pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        served = ServedSystems("openai:mock", "openai:other", device="cpu", public=True)
        server = WebServer(Site(None, served, None, **site), "127.0.0.1", 0)
        server.start()
        try:
            yield server.url
        finally:
            server.stop()
