"""What is converted once is kept in the cache. It is used only while it is whole."""

import hashlib
import json
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

import xxhash
from filelock import FileLock

from commonwhy.core.atomic import replacing
from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.folders import cache_folder

_CHECKSUMS = "checksums.json"


def cached_path(kind: str, key: str) -> Path:
    return cache_folder() / kind / hashlib.sha256(key.encode()).hexdigest()[:24]


def is_whole(folder: Path) -> bool:
    """Whether each file has the bytes that it was written with."""
    try:
        written = json.loads((folder / _CHECKSUMS).read_bytes())
        return all(_checksum(folder / name) == checksum for name, checksum in written.items())
    except (OSError, ValueError, AttributeError):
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
            f"Could not write to the cache in {folder.parent}: {error.strerror or error}."
        ) from error
    return folder


def _make(folder: Path, write: Callable[[Path], None]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with replacing(folder, only_writer=True) as partial:
        partial.mkdir()
        write(partial)
        checksums = {path.name: _checksum(path) for path in partial.iterdir()}
        (partial / _CHECKSUMS).write_text(json.dumps(checksums))


def _checksum(path: Path) -> str:
    status = path.stat()
    return _checksum_of_version(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@cache
def _checksum_of_version(path: Path, _version: tuple[int, ...]) -> str:
    """A process reads each file once, with a hash that keeps up with the memory."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
