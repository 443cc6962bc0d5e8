"""A study's rubric, from a preset's name or a TOML file."""

from pathlib import Path

from commonwhy.annotation.rubrics.rubric import PRESETS, Rubric
from commonwhy.core.errors import UserError, name_some
from commonwhy.files.reading import read_text


def read_rubric(name_or_path: str | Path) -> Rubric:
    if isinstance(name_or_path, str) and name_or_path.lower() in PRESETS:
        return Rubric.named(name_or_path.lower())
    path = Path(name_or_path).expanduser()
    if not path.exists():
        raise UserError(
            f"The rubric {str(name_or_path)!r} is neither a file nor one of {name_some(PRESETS)}."
        )
    return Rubric.from_toml(read_text(path), path.name)
