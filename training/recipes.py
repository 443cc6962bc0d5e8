"""The settings of each training run, by stage and recipe name."""

from dataclasses import dataclass, replace
from typing import Literal

from commonwhy.core.errors import UserError
from commonwhy.pipeline.cards import Settings, Stage, read_card
from commonwhy.pipeline.catalog import BUNDLED
from commonwhy.pipeline.stages.conceptor_settings import ConceptorSettings
from commonwhy.pipeline.stages.graph.settings import GraphSettings
from commonwhy.pipeline.stages.markchom.settings import HeadSettings
from commonwhy.pipeline.stages.nli_settings import NliSettings
from commonwhy.pipeline.stages.picking import JudgeSettings
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings

# At the 0.001 that suits base models, RoBERTa-large's adapters collapse after about 500 steps.
LARGE_MODEL_RATE = 3e-4


@dataclass(frozen=True)
class Lora:
    rank: int = 8
    # The share of the layers that get adapters, from the top. Gradients stop below them.
    top_share: float = 1.0
    decoder_attention_only: bool = False


@dataclass(frozen=True)
class Recipe:
    name: str
    base_model: str
    settings: Settings
    lora: Lora | None  # None trains all the weights, with dropout on.
    batch_size: int
    learning_rate: float
    epochs: int = 1
    data_share: float = 1.0
    max_steps: int | None = None
    evaluations: int = 3
    dev_size: int | None = 400
    # Generators only.
    concept_count: int = 3
    steerable: bool = False
    select_by: Literal["bleu", "loss"] = "bleu"


@dataclass(frozen=True)
class PackedRecipe(Recipe):
    """A generator's, whose batches count statements. Each brings all of its references."""


@dataclass(frozen=True)
class KeyConceptRecipe(Recipe):
    """A conceptor's, which learns what a reason turns on and not every word of a reference."""


@dataclass(frozen=True)
class LongerRecipe(Recipe):
    """A trained validator's, which adds longer statements. A share of the rest keeps it in mind."""


_DEBERTA = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
_DEBERTA_LORA = Lora(top_share=0.75)
_BERT = "google-bert/bert-base-uncased"
_T5 = "google-t5/t5-small"
_PAPER_CONCEPTOR = ConceptorSettings(probability="sigmoid", labels="all", filter="content")
_BEST_GENERATOR = Recipe(
    "best",
    "google/flan-t5-large",
    GeneratorSettings(
        instruction="Why is this wrong? ", cue="Tags", beams=6, length_penalty=0.3, picks=True
    ),
    Lora(decoder_attention_only=True),
    batch_size=24,
    learning_rate=1e-3,
    evaluations=2,
    dev_size=200,
    steerable=True,
    select_by="loss",
)
# Fang and Zhang's three epochs and learning rate. Eleven statements are 33 pairs, for their 32.
_THREE_EPOCHS = PackedRecipe(
    "adapters",
    _T5,
    GeneratorSettings(),
    Lora(rank=32),
    batch_size=11,
    learning_rate=1e-3,
    epochs=3,
    evaluations=1,
)
_HEAD_STAGES: tuple[Literal["validator", "scorer"], ...] = ("validator", "scorer")

RECIPES = (
    Recipe(
        "best",
        _DEBERTA,
        NliSettings(stage="validator"),
        _DEBERTA_LORA,
        batch_size=16,
        learning_rate=3.5e-4,
        evaluations=1,
        dev_size=None,
    ),
    LongerRecipe(
        "longer",
        _DEBERTA,
        NliSettings(stage="validator"),
        _DEBERTA_LORA,
        batch_size=16,
        learning_rate=3e-4,
        data_share=0.15,
        evaluations=1,
        dev_size=None,
    ),
    Recipe(
        "best",
        _DEBERTA,
        NliSettings(stage="scorer"),
        _DEBERTA_LORA,
        batch_size=16,
        learning_rate=4e-4,
        evaluations=1,
        dev_size=None,
    ),
    Recipe(
        "best",
        _DEBERTA,
        # Training fits the weights.
        JudgeSettings(weights={"own_model": 0, "makes_sense": 0, "adds_nothing": 0}),
        _DEBERTA_LORA,
        batch_size=8,  # Statements, each with all of its explanations.
        learning_rate=5e-4,
        evaluations=1,
        dev_size=None,
    ),
    Recipe(
        "best",
        "FacebookAI/roberta-base",
        ConceptorSettings(probability="softmax"),
        Lora(),
        batch_size=16,
        learning_rate=1e-3,
        evaluations=2,
    ),
    KeyConceptRecipe(
        "key-concepts",
        "FacebookAI/roberta-large",
        # With the chat model that advises it and that model's prompt, neither of which is trained.
        read_card(BUNDLED / "best" / "conceptor").settings,
        Lora(rank=4, top_share=0.5),
        batch_size=32,
        learning_rate=1.3e-3,
        epochs=2,
        evaluations=1,
    ),
    _BEST_GENERATOR,
    replace(
        _BEST_GENERATOR,
        name="facts",
        settings=_BEST_GENERATOR.settings.model_copy(
            update={"fact_instruction": "Which fact shows that this is wrong? "}
        ),
        batch_size=16,
        evaluations=1,
    ),
    Recipe(
        "cpu",
        _BERT,
        _PAPER_CONCEPTOR,
        Lora(),
        batch_size=8,
        learning_rate=1e-3,
        epochs=2,
        data_share=0.2,
        evaluations=2,
    ),
    Recipe(
        "cpu",
        _T5,
        GeneratorSettings(),
        Lora(),
        batch_size=32,
        learning_rate=2e-3,
        max_steps=200,
        evaluations=2,
        dev_size=200,
    ),
    _THREE_EPOCHS,
    replace(_THREE_EPOCHS, name="all-weights", lora=None),
    Recipe(
        "graph",
        "ConceptNet",
        GraphSettings(graph_edges=0, standardised=True),
        None,
        batch_size=1024,
        learning_rate=3e-3,
        epochs=5,
        evaluations=1,
    ),
    # Fang and Zhang, section 4.3.
    Recipe(
        "paper",
        _BERT,
        _PAPER_CONCEPTOR,
        None,
        batch_size=8,
        learning_rate=2e-5,
        epochs=5,
        data_share=0.2,
        evaluations=5,
        dev_size=None,
    ),
    Recipe(
        "paper",
        _T5,
        GeneratorSettings(),
        None,
        batch_size=32,
        learning_rate=1e-3,
        epochs=3,
        dev_size=None,
    ),
    # Markchom et al., section 4, which is cheap enough for a CPU. It names no batch size or rate.
    *(
        Recipe(
            name,
            "sentence-transformers/bert-base-nli-mean-tokens",
            HeadSettings(stage=stage, pooling="mean", name_model="dslim/bert-base-NER"),
            None,
            batch_size=128,
            learning_rate=1e-3,
            epochs=20,
            evaluations=0,
            dev_size=None,
        )
        for name in ("cpu", "paper")
        for stage in _HEAD_STAGES
    ),
)


def find_recipe(stage: Stage, name: str) -> Recipe:
    recipes = {recipe.name: recipe for recipe in RECIPES if recipe.settings.stage == stage}
    if name not in recipes:
        raise UserError(f"The {stage} has no recipe {name!r}. Choose {' or '.join(recipes)}.")
    return recipes[name]
