"""The steps of Fang and Zhang's experiments."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, Literal

from pydantic_core import to_jsonable_python

from commonwhy.pipeline.concept_choice import DEFAULT_K
from commonwhy.pipeline.templates import Template
from commonwhy.training.experiments.steps import Step
from commonwhy.training.recipes import LARGE_MODEL_RATE, Recipe, find_recipe

RANKS = (1, 3, 5, 10, 20)
# All weights, for more epochs, against adapters.
_PAPER_CONCEPTOR_COST = 4
_GENERATOR_MINUTES = {"cpu": 10.0, "adapters": 80.0, "all-weights": 110.0, "paper": 120.0}


@dataclass(frozen=True)
class Lm:
    """A masked language model as the conceptor. With a share of 0 it is not trained."""

    model: str
    share: float = 0.2
    template: Template = 0

    def __str__(self) -> str:
        return f"{PurePath(self.model).name}-{round(100 * self.share)}-template-{self.template}"

    @property
    def is_large(self) -> bool:
        return "large" in self.model

    def recipe(self, name: str) -> Recipe:
        base = find_recipe("conceptor", name)
        if self.is_large and base.lora:
            base = replace(base, learning_rate=LARGE_MODEL_RATE)
        settings = base.settings.model_copy(update={"template": self.template})
        return replace(base, base_model=self.model, data_share=self.share, settings=settings)

    def work(self, recipe: str, seed: int) -> Mapping[str, float]:
        size = (3.5 if self.is_large else 1) * (5 if self.template == "ensemble" else 1)
        cost = _PAPER_CONCEPTOR_COST if recipe == "paper" else 1
        return {f"{self} {seed}": size * (1 + 30 * self.share * cost)}


@dataclass(frozen=True)
class Point:
    """What a generator gets after the statement. A number is that many correct words among k."""

    source: Lm | Literal["none", "random", "graph", "upper-bound"] | int
    k: int = DEFAULT_K

    def __str__(self) -> str:
        source = f"{self.source}-correct" if isinstance(self.source, int) else self.source
        return f"{source}-k{self.k}"


@dataclass(frozen=True)
class Precision(Step):
    """A conceptor's precision on test."""

    recipe: str
    lm: Lm

    @property
    def name(self) -> str:
        return f"fang-zhang-{self.recipe}/precision-{self.lm}"

    def settings(self) -> dict[str, Any]:
        conceptor = to_jsonable_python(self.lm.recipe(self.recipe))
        return {"recipe": self.recipe, "seed": 0, "conceptor": conceptor}

    def work(self) -> Mapping[str, float]:
        return {**self.lm.work(self.recipe, 0), self.name: 1}


@dataclass(frozen=True)
class Generation(Step):
    """One generator, trained on its points in turn and scored on test at each."""

    recipe: str
    points: tuple[Point, ...]
    sweep: str = ""
    seed: int = 0
    # The generator's recipe, where it is not the conceptor's.
    longer: str = ""

    @property
    def name(self) -> str:
        folder = f"fang-zhang-{self.generator.name}"
        return f"{folder}/generator-{self.sweep or self.points[0]}-seed-{self.seed}"

    @property
    def generator(self) -> Recipe:
        return find_recipe("generator", self.longer or self.recipe)

    @property
    def uses_graph(self) -> bool:
        return any(point.source == "graph" for point in self.points)

    def settings(self) -> dict[str, Any]:
        conceptors = {str(lm): lm.recipe(self.recipe) for lm in self._models()}
        if self.uses_graph:
            conceptors["graph"] = find_recipe("conceptor", "graph")
        return {
            "recipe": self.recipe,
            "seed": self.seed,
            "points": list(map(str, self.points)),
            "generator": to_jsonable_python(self.generator),
            "conceptors": to_jsonable_python(conceptors),
        }

    def work(self) -> Mapping[str, float]:
        training = _GENERATOR_MINUTES[self.generator.name]
        pieces = {self.name: training + len(self.points) + 4 * self.uses_graph}
        for lm in self._models():
            pieces |= lm.work(self.recipe, self.seed)
        return pieces

    def _models(self) -> list[Lm]:
        return [point.source for point in self.points if isinstance(point.source, Lm)]


@dataclass(frozen=True)
class Copy(Step):
    """Each statement as its own explanation."""

    @property
    def name(self) -> str:
        return "systems/copy"

    def work(self) -> Mapping[str, float]:
        return {self.name: 0.2}


@dataclass(frozen=True)
class Lead(Step):
    """One generator's test scores less another's, paired by statement."""

    first: Generation
    second: Generation | Copy

    @property
    def name(self) -> str:
        return f"{self.first.name}-less-{self.second.name.replace('/', '-')}"

    @property
    def uses_graph(self) -> bool:
        return self.first.uses_graph or self.second.uses_graph

    def needs(self) -> tuple[Step, ...]:
        return self.first, self.second

    def settings(self) -> dict[str, Any]:
        return {"first": self.first.settings(), "second": self.second.settings()}

    def work(self) -> Mapping[str, float]:
        return {self.name: 0.2}
