"""What an export finds in its folder: drafts that were filled in, and files that must not stay."""

from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

import ijson

from commonwhy.annotation.store.records import Study
from commonwhy.annotation.studies.archive import FORMAT
from commonwhy.core.errors import UserError

_COMMENTS = {".md": "<!-- {} -->\n", ".tex": "% {}\n"}


def stamped(draft: str, suffix: str) -> str:
    """With a last line by which a later export can tell whether it was edited."""
    stamp = f"commonwhy tells edits by this checksum: {_sum(draft)}"
    return draft + _COMMENTS[suffix].format(stamp)


def stamp_of_plain_methods(text: str) -> str:
    """A line of methods.tex. Plain text has no comments, and would carry its stamp into a paper."""
    return _COMMENTS[".tex"].format(f"The checksum of methods.txt: {_sum(text)}")


def was_edited(path: Path) -> bool:
    """A draft with no stamp counts as edited. An editor's line ends and wrapping are no edit."""
    if not path.is_file():
        return False
    text = _read(path)
    if path.suffix == ".txt":
        latex = path.with_name("methods.tex")
        return not latex.is_file() or stamp_of_plain_methods(text).strip() not in _read(latex)
    draft = text.rstrip().rpartition("\n")[0] + "\n"
    return stamped(draft, path.suffix).split() != text.split()


def spare_name(path: Path, tag: str) -> str:
    """Such as datasheet-new.md. It is never that of an edited file."""
    stems = (f"{path.stem}-{tag}" + (f"-{n}" if n > 1 else "") for n in count(1))
    return next(one for one in map(path.with_stem, stems) if not was_edited(one)).name


def holds_a_copy(path: Path, study: Study) -> bool:
    """Whether this is the study's own study.json. That of another may be its only copy."""
    with suppress(OSError, ijson.JSONError), path.open("rb") as file:
        if FORMAT.encode() not in file.read(100):
            return False
        file.seek(0)
        if next(ijson.items(file, "study.created_at", use_float=True), None) != study.created_at:
            raise UserError(
                f"{path} is a private copy of another study, with its raters' names. "
                "Move it, or export to another folder."
            )
    return path.is_file()


def _sum(text: str) -> str:
    return sha256("".join(text.split()).encode()).hexdigest()[:12]


def _read(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig", "replace")
