"""The parts of the data that a recipe uses."""

import random
from collections.abc import Sequence
from typing import TypeVar

from commonwhy.training.recipes import Recipe

Item = TypeVar("Item")


def training_share(items: Sequence[Item], recipe: Recipe, seed: int) -> list[Item]:
    """A seeded sample. With one seed, a larger share holds every smaller one."""
    shuffled = random.Random(seed).sample(list(items), len(items))
    return shuffled[: round(len(items) * recipe.data_share)]
