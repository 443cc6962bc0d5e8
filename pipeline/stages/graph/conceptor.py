"""The knowledge-graph conceptor: a small network ranks the words near a statement."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy.special import expit

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.protocols import Conceptor
from commonwhy.pipeline.results import Concept, Extraction
from commonwhy.pipeline.runtime.finite import require_finite
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.graph.index import default_index, load_graph
from commonwhy.pipeline.stages.graph.neighbours import Neighbours
from commonwhy.pipeline.stages.graph.settings import GraphSettings
from commonwhy.pipeline.templates import Template

_FILE = "selector.safetensors"
_DOWNLOADING = threading.Lock()


@dataclass(frozen=True)
class Selector:
    """One hidden layer of rectified units: its weights and bias, then the output's."""

    layers: Sequence[NDArray[np.float32]]
    label_counts: Mapping[str, float]

    def probabilities(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        inner, inner_bias, outer, outer_bias = self.layers
        logits = np.maximum(features @ inner + inner_bias, 0) @ outer + outer_bias
        require_finite(logits, "conceptor")
        probabilities: NDArray[np.float64] = expit(logits[:, 0].astype(np.float64))
        return probabilities

    def save(self, folder: Path) -> None:
        saved = {str(n): np.ascontiguousarray(layer) for n, layer in enumerate(self.layers)}
        words = np.frombuffer(" ".join(self.label_counts).encode(), dtype=np.uint8)
        counts = np.array(list(self.label_counts.values()), dtype=np.float32)
        save_file({**saved, "words": words, "counts": counts}, folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> "Selector":
        try:
            saved = load_file(folder / _FILE)
        except (OSError, SafetensorError) as error:
            raise ModelUnavailableError(
                f"Could not load the weights in {folder}: {first_line(error)}."
            ) from error
        counts = zip(saved["words"].tobytes().decode().split(), saved["counts"], strict=True)
        return cls([saved[number] for number in "0123"], dict(counts))


class GraphConceptor(Conceptor):
    def __init__(self, neighbours: Neighbours, selector: Selector) -> None:
        self._neighbours, self._selector = neighbours, selector
        self._counts = neighbours.counts(selector.label_counts)

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        """It has no base model, but a graph."""
        if runtime.download_graph and not runtime.graph:
            with _DOWNLOADING:
                if not default_index().is_file():
                    runtime.download_graph(notify)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        neighbours = Neighbours(load_graph(runtime.graph), saved.settings(GraphSettings))
        return cls(neighbours, Selector.load(saved.folder))

    def extract(
        self, statements: Sequence[str], k: int, template: Template | None = None
    ) -> list[Extraction]:
        """A statement with no word in the graph gets no concepts. A graph needs no template."""
        extractions = []
        for statement in statements:
            found = self._neighbours.candidates(statement, self._counts)
            chances = self._selector.probabilities(found.features)
            top = np.argsort(-chances, kind="stable")[:k]
            concepts = tuple(Concept(found.words[index], float(chances[index])) for index in top)
            paths = tuple(self._neighbours.path(statement, concept.text) for concept in concepts)
            extractions.append(Extraction(concepts, paths=paths))
        return extractions
