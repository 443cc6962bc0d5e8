"""A user's own function as a conceptor or a generator."""

from collections.abc import Callable, Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from pydantic import Field, InstanceOf, model_validator

from commonwhy.core.errors import BadTextError, UserError
from commonwhy.core.progress import Notify
from commonwhy.core.text import MAX_KEPT_LENGTH, check_text
from commonwhy.pipeline.cards import Card, SavedStage, Settings, Stage
from commonwhy.pipeline.concept_choice import check_concepts
from commonwhy.pipeline.protocols import Conceptor, Generator, Loadable
from commonwhy.pipeline.results import Candidate, Concept, Extraction, Generation, Query
from commonwhy.pipeline.templates import Template
from commonwhy.pipeline.user_code import Function, UserFunction

if TYPE_CHECKING:
    from commonwhy.pipeline.runtime.runtime import Runtime

Read = TypeVar("Read")


class FunctionSettings(Settings):
    kind: str = "function"
    function: InstanceOf[UserFunction] = Field(exclude=True)
    # What a generator returns are candidates, if there is a judge.
    picks: bool = True

    @model_validator(mode="before")
    @classmethod
    def _never_from_a_card(cls, given: object) -> object:
        """Cards travel with weights, and opening someone's weights must not run their code."""
        if isinstance(given, dict) and not isinstance(given.get("function"), UserFunction):
            raise ValueError("a card can't name code. Name the function in a system file")
        return given


def function_stage(stage: Stage, function: UserFunction) -> SavedStage:
    card = Card(
        base_model=function.label,
        base_revision=None,
        weights="none",
        settings=FunctionSettings(stage=stage, function=function),
        data="none",
        recipe="none",
        hyperparameters={},
        seed=0,
        command="",
        dev_score={},
        versions={},
    )
    return SavedStage(Path(), card)


class _FunctionStage(Loadable):
    def __init__(self, own: UserFunction, function: Function) -> None:
        self._own, self._function = own, function

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: "Runtime", notify: Notify) -> None:
        """There is no base model to download."""

    @classmethod
    def load(cls, saved: SavedStage, runtime: "Runtime") -> Self:
        own = saved.settings(FunctionSettings).function
        if own.given is not None:
            return cls(own, own.given)
        # A file that has both stages, and perhaps a model of its own, runs once.
        return cls(own, own.find_in(runtime.shared((own.path, own.sha256), own.run_file)))

    def _call(self, read: Callable[[object], Read], *arguments: object) -> Read:
        """Whatever goes wrong is this one statement's error."""
        subject = f"The function {self._own.label}"
        try:
            returned = self._function(*arguments)
        except (Exception, SystemExit) as error:
            raise BadTextError(f"{subject} {self._own.raised(error)}") from error
        try:
            return read(returned)
        except UserError as error:
            raise BadTextError(f"{subject} returned a wrong value. {error}") from None


class FunctionConceptor(_FunctionStage, Conceptor):
    def extract(
        self, statements: Sequence[str], k: int, template: Template | None = None
    ) -> list[Extraction]:
        """A function needs no template."""
        return [self._call(lambda found: _extraction(found, k), text, k) for text in statements]


class FunctionGenerator(_FunctionStage, Generator):
    def generate(self, queries: Sequence[Query]) -> list[Generation]:
        return list(map(self._write, queries))

    def _write(self, query: Query) -> Generation:
        texts = self._call(_explanations, query.statement, list(query.concepts))
        # They have no scores of their own, so they are shown only where a judge gives them some.
        candidates = tuple(Candidate(text, 0, query.concepts) for text in texts)
        return Generation(texts[0], candidates if query.as_fact else None, query.concepts)


def _extraction(returned: object, k: int) -> Extraction:
    distinct: dict[str, Concept] = {}
    for entry in _listed(returned, "a list of concepts"):
        text, probability = _with_probability(entry)
        for concept in check_concepts([text]):
            distinct.setdefault(concept.casefold(), Concept(concept, probability))
        if len(distinct) == k:
            break
    return Extraction(tuple(distinct.values()))


def _with_probability(entry: object) -> tuple[str, float | None]:
    match entry:
        case str(text):
            probability = None
        case (str(text), Real() as number):
            probability = float(number)
            if not 0 <= probability <= 1:
                raise UserError(f"A probability must be from 0 to 1, not {probability:g}.")
        case _:
            raise UserError(
                f"A concept must be text, or a pair of text and a number, not {_shape(entry)}."
            )
    if "|" in text:
        raise UserError("A concept can't hold |, which joins concepts in files.")
    return str(text), probability


def _explanations(returned: object) -> list[str]:
    entries = [returned] if isinstance(returned, str) else _listed(returned, "text, or a list")
    if odd := [entry for entry in entries if not isinstance(entry, str)]:
        raise UserError(f"An explanation must be text, not {_shape(odd[0])}.")
    texts = (check_text(str(entry), "The explanation", MAX_KEPT_LENGTH) for entry in entries)
    if distinct := list(dict.fromkeys(filter(None, texts))):
        return distinct
    raise UserError("The explanation is empty.")


def _listed(returned: Any, wanted: str) -> list[object]:
    """An array or a Series will do too. A set has no order, and so no first."""
    if isinstance(returned, list | tuple) or getattr(returned, "ndim", 0) == 1:
        return list(returned)
    raise UserError(f"It must be {wanted}, not {_shape(returned)}.")


def _shape(value: object) -> str:
    if isinstance(value, tuple) and len(value) == 2:
        return f"({type(value[0]).__name__}, {type(value[1]).__name__})"
    return "None" if value is None else type(value).__name__
