"""Download ComVE and ConceptNet."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit

import httpx
from loky import BrokenProcessPool, ProcessPoolExecutor

from commonwhy.core.atomic import replacing
from commonwhy.core.errors import UserError, first_line
from commonwhy.core.progress import Notify
from commonwhy.pipeline.stages.graph.index import write_index

COMVE_URL = (
    "https://raw.githubusercontent.com/wangcunxiang/"
    "SemEval2020-Task4-Commonsense-Validation-and-Explanation/"
    "c55b1a9e6cb66997675f85073e17a9522cf38c2c"
)
_CONCEPTNET_URL = (
    "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz"
)
# After this, a child whose parent was killed ends by itself.
_IDLE_SECONDS = 10
_TIMEOUT_SECONDS = 30
_FAILURES = (httpx.HTTPError, httpx.InvalidURL, OSError)


def pinned_hashes() -> dict[str, str]:
    lines = Path(__file__).with_name("comve.sha256").read_text(encoding="utf-8").splitlines()
    return {name: digest for digest, name in (line.split("  ", 1) for line in lines)}


def download_comve(folder: Path, url: str, hashes: Mapping[str, str], notify: Notify) -> None:
    """Fetch what is missing or damaged. A file appears only once its hash is right."""
    for number, (name, digest) in enumerate(hashes.items(), start=1):
        notify(f"{number}/{len(hashes)} {name}")
        if (path := folder / name).is_file() and _sha256(path) == digest:
            continue
        try:
            with replacing(path) as partial:
                _download(f"{url.rstrip('/')}/{quote(name)}", partial, lambda _: None)
                if _sha256(partial) != digest:
                    raise UserError(f"{name} from {url} is not the pinned file: its hash differs.")
        except _FAILURES as error:
            raise UserError(
                f"Could not download {name} ({first_line(error)}). Try again, or clone the "
                "task's repository and pass it as --data."
            ) from error


def download_conceptnet(url: str | None, index: Path, notify: Notify) -> int:
    """Index the dump's English edges and return their number. The dump itself is not kept."""
    url = url or os.environ.get("COMMONWHY_CONCEPTNET_URL") or _CONCEPTNET_URL
    index.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=index.parent) as folder:
        name = PurePosixPath(urlsplit(url).path).name
        dump = Path(folder, name or "dump")
        try:
            _download(url, dump, lambda size: notify(f"Downloading ConceptNet: {size}"))
        except _FAILURES as error:
            raise UserError(
                f"Could not download ConceptNet ({first_line(error)}). Try again, or get {name} "
                "another way and pass it as --graph."
            ) from error
        notify("Indexing the English edges. This takes a few minutes.")
        # In a server's own process, this would stall annotators' saves.
        try:
            with ProcessPoolExecutor(1, timeout=_IDLE_SECONDS) as child:
                edges: int = child.submit(write_index, dump, index).result()
        except BrokenProcessPool as error:
            raise UserError("The indexing was stopped, perhaps for lack of memory.") from error
        return edges


def _download(url: str, target: Path, notify: Notify) -> None:
    with (
        httpx.stream("GET", url, follow_redirects=True, timeout=_TIMEOUT_SECONDS) as response,
        target.open("wb") as file,
    ):
        total = int(response.raise_for_status().headers.get("Content-Length", 0))
        of_total = f" of {total / 1e6:,.0f}" if total else ""
        for chunk in response.iter_bytes():
            file.write(chunk)
            notify(f"{response.num_bytes_downloaded / 1e6:,.0f}{of_total} MB")


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
