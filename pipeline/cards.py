"""The card beside each set of trained weights: what it sits on and how it was made."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    JsonValue,
    SerializeAsAny,
    ValidationError,
)

from commonwhy.core.errors import UserError, first_line
from commonwhy.core.validation import first_fault
from commonwhy.pipeline.old_cards import upgraded
from commonwhy.pipeline.stages import find_kind

Stage = Literal["validator", "conceptor", "generator", "scorer", "judge"]
STAGES: tuple[Stage, ...] = get_args(Stage)
Weights = Literal["lora", "full", "head", "none"]
CARD_FILE = "card.json"
CARD_FORMAT = 2


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Settings(Frozen):
    """Each kind of stage adds its own fields, in a subclass that lies beside it."""

    stage: Stage
    kind: str

    @property
    def asks(self) -> tuple[Stage, ...]:
        """The system's other stages that a judge is handed. No others are loaded for it."""
        return ()


def _of_its_kind(given: object) -> object:
    if isinstance(given, dict) and given.get("stage") in STAGES and "kind" in given:
        return find_kind(given["stage"], str(given["kind"])).settings.model_validate(given)
    if isinstance(given, dict):
        # So that the fault is the missing stage or kind, and not a field that they would explain.
        return {name: given[name] for name in Settings.model_fields if name in given}
    return given


# Read as the subclass that `kind` names, and written with all of its fields.
AnySettings = Annotated[SerializeAsAny[Settings], BeforeValidator(_of_its_kind)]
Own = TypeVar("Own", bound=Settings)


class Card(Frozen):
    format: int = CARD_FORMAT
    base_model: str
    base_revision: str | None
    weights: Weights
    settings: AnySettings
    data: str
    recipe: str
    hyperparameters: dict[str, JsonValue]
    seed: int
    command: str
    dev_score: dict[str, JsonValue]
    versions: dict[str, str]

    @property
    def model_name(self) -> str:
        """Where a folder lies on this machine is no business of a visitor's, or of a study's."""
        place = Path(self.base_model)
        return place.name if place.is_absolute() else self.base_model

    @property
    def runs_on_a_server(self) -> bool:
        return bool(getattr(self.settings, "remote", False))


@dataclass(frozen=True)
class SavedStage:
    """A stage's folder of weights, with its card."""

    folder: Path
    card: Card

    def settings(self, shape: type[Own]) -> Own:
        """The card's settings, as the stage's own class of them."""
        return shape.model_validate(self.card.settings)

    def with_card(self, **changes: object) -> "SavedStage":
        return replace(self, card=self.card.model_copy(update=changes))


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    try:
        saved = json.loads(path.read_bytes())
        match saved:
            case {"format": int(number)} if number > CARD_FORMAT:
                raise UserError(f"{folder} was trained with a newer commonwhy. Upgrade to use it.")
            case {"settings": dict()} if saved.get("format", 1) == 1:
                saved = upgraded(saved, path)
        return Card.model_validate(saved)
    except ValidationError as error:
        cause = first_fault(error)
        raise UserError(f"{path} is not a card that commonwhy can read ({cause}).") from error
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"Could not read {path}: {first_line(error)}.") from error


def write_card(folder: Path, card: Card) -> None:
    (folder / CARD_FILE).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def weights_hash(folder: Path) -> str:
    """Identify a stage's weights by their bytes."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")) or sorted(folder.glob("*.bin")):
        with path.open("rb") as weights:
            digest.update(hashlib.file_digest(weights, "sha256").digest())
    return digest.hexdigest()[:16]
