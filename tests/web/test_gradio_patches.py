"""Gradio's private parts are touched in one file, and never in vain."""

import re
import subprocess
import sys

import gradio as gr
import pytest

from benchmarks.harness.server import ROOT
from commonwhy.web.server import gradio_patches
from commonwhy.web.server.gradio_patches import PatchError


def test_one_file_touches_them():
    private = re.compile(r"\._queue\b|\"_queue\"|gradio\.(context|queueing|utils|data_classes)")
    sources = (ROOT / "commonwhy/web").rglob("*.py")
    touching = [path.name for path in sources if private.search(path.read_text(encoding="utf-8"))]
    assert touching == ["gradio_patches.py"]


def test_importing_the_pages_installs_no_import_hook():
    script = (
        "import sys; n = len(sys.meta_path); import commonwhy.web; exit(len(sys.meta_path) - n)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


def test_a_renamed_attribute_is_an_error():
    blocks = gr.Blocks(analytics_enabled=False)
    del blocks._queue.sleep_when_free
    with pytest.raises(PatchError, match="sleep_when_free"):
        gradio_patches.before_mounting(blocks)


def test_a_page_with_another_head_is_an_error():
    with pytest.raises(PatchError, match="data-gradio-mode"):
        gradio_patches._with_our_head(b'<script>const root = "x";</script>', "./")
