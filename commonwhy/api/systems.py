"""Load a system, and call it on one statement or many."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import overload

from commonwhy.core.errors import UserError
from commonwhy.core.statements import check_statement
from commonwhy.core.text import MAX_EXPLANATION_LENGTH, check_text
from commonwhy.pipeline import system as engine
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.catalog import DEFAULT_SYSTEM, find_system, with_functions
from commonwhy.pipeline.concept_choice import DEFAULT_K, split_typed_concepts
from commonwhy.pipeline.results import Choice, Explanation, Explanations, Reason
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.steps import Options, Selection
from commonwhy.pipeline.templates import Template
from commonwhy.pipeline.user_code import UserFunction

# A str is itself an iterable of str, so each overload for one statement comes first.
# mypy: disable-error-code="overload-overlap"


def load(
    system: str | os.PathLike[str] | None = DEFAULT_SYSTEM,
    *,
    conceptor: Callable[[str, int], object] | str | None = None,
    generator: Callable[[str, list[str]], object] | str | None = None,
    name: str | None = None,
    device: str | None = None,
    graph: str | os.PathLike[str] | None = None,
) -> "System":
    """Open a system. Its models download and load on first use.

    Args:
        system: A bundled system's name, `hf:NAME`, `openai:MODEL`, a system file, or a folder
            that `commonwhy train` wrote. With None, it has only your functions.
        conceptor: Your function `predict(statement, k)`, or `FILE.py:FUNCTION`. It returns a list
            of concepts, or of pairs of a concept and its probability.
        generator: Your function `write(statement, concepts)`, or `FILE.py:FUNCTION`. It returns an
            explanation, or a list of candidates for the system's judge to pick among.
        name: What studies and pages call it. Default: such as `best`, or `best-predict`.
        device: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`. Default: `COMMONWHY_DEVICE`, or `auto`.
        graph: A ConceptNet file, for `paper-kg`. Default: `COMMONWHY_GRAPH`, or the index that
            `commonwhy data conceptnet` made.

    Raises:
        UserError: There is no such system.
    """
    like = None if system is None else find_system(name_or_path(system))
    given: dict[Stage, object] = {"conceptor": conceptor, "generator": generator}
    functions = {stage: _function(stage, one) for stage, one in given.items() if one is not None}
    unchanged = not functions and name is None
    spec = like if like and unchanged else with_functions(like, functions, name)
    return System(open_system(spec, Runtime(*device_and_graph(device, graph))))


def _function(stage: Stage, given: object) -> UserFunction:
    if callable(given):
        return UserFunction.of(given)
    if isinstance(given, str) and (named := UserFunction.named(given, Path())):
        return named
    raise UserError(f"Give the {stage} as a function or as FILE.py:FUNCTION, not {given!r:.60}.")


def name_or_path(system: str | os.PathLike[str]) -> str:
    return system if isinstance(system, str) else str(Path(system).expanduser().absolute())


def device_and_graph(
    device: str | None = None, graph: str | os.PathLike[str] | None = None
) -> tuple[str, Path | None]:
    """As given, or else as the environment's variables say."""
    edges = graph or os.environ.get("COMMONWHY_GRAPH")
    return device or os.environ.get("COMMONWHY_DEVICE") or "auto", Path(edges) if edges else None


class System:
    """Made by `load`. Threads may share it. One statement gives one result, and many a list."""

    def __init__(self, running: engine.System) -> None:
        self._running = running
        self.name = running.spec.name

    def __repr__(self) -> str:
        return f"commonwhy.load({self.name!r})"

    @overload
    def explain(
        self,
        statement: str,
        *,
        k: int = ...,
        template: Template | None = ...,
        concepts: Iterable[str] | None = ...,
        select: Selection = ...,
    ) -> Explanation: ...

    @overload
    def explain(
        self,
        statement: Iterable[str],
        *,
        k: int = ...,
        template: Template | None = ...,
        concepts: Iterable[str] | None = ...,
        select: Selection = ...,
    ) -> list[Explanation]: ...

    def explain(
        self,
        statement: str | Iterable[str],
        *,
        k: int = DEFAULT_K,
        template: Template | None = None,
        concepts: Iterable[str] | None = None,
        select: Selection = "scorer",
    ) -> Explanation | list[Explanation]:
        """Give the verdict, the prompt, the concepts and an explanation.

        Args:
            statement: One statement, or many.
            k: How many concepts to predict, from 1 to 20.
            template: The conceptor's prompt: 0 to 4, `ensemble`, `random`, `none`, or text with
                `[DATA]` and `[MASK]`. Default: the one that it was trained with.
            concepts: Your own concepts, which replace the predicted ones.
            select: `scorer` picks among several candidates. `first` skips that, and is faster.

        Returns:
            An `Explanation` for each statement. What the system lacks is None in it.
        """
        given = split_typed_concepts(concepts) if isinstance(concepts, str) else concepts
        options = Options(k, template, None if given is None else _texts(given), select=select)
        found = self._running.explain(_texts(statement), options)
        return found[0] if isinstance(statement, str) else Explanations(found)

    @overload
    def validate(self, statement: str) -> float: ...

    @overload
    def validate(self, statement: Iterable[str]) -> list[float]: ...

    @overload
    def validate(self, statement: str, other: str) -> Choice: ...

    @overload
    def validate(self, statement: Iterable[str], other: Iterable[str]) -> list[Choice]: ...

    def validate(
        self, statement: str | Iterable[str], other: str | Iterable[str] | None = None
    ) -> float | list[float] | Choice | list[Choice]:
        """Say whether a statement is against common sense.

        Args:
            statement: One statement, or many.
            other: A second statement for each, when just one of the two is against common sense.

        Returns:
            The probability that the statement is against common sense, or NaN if it isn't
            English. With `other`, a `Choice` whose index is 0 if `statement` is the likelier to
            be against common sense, and else 1. If that is no finding, `doubt` says why.
        """
        texts = _texts(statement)
        found: list[float] | list[Choice]
        if other is None:
            chances = (trace.nonsense_probability for trace in self._running.verdicts(texts))
            found = [math.nan if chance is None else chance for chance in chances]
        else:
            others = _texts(other)
            _require_as_many(texts, others, "other statements")
            found = self._running.compare(list(zip(texts, others, strict=True)))
        return found[0] if isinstance(statement, str) else found

    @overload
    def choose(self, statement: str, reasons: Iterable[str]) -> Choice: ...

    @overload
    def choose(
        self, statement: Iterable[str], reasons: Iterable[Iterable[str]]
    ) -> list[Choice]: ...

    def choose(
        self, statement: str | Iterable[str], reasons: Iterable[str] | Iterable[Iterable[str]]
    ) -> Choice | list[Choice]:
        """Choose the reason why a statement is against common sense.

        Args:
            statement: One statement, or many.
            reasons: Two to five reasons. For many statements, one such list for each.

        Returns:
            A `Choice` with the index of the best reason and the probability of each. For a
            statement that isn't English they mean nothing, and `doubt` says so.
        """
        texts = _texts(statement)
        groups = [_texts(reasons)] if isinstance(statement, str) else _groups(reasons)
        _require_as_many(texts, groups, "lists of reasons")
        found = self._running.choose(list(zip(texts, groups, strict=True)))
        return found[0] if isinstance(statement, str) else found

    @overload
    def rate(self, statement: str, explanation: str) -> float: ...

    @overload
    def rate(self, statement: Iterable[str], explanation: Iterable[str]) -> list[float]: ...

    def rate(
        self, statement: str | Iterable[str], explanation: str | Iterable[str]
    ) -> float | list[float]:
        """Score anyone's explanation with the system's judge.

        Args:
            statement: One statement that is against common sense, or many.
            explanation: An explanation for each.

        Returns:
            From 0 to 1, an estimate of the chance that the explanation is judged Reasonable.
        """
        texts, explanations = _texts(statement), _texts(explanation)
        _require_as_many(texts, explanations, "explanations")
        reasons = [
            Reason(
                check_statement(text),
                check_text(one, "The explanation", MAX_EXPLANATION_LENGTH, required=True),
            )
            for text, one in zip(texts, explanations, strict=True)
        ]
        found = self._running.rate(reasons) if reasons else []
        return found[0] if isinstance(statement, str) else found


def _texts(given: object) -> list[str]:
    # Iterating over a dict or a DataFrame would give its keys.
    single = isinstance(given, str | bytes | Mapping) or getattr(given, "ndim", 1) != 1
    texts = list(given) if isinstance(given, Iterable) and not single else [given]
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            place = f" at index {index}" if len(texts) > 1 else ""
            raise UserError(f"Expected text{place}, not {type(text).__name__}.")
    return [str(text) for text in texts]


def _groups(given: object) -> list[list[str]]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise UserError("Give a list of reasons for each statement.")
    return [_texts(group) for group in given]


def _require_as_many(statements: list[str], others: list[str] | list[list[str]], what: str) -> None:
    if len(statements) != len(others):
        raise UserError(f"There are {len(statements)} statements and {len(others)} {what}.")
