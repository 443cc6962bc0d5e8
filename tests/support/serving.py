"""Web sites and a proxy on loopback, and a command run in two processes."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from benchmarks.harness.server import ROOT, wait_until
from tests.support import need


@contextmanager
def local_site(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def framing_site(url):
    """Another origin, whose page shows this address in a frame."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="{url}" width="1100" height="700"></iframe>'.encode())

        def log_message(self, *_):
            pass

    return local_site(Handler)


@contextmanager
def nginx_before(url, folder, passes_host=False):
    """nginx with the manual's `location` for a demo. Yields the address that visitors get."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    need(program, "no nginx on PATH")
    manual = (ROOT / "docs/guides/hosting.md").read_text(encoding="utf-8")
    location = re.search(r"```nginx\n(location .*?)```", manual, re.DOTALL)[1]
    location, port = location.replace("127.0.0.1:7860", urlsplit(url).netloc), free_port()
    if passes_host:
        location = location.replace("}", "proxy_set_header Host $http_host; }")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        f"http {{ access_log off; {paths} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port))
            yield f"http://127.0.0.1:{port}/commonwhy/"
        finally:
            process.terminate()


def launch_two(*arguments):
    """Run a command in two CPU processes. Without a GPU, --multi_gpu falls back to them."""
    port = free_port()
    launcher = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
    options = ["--num_processes", 2, "--main_process_ip", "127.0.0.1", "--main_process_port", port]
    command = [*launcher, *options, "-m", "commonwhy", *arguments]
    env = {**os.environ, "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    done = subprocess.run(
        list(map(str, command)), cwd=ROOT, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done
