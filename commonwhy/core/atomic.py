"""Write aside, then rename, so that a kill or a full disk never leaves half a file."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from commonwhy.core.errors import UserError

# Always the same name, so that the next writer clears away what a killed one left.
_STAGING = ".commonwhy-partial"


@contextmanager
def replacing(target: Path, only_writer: bool = False) -> Iterator[Path]:
    """Give a path to write a file or a folder at. It takes the target's place once it is whole.

    The `only_writer`, who holds a lock, always gets the same path, and so clears away what a
    killed one left.
    """
    name = target.name if only_writer else f".{target.name}.{secrets.token_hex(4)}"
    partial = target.with_name(f"{name}.partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove(partial)
    try:
        yield partial
        partial.replace(target)
    finally:
        _remove(partial)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing_together(
    folder: Path, names: Sequence[str], outdated: Sequence[str] = ()
) -> Iterator[Path]:
    """Give a place to write the named files, and move them into the folder once all are whole.

    The first name leaves first and arrives last, so while it is there the set is complete. The
    `outdated` files leave with the old ones. Other files in the folder are left alone.
    """
    if taken := [name for name in names if (folder / name).is_dir()]:
        raise UserError(f"{folder / taken[0]} is a folder. Move it, or write somewhere else.")
    staging = folder / _STAGING
    try:
        staging.mkdir(parents=True, exist_ok=True)
        with ExitStack() as cleanup:
            lock = FileLock(staging / "lock").acquire(timeout=0)
            cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
            with lock:
                yield staging
                _swap(folder, staging, names, outdated)
    except Timeout as error:
        raise UserError(f"Another command is writing to {folder}. Let it finish.") from error
    except OSError as error:
        raise UserError(
            f"Could not write to {folder}: {error.strerror}. No file there was changed."
        ) from error


def _swap(folder: Path, staging: Path, names: Sequence[str], outdated: Sequence[str]) -> None:
    present = [name for name in (*names, *outdated) if (folder / name).exists()]
    moves = [(folder / name, staging / f"{name}.old") for name in present]
    moves += [(staging / name, folder / name) for name in reversed(names)]
    # A move can fail, as for a file that is open in Excel. Those before it are then undone.
    with ExitStack() as undo:
        for source, target in moves:
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()
