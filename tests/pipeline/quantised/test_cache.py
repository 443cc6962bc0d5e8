import errno
import io
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
import torch

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.pipeline.cards import weights_hash
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.quantised import cache, encoder
from commonwhy.pipeline.quantised.linear import has_int8
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.models import load_merged
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import encode, load_tokenizer
from tests.support.tiny import NONSENSE, SENSIBLE, write_doubting_system

CONTENT = b"weights" * 100
KILLED = """
import os, pathlib, sys
from commonwhy.pipeline.quantised.cache import ensure_whole

def write(folder):
    (folder / "half").write_bytes(b"wei")
    os.kill(os.getpid(), 9)

ensure_whole(pathlib.Path(sys.argv[1]), write)
"""
needs_int8 = pytest.mark.skipif(not has_int8(torch.device("cpu")), reason="needs an x86 CPU")


def overwrite_a_byte(path):
    """The size and the time of the last change stay as they were."""
    status = path.stat()
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


DAMAGE = {
    "a byte changed": overwrite_a_byte,
    "cut short": lambda path: os.truncate(path, 10),
    "deleted": lambda path: path.unlink(),
}


class Writer:
    calls = 0

    def __call__(self, folder):
        self.calls += 1
        (folder / "weights").write_bytes(CONTENT)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_made_again(damage, tmp_path):
    entry, write = tmp_path / "entry", Writer()
    DAMAGE[damage](cache.ensure_whole(entry, write) / "weights")
    assert (cache.ensure_whole(entry, write) / "weights").read_bytes() == CONTENT
    assert write.calls == 2


@pytest.mark.parametrize("record", ["", "[]", "{}", '{"weights": 3}', '{"weights": {}}'])
def test_an_entry_with_a_damaged_record_is_not_trusted(record, tmp_path):
    entry = cache.ensure_whole(tmp_path / "entry", Writer())
    (entry / "checksums.json").write_text(record)
    assert not cache.is_whole(entry)


def test_an_entry_is_made_once_and_may_be_copied(tmp_path):
    write = Writer()
    with ThreadPoolExecutor(4) as pool:
        (entry,) = set(pool.map(cache.ensure_whole, [tmp_path / "entry"] * 4, [write] * 4))
    cache.ensure_whole(shutil.copytree(entry, tmp_path / "copy"), write)
    assert write.calls == 1


def test_a_kill_leaves_nothing_half_made(tmp_path):
    entry = tmp_path / "entry"
    assert subprocess.run([sys.executable, "-c", KILLED, entry], check=False).returncode
    assert list(tmp_path.rglob("half"))
    assert not entry.exists()
    assert (cache.ensure_whole(entry, Writer()) / "weights").read_bytes() == CONTENT
    assert not list(tmp_path.rglob("half"))


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelUnavailableError, match=r"Could not write.*COMMONWHY_CACHE"):
        cache.ensure_whole(tmp_path / "file" / "entry", Writer())


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model.bin"])
def test_local_weights_are_hashed_once_until_they_change(name, tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / name).write_bytes(CONTENT)
    monkeypatch.setattr(cache, "weights_hash", hashing := Mock(wraps=weights_hash))

    def expected():
        return f"local weights {weights_hash(tmp_path)}, config 44136fa3"

    assert [cache.model_identity(tmp_path) for _ in range(3)] == [expected()] * 3
    assert hashing.call_count == 1
    overwrite_a_byte(tmp_path / name)
    assert cache.model_identity(tmp_path) == expected()
    monkeypatch.setenv("COMMONWHY_CACHE", str(tmp_path / name / "no folder"))
    assert cache.model_identity(tmp_path) == expected()


@needs_int8
@pytest.mark.parametrize("room", [0, 100, 5000])
def test_a_disk_that_fills_while_an_encoder_is_saved_is_named(
    room, tiny_bases, tmp_path, monkeypatch
):
    class SmallDisk(io.BytesIO):
        def write(self, content):
            if self.tell() + len(content) > room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(content)

    save = torch.save
    monkeypatch.setenv("COMMONWHY_CACHE", str(tmp_path))
    monkeypatch.setattr(torch, "save", lambda tensors, _: save(tensors, SmallDisk()))
    with pytest.raises(ModelUnavailableError, match=r"No space left on device\. Make room there"):
        encoder.load_int8_encoder("conceptor", tiny_bases / "conceptor")


@needs_int8
@pytest.mark.parametrize("stage", ["validator", "conceptor"])
@torch.no_grad()
def test_a_kept_encoder_gives_exactly_what_a_freshly_rounded_one_does(
    stage, tiny_system, monkeypatch
):
    saved, runtime = find_system(str(tiny_system)).saved(stage), Runtime("cpu")
    base = runtime.fetch_base(saved.card)
    batch = encode(load_tokenizer(base), [NONSENSE, SENSIBLE])
    for adapter in (saved.folder, None):
        fresh = runtime.placed(load_merged(stage, base, adapter))(**batch).logits
        assert torch.equal(runtime.encoder(stage, base, adapter)(**batch).logits, fresh)
    monkeypatch.delattr(encoder, "load_merged")
    assert torch.equal(runtime.encoder(stage, base)(**batch).logits, fresh)


@needs_int8
def test_a_system_whose_whole_cache_is_damaged_gives_the_same_results(
    tiny_system, tmp_path, monkeypatch
):
    monkeypatch.setenv("COMMONWHY_CACHE", str(kept := tmp_path / "cache"))
    folder = write_doubting_system(tmp_path, tiny_system)
    shutil.copytree(tiny_system / "conceptor", folder / "conceptor")

    def results():
        system = open_system(str(folder), Runtime("cpu"))
        return system.validate([NONSENSE]), system.stages.load("conceptor").extract([NONSENSE], 3)

    first, files = results(), [path for path in kept.glob("*/*/*") if path.suffix != ".json"]
    kinds = {path.parent.parent.name for path in files}
    assert kinds == {"encoders", "decoders", "prefixes", "vocabularies", "hashes"}
    assert results() == first
    for path in files:
        path.write_bytes(bytes(path.stat().st_size))
    assert results() == first
