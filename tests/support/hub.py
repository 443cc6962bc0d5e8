"""A mock of the Hugging Face hub, which serves one folder as every model."""

import hashlib
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

from huggingface_hub import constants

from tests.support.serving import local_site

COMMIT = "c" * 40


@contextmanager
def mock_hub(monkeypatch, folder, cache, weight_bytes=None):
    """Yields the names of the files that are downloaded. It lacks lab/absent and gates lab/gated.

    `weight_bytes` is the size that it claims for the weights.
    """
    files, downloaded = {path.name: path.read_bytes() for path in folder.iterdir()}, []
    sizes = {name: len(content) for name, content in files.items()}
    if weight_bytes:
        sizes["model.safetensors"] = weight_bytes
    tree = [{"type": "file", "path": name, "size": sizes[name], "oid": name} for name in files]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.rpartition("/")[2]
            if "lab/absent" in self.path:
                self.answer(401, headers={"X-Error-Code": "RepoNotFound"})
            elif "/api/" in self.path:
                found = tree if "/tree/" in self.path else {"id": "lab/any", "sha": COMMIT}
                self.answer(200, json.dumps(found).encode())
            elif "lab/gated" in self.path:
                self.answer(401, headers={"X-Error-Code": "GatedRepo"})
            else:
                downloaded.extend([name] * (self.command == "GET"))
                tag = hashlib.sha256(files[name]).hexdigest()
                headers = {"ETag": tag, "X-Repo-Commit": COMMIT, "X-Linked-Size": sizes[name]}
                self.answer(200, files[name], headers)

        def do_HEAD(self):
            self.do_GET()

        def answer(self, status, body=b"", headers=()):
            self.send_response(status)
            for key, value in {"Content-Length": len(body), **dict(headers)}.items():
                self.send_header(key, value)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        def log_message(self, *_):
            pass

    with local_site(Handler) as address:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield downloaded
