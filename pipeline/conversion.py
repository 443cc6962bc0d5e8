"""Convert a generator to CTranslate2 int8, once, into the cache."""

import hashlib
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ctranslate2
from filelock import FileLock

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.folders import cache_folder
from commonwhy.pipeline import hub
from commonwhy.pipeline.cards import Card, read_card, weights_hash
from commonwhy.pipeline.models import load_trained

_CHILD = (
    "import sys; sys.path[:0] = sys.argv[4:];"
    "from commonwhy.pipeline.conversion import convert; convert(*sys.argv[1:4])"
)


def converted_generator(folder: Path, card: Card, base_folder: Path, report: hub.Report) -> Path:
    """The converted model's folder, which exists only once it is whole."""
    target = cache_folder() / "generators" / _cache_key(folder, card, base_folder)
    if not target.is_dir():
        report(f"Converting {card.base_model} for the CPU. This is done once.")
        # A child hands its gigabytes of fp32 weights back to the system when it ends.
        child = subprocess.run(
            [sys.executable, "-c", _CHILD, folder, base_folder, target, *sys.path],
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if child.returncode:
            killed = child.returncode < 0 or not child.stderr.strip()
            cause = "it was stopped" if killed else child.stderr.strip().splitlines()[-1]
            raise ModelUnavailableError(
                f"Could not convert {card.base_model} ({cause}). Check the free memory and the "
                f"space in {target.parent}, then run `commonwhy data models`."
            )
    return target


def convert(folder: str, base_folder: str, target: str) -> None:
    """The child's work. It holds the lock itself, since it can outlive a killed parent."""

    class Converter(ctranslate2.converters.TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_args: Any, **_options: Any) -> Any:
            card = read_card(Path(folder))
            return load_trained(Path(folder), card, Path(base_folder))

    with FileLock(f"{target}.lock"):
        if Path(target).is_dir():
            return
        partial = Path(f"{target}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        Converter(base_folder).convert(str(partial), quantization="int8")
        partial.rename(target)


def _cache_key(folder: Path, card: Card, base_folder: Path) -> str:
    base = card.base_revision or weights_hash(base_folder)
    runtime = version("ctranslate2").partition(".")[0]
    return hashlib.sha256(f"{base} {weights_hash(folder)} {runtime}".encode()).hexdigest()[:24]
