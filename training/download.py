"""Download ComVE at a pinned commit, checking each file's hash."""

from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote

import pooch

from commonwhy.core.errors import UserError, first_line

COMVE_URL = (
    "https://raw.githubusercontent.com/wangcunxiang/"
    "SemEval2020-Task4-Commonsense-Validation-and-Explanation/"
    "c55b1a9e6cb66997675f85073e17a9522cf38c2c"
)


def pinned_hashes() -> dict[str, str]:
    lines = Path(__file__).with_name("comve.sha256").read_text(encoding="utf-8").splitlines()
    return {name: digest for digest, name in (line.split("  ", 1) for line in lines)}


def download_comve(
    folder: Path, url: str, hashes: Mapping[str, str], report: Callable[[str], None]
) -> None:
    """Fetch what is missing or damaged. A file appears only once its hash is right."""
    pooch.get_logger().setLevel("WARNING")
    for number, (name, digest) in enumerate(hashes.items(), start=1):
        report(f"{number}/{len(hashes)} {name}")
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
