"""Read a TOML file that puts a system together."""

import tomllib
from pathlib import Path

from pydantic import Field, ValidationError

from commonwhy.core.errors import UserError, first_line
from commonwhy.core.validation import first_fault
from commonwhy.pipeline.cards import Frozen

_MOST_BYTES = 100_000


class SystemFile(Frozen):
    like: str | None = None
    conceptor: str | None = None
    generator: str | None = None
    instruction: str | None = None
    examples: tuple[tuple[str, str], ...] | None = None
    prompt: str | tuple[str, ...] | None = Field(default=None, min_length=1)
    typed_prompt: str | tuple[str, ...] | None = Field(default=None, min_length=1)
    fallback_prompt: str | tuple[str, ...] | None = None
    bonus: float | None = None
    max_new_tokens: int | None = None
    temperature: float | None = None
    seed: int | None = None
    bits: int | None = None
    timeout: float | None = None

    def chat_settings(self) -> dict[str, object]:
        """Those that the file sets, under their names in a card."""
        given = self.model_dump(exclude_none=True, exclude={"like", "conceptor", "generator"})
        if self.prompt:
            # Another's fallback would not match the examples that go with this prompt.
            given.setdefault("fallback_prompt", ())
        for name in {"prompt", "typed_prompt", "fallback_prompt"} & given.keys():
            texts = given.pop(name)
            given[f"{name}s"] = (texts,) if isinstance(texts, str) else texts
        return given


def read_system_file(path: Path) -> SystemFile:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise UserError(f"{path.name} is over {_MOST_BYTES // 1000} kB, a system file's limit.")
        return SystemFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        raise wrong_setting(path, error) from None
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(
            f"Could not read {path.name} as TOML in UTF-8: {first_line(error)}."
        ) from None


def wrong_setting(path: Path, error: ValidationError) -> UserError:
    if unknown := [one["loc"][0] for one in error.errors() if one["type"] == "extra_forbidden"]:
        known = ", ".join(SystemFile.model_fields)
        return UserError(f"{path.name} has an unknown setting, {unknown[0]}. Use {known}.")
    # The rest of the place would name the types that were tried.
    wrong = first_fault(error, place=str(error.errors()[0]["loc"][0]))
    return UserError(f"{path.name} has a wrong setting, {wrong}.")
