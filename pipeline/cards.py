"""The card beside each set of trained weights: what it sits on and how it was made."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, field_validator

from commonwhy.core.errors import UserError, first_line
from commonwhy.core.validation import first_fault

Stage = Literal["validator", "conceptor", "generator", "scorer", "judge"]
STAGES: tuple[Stage, ...] = get_args(Stage)
ProbabilityKind = Literal["sigmoid", "softmax"]
ConceptFilter = Literal["new", "content", "none"]
Pooling = Literal["mean", "max", "cls"]
Weights = Literal["lora", "full", "head", "none"]
Evidence = Literal["own_model", "makes_sense", "is_the_reason", "adds_nothing", "has_negation"]
CARD_FILE = "card.json"
CARD_FORMAT = 1


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class NliSettings(Frozen):
    """A validator or a scorer on an NLI model."""

    stage: Literal["validator", "scorer"]
    # Platt scaling of the model's score, fitted on dev.
    scale: float = 1.0
    shift: float = 0.0

    @property
    def kind(self) -> str:
        return f"nli-{self.stage}"


class HeadSettings(Frozen):
    """A validator or a scorer on frozen sentence embeddings (Markchom et al.)."""

    kind: ClassVar[str] = "markchom"
    stage: Literal["validator", "scorer"]
    pooling: Pooling
    name_model: str
    name_model_revision: str | None = None


class ConceptorSettings(Frozen):
    kind: ClassVar[str] = "masked-lm"
    stage: Literal["conceptor"] = "conceptor"
    probability: ProbabilityKind
    template: int | str = 0
    # The words that it learns to score: content words, or all of them as in the paper.
    labels: Literal["content", "all"] = "content"
    # Which of them it may offer. See `conceptor.MaskedConceptor`.
    filter: ConceptFilter = "new"
    # Added to every logit, so that a sigmoid starts near the true share of words that are labels.
    shift: float = 0.0


class GraphSettings(Frozen):
    """A conceptor that ranks a statement's neighbours in ConceptNet."""

    kind: ClassVar[str] = "graph"
    stage: Literal["conceptor"] = "conceptor"
    # The graph that it was trained on. The card's base revision is that graph's hash.
    graph_edges: int
    # Whether its features are measured against the statement's other candidates.
    standardised: bool = False
    # The relations that it has not learnt, whose edges it leaves out of any graph.
    left_out: tuple[str, ...] = ()


class GeneratorSettings(Frozen):
    kind: ClassVar[str] = "seq2seq"
    stage: Literal["generator"] = "generator"
    instruction: str = ""
    # Asks for a plain fact, where a generator has learnt to give one. The other instruction asks
    # for what ComVE's references hold, which is often just "not".
    fact_instruction: str = Field(default="", exclude_if=lambda text: not text)
    # The word before predicted concepts. A user's own follow "Concepts", so with another word
    # here the generator can learn to trust those more.
    cue: str = "Concepts"
    beams: int = Field(default=4, ge=2)
    max_new_tokens: int = 48
    # A beam's log-probability is divided by its length to this power. Under 1 favours short ones.
    length_penalty: float = 1.0
    # Offer the beams as candidates, less those that repeat the statement or each other.
    picks: bool = False


class OpinionSettings(Frozen):
    """How a chat model on this machine is asked about a statement that the validator doubts."""

    instruction: str
    # Statements, each with whether it makes sense.
    examples: tuple[tuple[str, bool], ...]
    # It is asked when the validator gives the likelier verdict less than this probability.
    asked_under: float = Field(gt=0.5, lt=1)
    # A logistic regression on the logits of the two, fitted on dev.
    validator_weight: float
    own_weight: float
    bias: float


class ReasonOpinionSettings(Frozen):
    """The same, for the reasons that the scorer doubts its choice among."""

    instruction: str
    # Statements, each with a reason and whether that shows why.
    examples: tuple[tuple[str, str, bool], ...]
    asked_under: float = Field(gt=0, lt=1)
    scorer_weight: float
    own_weight: float


