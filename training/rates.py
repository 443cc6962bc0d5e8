"""The learning rate of a recipe on another base model than its own."""

from transformers import AutoConfig

from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.stages.graph.settings import GraphSettings
from commonwhy.pipeline.stages.markchom.settings import HeadSettings
from commonwhy.training.recipes import LARGE_MODEL_RATE, Recipe

_WIDTH_OF_A_LARGE_MODEL = 1024


def default_rate(recipe: Recipe, base_model: str, revision: str | None = None) -> float:
    """By the model's shape, since a user's name or folder need not say "large"."""
    base_is_frozen = isinstance(recipe.settings, GraphSettings | HeadSettings)
    if "large" in recipe.base_model or base_is_frozen:
        return recipe.learning_rate
    folder = hub.fetch(base_model, revision)
    try:
        width = AutoConfig.from_pretrained(folder, trust_remote_code=False).hidden_size
    except (OSError, ValueError, AttributeError):
        return recipe.learning_rate  # Loading the model says what is wrong with it.
    is_large = width >= _WIDTH_OF_A_LARGE_MODEL
    return min(recipe.learning_rate, LARGE_MODEL_RATE) if is_large else recipe.learning_rate
