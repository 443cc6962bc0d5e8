"""A validator that asks a second, larger one about the statements that its first doubts."""

from collections.abc import Callable, Sequence
from typing import Literal, Self, cast

from pydantic import Field
from scipy.special import expit

from commonwhy.core.language import looks_foreign
from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import AnySettings, SavedStage, Settings
from commonwhy.pipeline.events import Loading, Stream, in_thread
from commonwhy.pipeline.protocols import Validator
from commonwhy.pipeline.results import Assessment
from commonwhy.pipeline.runtime.runtime import Loaded, Runtime


class OpinionSettings(Settings):
    stage: Literal["validator"] = "validator"
    kind: str = "second-opinion"
    # The card's base model and the folder's weights are the first's.
    first: AnySettings
    second: AnySettings
    second_model: str
    second_revision: str | None = None
    # The second is asked when the first gives the likelier verdict less than this probability.
    asked_under: float = Field(gt=0.5, lt=1)
    # A small chat model misjudges statements that take a step of reasoning, as long ones do.
    most_words: int | None = Field(default=None, ge=1)
    # A logistic regression on the logits of the two, fitted on dev.
    first_weight: float
    second_weight: float
    bias: float

    def doubts(self, statement: str, first_logit: float) -> bool:
        return float(expit(abs(first_logit))) < self.asked_under and not looks_foreign(statement)

    def asks_about(self, statement: str, first_logit: float) -> bool:
        is_short = self.most_words is None or len(statement.split()) <= self.most_words
        return is_short and self.doubts(statement, first_logit)


def first_of(saved: SavedStage) -> SavedStage:
    """The validator without its second opinion, if it has one."""
    settings = saved.card.settings
    return (
        saved.with_card(settings=settings.first) if isinstance(settings, OpinionSettings) else saved
    )


def second_of(saved: SavedStage) -> SavedStage:
    settings = saved.settings(OpinionSettings)
    model = {"base_model": settings.second_model, "base_revision": settings.second_revision}
    return saved.with_card(settings=settings.second, weights="none", **model)


class SecondOpinion(Validator):
    """The second is loaded at the first doubt. If it can't be, there is no verdict."""

    # Each of the two takes its own turns.
    thread_safe = True

    def __init__(self, saved: SavedStage, runtime: Runtime) -> None:
        self._settings, self._runtime = saved.settings(OpinionSettings), runtime
        self._first, self._second = runtime.load(first_of(saved), lambda _: None), second_of(saved)

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        runtime.prepare(first_of(saved), notify)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        return cls(saved, runtime)

    def nonsense_logits(self, statements: Sequence[str]) -> list[float]:
        return _logits(self._first, statements)

    def assess(self, statements: Sequence[str]) -> Stream[list[Assessment]]:
        settings, logits = self._settings, self.nonsense_logits(statements)
        assessments = list(map(Assessment, logits))
        doubted = [
            at for at, text in enumerate(statements) if settings.asks_about(text, logits[at])
        ]
        if not doubted:
            return assessments
        second = yield from in_thread(self._load_second)
        asked = self._second.card.model_name
        note = f"The validator had doubts, so this includes the opinion of {asked}."
        opinions = _logits(second, [statements[at] for at in doubted])
        for at, opinion in zip(doubted, opinions, strict=True):
            weighed = settings.first_weight * logits[at] + settings.second_weight * opinion
            assessments[at] = Assessment(weighed + settings.bias, note)
        return assessments

    def _load_second(self, emit: Callable[[Loading], None]) -> Loaded:
        return self._runtime.load(self._second, lambda text: emit(Loading("validator", text)))


def _logits(validator: Loaded, statements: Sequence[str]) -> list[float]:
    with validator.turn:
        return cast(Validator, validator.stage).nonsense_logits(statements)
