"""Build each stage of a system from its card."""

import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from commonwhy.pipeline import hub
from commonwhy.pipeline.cards import (
    Card,
    ConceptorSettings,
    GeneratorSettings,
    GraphSettings,
    HeadSettings,
    NliSettings,
)
from commonwhy.pipeline.conceptor import MaskedConceptor
from commonwhy.pipeline.conversion import converted_generator
from commonwhy.pipeline.deberta import trim_relative_positions
from commonwhy.pipeline.generator import BeamGenerator, BeamSearch, TorchBeamSearch
from commonwhy.pipeline.graph.conceptor import load_graph_conceptor
from commonwhy.pipeline.int8_linear import has_int8, quantise_layers
from commonwhy.pipeline.int8_search import Int8BeamSearch
from commonwhy.pipeline.models import Model, load_base, load_trained, ready_on
from commonwhy.pipeline.nli import NliScorer, NliValidator
from commonwhy.pipeline.shared_base import SharedBase
from commonwhy.pipeline.stages import Conceptor, Generator, Scorer, Validator
from commonwhy.pipeline.tokens import load_tokenizer

if TYPE_CHECKING:
    from commonwhy.pipeline.markchom.embedding import Embedder
    from commonwhy.pipeline.markchom.preprocessing import Preprocessor

# transformers patches torch while it loads a model, so two loads must not overlap.
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Prepared:
    """The folders that a stage needs beside its own."""

    base: Path
    converted: Path | None = None
    name_model: Path | None = None


def prepare_stage(folder: Path, card: Card, device: torch.device, report: hub.Report) -> Prepared:
    """Download the stage's models and, for a generator on the CPU, convert it."""
    base, settings = hub.fetch(card.base_model, card.base_revision, report), card.settings
    if isinstance(settings, HeadSettings):
        name_model = hub.fetch(settings.name_model, settings.name_model_revision, report)
        return Prepared(base, name_model=name_model)
    if settings.stage == "generator" and device.type == "cpu":
        return Prepared(base, converted_generator(folder, card, base, report))
    return Prepared(base)


class Loader:
    """Loads stages onto one device. A validator and a scorer share the models under them.

    With `plain`, each stage is a model of its own in fp32, just as transformers runs it.
    """

    def __init__(
        self, device: torch.device, graph: Path | None = None, plain: bool = False
    ) -> None:
        self.device, self._graph, self._plain = device, graph, plain
        self._shared_base = cache(self._load_shared_base)
        self._embedding = cache(self._load_embedding)

    def load(
        self, folder: Path, card: Card, report: hub.Report
    ) -> Validator | Conceptor | Generator | Scorer:
        settings = card.settings
        if isinstance(settings, GraphSettings):
            report(f"Loading {card.base_model}")
            return load_graph_conceptor(folder, card, self._graph)
        prepared = prepare_stage(folder, card, self.device, report)
        report(f"Loading {card.base_model}")
        with _LOADING:
            tokenizer = load_tokenizer(prepared.base)
            match settings:
                case NliSettings():
                    stage = NliValidator if settings.stage == "validator" else NliScorer
                    return stage(self._nli_model(folder, card, prepared.base), tokenizer, settings)
                case HeadSettings():
                    # sentence-transformers takes seconds to import, and only these stages need it.
                    from commonwhy.pipeline.markchom.stage import HeadStage

                    shared = self._embedding(prepared.name_model, prepared.base)
                    return HeadStage(folder, settings.pooling, *shared)
                case ConceptorSettings():
                    model = self.placed(load_trained(folder, card, prepared.base))
                    return MaskedConceptor(model, tokenizer, settings)
                case GeneratorSettings():
                    search: BeamSearch
                    if prepared.converted and not self._plain:
                        search = Int8BeamSearch(prepared.converted, tokenizer, settings)
                    else:
                        model = self.placed(load_trained(folder, card, prepared.base))
                        search = TorchBeamSearch(model, tokenizer, settings)
                    return BeamGenerator(search, settings)

    def placed(self, model: Model) -> Model:
        """The model on the device, in the form that runs fastest there."""
        if self._plain:
            return model.to(self.device).eval()
        trim_relative_positions(model)
        if has_int8(self.device):
            quantise_layers(model)
        return ready_on(model, self.device)

    def _nli_model(self, folder: Path, card: Card, base: Path) -> Model:
        if self._plain:
            return self.placed(load_trained(folder, card, base))
        return self._shared_base(base).with_adapter(folder)

    def _load_shared_base(self, base: Path) -> SharedBase:
        return SharedBase(self.placed(load_base("validator", base)))

    def _load_embedding(self, name_model: Path, base: Path) -> "tuple[Preprocessor, Embedder]":
        from commonwhy.pipeline.markchom.embedding import Embedder
        from commonwhy.pipeline.markchom.preprocessing import Preprocessor

        names = ready_on(load_base("named-entity model", name_model), self.device)
        encoder = ready_on(load_base("sentence encoder", base), self.device)
        return (
            Preprocessor(names, load_tokenizer(name_model)),
            Embedder(encoder, load_tokenizer(base)),
        )
