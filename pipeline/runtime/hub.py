"""Get a base model from the Hugging Face hub or from a folder."""

import io
import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError
from tqdm import tqdm

from commonwhy.core.errors import DownloadError, UserError, first_line
from commonwhy.core.progress import Notify

# Hub repositories also hold the same weights for other frameworks, several times the size.
_WEIGHTS = ["model*.safetensors"]
_SMALL_FILES = ["*.json", "*.model", "vocab.txt", "merges.txt", "*.jinja"]
_SUBFOLDERS = ["*/*"]

# Given a folder with all but the weights, and their bytes, it may refuse the download by raising.
Check = Callable[[Path, int], None]


def fetch(
    name: str, revision: str | None = None, notify: Notify | None = None, check: Check | None = None
) -> Path:
    """Return the folder that holds the model, downloading it if it isn't in the cache."""
    if Path(name).is_dir():
        return Path(name)
    cached = _cached(name, revision) if revision else None
    if cached:
        return cached
    try:
        return _download(name, revision, notify, check)
    except UserError:
        raise
    # The hub's client raises its own errors, its HTTP library's and the file system's.
    except Exception as error:
        if revision is None and (cached := _newest_cached(name)):
            return cached
        raise DownloadError(_what_to_do(name, error), name) from error


def _download(name: str, revision: str | None, notify: Notify | None, check: Check | None) -> Path:
    """The small files come first, since they may show that the weights are not worth getting."""
    bar = _reporting_bar(name, notify) if notify else None
    get = partial(snapshot_download, name, ignore_patterns=_SUBFOLDERS, tqdm_class=bar)
    folder = Path(get(revision=revision, allow_patterns=_SMALL_FILES))
    if _cached(name, folder.name):
        return folder
    listed = snapshot_download(
        name,
        revision=folder.name,
        allow_patterns=_WEIGHTS,
        ignore_patterns=_SUBFOLDERS,
        tqdm_class=bar,
        dry_run=True,
    )
    if not listed:
        raise DownloadError(f"The model {name} has no safetensors weights.", name)
    if check:
        check(folder, sum(file.file_size or 0 for file in listed))
    missing = sum(file.file_size or 0 for file in listed if file.will_download)
    if missing > (free := shutil.disk_usage(folder).free):
        raise DownloadError(
            f"The model {name} takes {missing / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free in "
            f"{constants.HF_HUB_CACHE}. Make room there, or set HF_HOME to another folder.",
            name,
        )
    return Path(get(revision=folder.name, allow_patterns=_WEIGHTS))


def _what_to_do(name: str, error: Exception) -> str:
    if isinstance(error, GatedRepoError):
        return (
            f"The model {name} is gated. Accept its licence at https://huggingface.co/{name}, "
            "then log in with `hf auth login`, or set HF_TOKEN."
        )
    if isinstance(error, RepositoryNotFoundError):
        return (
            f"Could not get the model {name}, which is neither a folder nor on the hub. "
            "Check the name. For a private model, log in with `hf auth login`."
        )
    return (
        f"Could not get the model {name} ({first_line(error)}). Check the name and the "
        "connection to huggingface.co, then run `commonwhy data models`, or copy the model "
        "from another machine's Hugging Face cache."
    )


def revision_of(folder: Path) -> str | None:
    """The hub commit of a folder in any Hugging Face cache, or None for a user's own folder."""
    folder = folder.resolve()
    snapshots = folder.parent
    in_cache = snapshots.name == "snapshots" and snapshots.parent.name.startswith("models--")
    return folder.name if in_cache else None


def _cached(name: str, revision: str) -> Path | None:
    """A finished download, found without a request."""
    try:
        folder = Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=_SMALL_FILES + _WEIGHTS,
                ignore_patterns=_SUBFOLDERS,
                local_files_only=True,
            )
        )
    except (OSError, ValueError):
        return None
    files = {path.name for path in folder.iterdir()}
    has_tokenizer = bool(files & {"tokenizer.json", "vocab.txt"})
    return folder if has_tokenizer and files >= {"config.json", *_weight_files(folder)} else None


def _weight_files(folder: Path) -> set[str]:
    """A large model comes in several, which an index lists."""
    index = folder / "model.safetensors.index.json"
    if not index.is_file():
        return {"model.safetensors"}
    return set(json.loads(index.read_bytes())["weight_map"].values())


def _newest_cached(name: str) -> Path | None:
    """A download at a pinned revision leaves no record of which one is the main branch."""
    snapshots = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots")
    newest_first = sorted(snapshots.glob("*"), key=lambda path: -path.stat().st_mtime)
    return next(filter(None, (_cached(name, path.name) for path in newest_first)), None)


def _reporting_bar(name: str, notify: Notify) -> Any:
    class ReportingBar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            # The hub also counts files, and bytes on the wire, in bars of their own.
            self._of_file_bytes = options.get("unit") == "B" and not str(
                options.get("desc")
            ).startswith("Downloading bytes")
            super().__init__(*args, **{**options, "disable": False, "file": io.StringIO()})

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self._of_file_bytes and self.n:
                total = f" of {self.total / 1e6:,.0f}" if self.total else ""
                notify(f"Downloading {name}: {self.n / 1e6:,.0f}{total} MB")

    return ReportingBar
