"""What is known of a chat model before its weights are downloaded."""

import shutil
from types import SimpleNamespace

import pytest

from commonwhy.pipeline.runtime import hub
from tests.support.hub import COMMIT, mock_hub
from tests.support.tiny import NONSENSE

WEIGHTS = "model.safetensors"


def explaining(name):
    return "explain", NONSENSE, "--system", f"hf:{name}", "--device", "cpu"


def test_a_suitable_model_is_downloaded_once(like_best, run, tmp_path, monkeypatch):
    with mock_hub(monkeypatch, like_best / "chat", tmp_path) as downloaded:
        assert "is ready" in run("data", "models", "--system", "hf:lab/chat", "--device", "cpu")
        assert hub.revision_of(hub.fetch("lab/chat")) == COMMIT
    assert sorted(downloaded) == sorted(path.name for path in (like_best / "chat").iterdir())


@pytest.mark.parametrize(
    ("base", "cause"),
    [("generator", "its architecture is t5"), ("conceptor", "has no chat template")],
)
def test_another_kind_of_model_is_refused(base, cause, tiny_bases, refused, tmp_path, monkeypatch):
    with mock_hub(monkeypatch, tiny_bases / base, tmp_path) as downloaded:
        assert cause in refused(*explaining("lab/other"))
    assert "config.json" in downloaded
    assert WEIGHTS not in downloaded


@pytest.mark.parametrize("in_a_batch", [False, True])
def test_a_model_too_large_for_the_machine_is_refused(
    in_a_batch, like_best, refused, tmp_path, monkeypatch
):
    command, statement, *options = explaining("lab/huge")
    (tmp_path / "in.csv").write_text(f"statement\n{statement}\n")
    batch = ["--input", tmp_path / "in.csv", "--output", tmp_path / "out.csv"]
    with mock_hub(monkeypatch, like_best / "chat", tmp_path, 40 * 10**12) as downloaded:
        message = refused(command, *(batch if in_a_batch else [statement]), *options)
    assert "lab/huge needs 13500.0 GB of memory on cpu, which has" in message
    assert WEIGHTS not in downloaded


def test_a_model_too_large_for_the_disk_is_refused(like_best, refused, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5e8))
    with mock_hub(monkeypatch, like_best / "chat", tmp_path, 10**9) as downloaded:
        assert "takes 1.0 GB, and 0.5 GB are free" in refused(*explaining("lab/chat"))
    assert WEIGHTS not in downloaded


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("lab/gated", "Accept its licence at https://huggingface.co/lab/gated, then log in"),
        ("lab/absent", "neither a folder nor on the hub"),
    ],
)
def test_a_refusal_by_the_hub_gets_its_own_advice(
    name, advice, like_best, refused, tmp_path, monkeypatch
):
    with mock_hub(monkeypatch, like_best / "chat", tmp_path):
        message = refused(*explaining(name))
    assert advice in message
    assert "connection" not in message
