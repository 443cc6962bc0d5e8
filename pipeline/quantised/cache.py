"""What is converted once is kept in the cache. It is used only while it is whole."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

import xxhash
from filelock import FileLock

from commonwhy.core.atomic import replacing
from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.folders import cache_folder
from commonwhy.pipeline.cards import weights_hash
from commonwhy.pipeline.runtime import hub

Value = TypeVar("Value")

_CHECKSUMS = "checksums.json"


def cached_path(kind: str, key: str) -> Path:
    return cache_folder() / kind / hashlib.sha256(key.encode()).hexdigest()[:24]


def model_identity(folder: Path) -> str:
    """What tells a base model from any other. In a user's folder, the config can change too."""
    if revision := hub.revision_of(folder):
        return revision
    config = hashlib.sha256((folder / "config.json").read_bytes()).hexdigest()[:8]
    return f"local weights {_kept_weights_hash(folder)}, config {config}"


def _kept_weights_hash(folder: Path) -> str:
    """Gigabytes take seconds to hash, so they are read again only once a file is touched."""
    files = sorted([*folder.glob("*.safetensors"), *folder.glob("*.bin")])
    stamps = repr([(str(path.absolute()), _stamp(path)) for path in files])
    try:
        return cached_json("hashes", stamps, lambda: weights_hash(folder))
    except ModelUnavailableError:
        # A GPU needs no cache, and weights that can't be read are no fault of the cache's.
        return weights_hash(folder)


def is_whole(folder: Path) -> bool:
    """Whether each file has the bytes that it was written with."""
    try:
        written = json.loads((folder / _CHECKSUMS).read_bytes())
        checks = [_is_as_written(folder / name, **file) for name, file in written.items()]
        return bool(checks) and all(checks)
    except (OSError, ValueError, AttributeError, TypeError):
        return False


def ensure_whole(folder: Path, write: Callable[[Path], None]) -> Path:
    """If the folder is missing or damaged, `write` fills a new one, which then takes its place."""
    if is_whole(folder):
        return folder
    try:
        with FileLock(f"{folder}.lock"):
            if not is_whole(folder):  # Another process may have made it meanwhile.
                _make(folder, write)
    except OSError as error:
        raise ModelUnavailableError(
            f"Could not write to the cache in {folder.parent}: {error.strerror or error}. "
            "Make room there, or set COMMONWHY_CACHE to another folder."
        ) from error
    return folder


def cached_json(kind: str, key: str, make: Callable[[], Value]) -> Value:
    """A small result that takes long to work out. `key` has all that it depends on."""

    def write(folder: Path) -> None:
        (folder / kind).write_text(json.dumps(make()))

    value: Value = json.loads((ensure_whole(cached_path(kind, key), write) / kind).read_bytes())
    return value


def _make(folder: Path, write: Callable[[Path], None]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with replacing(folder, only_writer=True) as partial:
        partial.mkdir()
        write(partial)
        written = {path.name: _sealed(path) for path in partial.iterdir()}
        (partial / _CHECKSUMS).write_text(json.dumps(written))


def _sealed(path: Path) -> dict[str, str]:
    # After a power cut, a file that had not reached the disk can have its stamp but not its bytes.
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    return {"stamp": _stamp(path), "checksum": _checksum(path, _stamp(path))}


def _is_as_written(path: Path, stamp: str, checksum: str) -> bool:
    """As in git, only a file that has been touched or copied since is read through."""
    return _stamp(path) == stamp or _checksum(path, _stamp(path)) == checksum


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@cache
def _checksum(path: Path, _stamp: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
