"""Download ComVE and ConceptNet."""

import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit

import pooch
from loky import BrokenProcessPool, ProcessPoolExecutor

from commonwhy.core.errors import UserError, first_line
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


def pinned_hashes() -> dict[str, str]:
    lines = Path(__file__).with_name("comve.sha256").read_text(encoding="utf-8").splitlines()
    return {name: digest for digest, name in (line.split("  ", 1) for line in lines)}


def download_comve(
    folder: Path, url: str, hashes: Mapping[str, str], notify: Callable[[str], None]
) -> None:
    """Fetch what is missing or damaged. A file appears only once its hash is right."""
    pooch.get_logger().setLevel("WARNING")
    for number, (name, digest) in enumerate(hashes.items(), start=1):
        notify(f"{number}/{len(hashes)} {name}")
        path = folder / name
        try:
            pooch.retrieve(f"{url.rstrip('/')}/{quote(name)}", digest, path.name, path.parent)
        except OSError as error:
            raise UserError(
                f"Could not download {name} ({first_line(error)}). Try again, or clone the "
                "task's repository and pass it as --data."
            ) from error
        except ValueError as error:
            raise UserError(f"{name} from {url} is not the pinned file: {error}") from error


def download_conceptnet(url: str | None, index: Path, notify: Callable[[str], None]) -> int:
    """Index the dump's English edges and return their number. The dump itself is not kept."""
    url = url or os.environ.get("COMMONWHY_CONCEPTNET_URL") or _CONCEPTNET_URL
    pooch.get_logger().setLevel("WARNING")
    index.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=index.parent) as folder:
        name = PurePosixPath(urlsplit(url).path).name
        try:
            dump = pooch.retrieve(url, None, name, folder, progressbar=_Progress(notify))
        except (OSError, ValueError) as error:
            raise UserError(
                f"Could not download ConceptNet ({first_line(error)}). Try again, or get {name} "
                "another way and pass it as --graph."
            ) from error
        notify("Indexing the English edges. This takes a few minutes.")
        # In a server's own process, this would stall annotators' saves.
        try:
            with ProcessPoolExecutor(1, timeout=_IDLE_SECONDS) as child:
                edges: int = child.submit(write_index, Path(dump), index).result()
        except BrokenProcessPool as error:
            raise UserError("The indexing was stopped, perhaps for lack of memory.") from error
        return edges


@dataclass
class _Progress:
    """What pooch asks of a progress bar."""

    notify: Callable[[str], None]
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        of_total = f" of {self.total / 1e6:,.0f}" if self.total else ""
        self.notify(f"Downloading ConceptNet: {self.done / 1e6:,.0f}{of_total} MB")

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