class ChatSettings(Frozen):
    """A generator that prompts a chat model, which is the card's base model."""

    kind: ClassVar[str] = "chat"
    stage: Literal["generator"] = "generator"
    instruction: str
    # Questions with their answers.
    examples: tuple[tuple[str, str], ...]
    # Each gives one candidate. {statement} and {concepts} are filled in.
    prompts: tuple[str, ...]
    # In their place, when a user has chosen the concepts.
    typed_prompts: tuple[str, ...]
    # The examples stand in one list that the model continues, and not in turns of a chat. That
    # spares each question the tokens that open a turn. A server can't be asked in this way.
    as_list: bool = False
    max_new_tokens: int | None = Field(default=None, ge=1, le=32_768)
    # The longest question for a model on this machine. No card sets it.
    max_question_tokens: int = Field(default=512, exclude=True)
    temperature: float = Field(default=0, ge=0, le=2)
    seed: int = Field(default=0, ge=0)
    # Of a weight, on the CPU.
    bits: Literal[4, 8] = 8
    # Whether it is behind an OpenAI-compatible server, and the seconds that a call may take there.
    remote: bool = False
    timeout: float = Field(default=60, gt=0, le=3600)
    picks: bool = False
    opinion: OpinionSettings | None = Field(default=None, exclude_if=lambda found: not found)
    reason_opinion: ReasonOpinionSettings | None = Field(
        default=None, exclude_if=lambda found: not found
    )

    @field_validator("prompts", "typed_prompts")
    @classmethod
    def _must_hold_the_statement(cls, prompts: tuple[str, ...]) -> tuple[str, ...]:
        if not all("{statement}" in text for text in prompts):
            raise ValueError("each prompt needs {statement}")
        return prompts


class JudgeSettings(Frozen):
    """A logistic regression, fitted on model-labelled candidates for dev statements."""

    kind: ClassVar[str] = "judge"
    stage: Literal["judge"] = "judge"
    weights: dict[Evidence, float]
    bias: float = 0.0
    # Under this score, the page warns that no candidate is convincing.
    threshold: float = 0.5


class NamedSettings(Frozen):
    """Any other kind of stage. The card names the kind, whose class reads the other fields."""

    model_config = ConfigDict(extra="allow")
    stage: Stage
    kind: str
    picks: bool = False


Settings = (
    NliSettings
    | HeadSettings
    | ConceptorSettings
    | GraphSettings
    | GeneratorSettings
    | ChatSettings
    | JudgeSettings
    | NamedSettings
)
Own = TypeVar("Own", bound=BaseModel)


class Card(Frozen):
    format: int = CARD_FORMAT
    base_model: str
    base_revision: str | None
    weights: Weights
    settings: Settings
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
        if isinstance(self.card.settings, shape):
            return self.card.settings
        try:
            return shape.model_validate(self.card.settings.model_dump())
        except ValidationError as error:
            raise UserError(
                f"{self.folder / CARD_FILE} has a wrong setting, {first_fault(error)}."
            ) from error


class _Format(BaseModel):
    format: int


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    try:
        saved = path.read_bytes()
        if _Format.model_validate_json(saved).format > CARD_FORMAT:
            raise UserError(f"{folder} was trained with a newer commonwhy. Upgrade to use it.")
        return Card.model_validate_json(saved)
    except OSError as error:
        raise UserError(f"Could not read {path}: {first_line(error)}.") from error
    except ValidationError as error:
        cause = first_fault(error)
        raise UserError(f"{path} is not a card that commonwhy can read ({cause}).") from error


def write_card(folder: Path, card: Card) -> None:
    (folder / CARD_FILE).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def weights_hash(folder: Path) -> str:
    """Identify a stage's weights by their bytes."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")) or sorted(folder.glob("*.bin")):
        with path.open("rb") as weights:
            digest.update(hashlib.file_digest(weights, "sha256").digest())
    return digest.hexdigest()[:16]
