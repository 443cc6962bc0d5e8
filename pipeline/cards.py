"""The card beside each set of trained weights: what it sits on and how it was made."""

import hashlib
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from commonwhy.core.errors import UserError

Stage = Literal["validator", "conceptor", "generator"]
STAGES: tuple[Stage, ...] = get_args(Stage)
ProbabilityKind = Literal["sigmoid", "softmax"]
CARD_FILE = "card.json"
CARD_FORMAT = 1


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class ValidatorSettings(Frozen):
    stage: Literal["validator"] = "validator"
    # Platt scaling of the model's score, fitted on dev.
    scale: float = 1.0
    shift: float = 0.0


class ConceptorSettings(Frozen):
    stage: Literal["conceptor"] = "conceptor"
    probability: ProbabilityKind
    template: int = 0
    # Added to every logit, so that a sigmoid starts near the true share of words that are labels.
    shift: float = 0.0


class GeneratorSettings(Frozen):
    stage: Literal["generator"] = "generator"
    instruction: str = ""
    beams: int = Field(default=4, ge=2)
    max_new_tokens: int = 48
    # Offer every beam as a candidate, and pass over those that repeat the statement.
    picks: bool = False


Settings = ValidatorSettings | ConceptorSettings | GeneratorSettings


class Card(Frozen):
    format: int = CARD_FORMAT
    base_model: str
    base_revision: str | None
    weights: Literal["lora", "full"]
    settings: Settings
    data: str
    recipe: str
    hyperparameters: dict[str, JsonValue]
    seed: int
    command: str
    dev_score: dict[str, JsonValue]
    versions: dict[str, str]


class _Format(BaseModel):
    format: int


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    try:
        saved = path.read_bytes()
        if _Format.model_validate_json(saved).format > CARD_FORMAT:
            raise UserError(f"{folder} was trained with a newer commonwhy. Upgrade to use it.")
        return Card.model_validate_json(saved)
    except (OSError, ValidationError) as error:
        raise UserError(f"{path} is not a card that `commonwhy train` wrote.") from error


def write_card(folder: Path, card: Card) -> None:
    (folder / CARD_FILE).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def weights_hash(folder: Path) -> str:
    """Identify a stage's weights by their bytes."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as weights:
            digest.update(hashlib.file_digest(weights, "sha256").digest())
    return digest.hexdigest()[:16]
