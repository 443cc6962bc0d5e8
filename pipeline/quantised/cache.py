"""What is converted once is kept in the cache, and exists there only when it is whole."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from commonwhy.core.atomic import replacing
from commonwhy.core.folders import cache_folder


def cached_path(kind: str, key: str) -> Path:
    return cache_folder() / kind / hashlib.sha256(key.encode()).hexdigest()[:24]


@contextmanager
def building(target: Path) -> Iterator[Path | None]:
    """A place to write the file or folder in, or None if another process has made it meanwhile."""
    with FileLock(f"{target}.lock"):
        if target.exists():
            yield None
            return
        with replacing(target, only_writer=True) as partial:
            yield partial
