"""A compact index of a graph's edges."""

import fileinput
import hashlib
import zlib
from array import array
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from commonwhy.core.atomic import replacing
from commonwhy.core.errors import ModelUnavailableError, UserError, first_line
from commonwhy.core.folders import cache_folder
from commonwhy.pipeline.stages.graph.edges import english_edges

MAX_EDGES = 10_000_000
MAX_TERMS = 5_000_000


@dataclass(frozen=True)
class Graph:
    terms: list[str]
    relation_names: list[str]
    relations: NDArray[np.int32]
    heads: NDArray[np.int32]
    tails: NDArray[np.int32]
    weights: NDArray[np.float32]

    def fingerprint(self) -> str:
        digest = hashlib.sha1("\n".join(self.terms + self.relation_names).encode())
        for column in (self.relations, self.heads, self.tails, self.weights):
            digest.update(column.tobytes())
        return digest.hexdigest()

    def of_relations(self, names: Collection[str]) -> NDArray[np.bool_]:
        """Which edges have one of those relations. dbpedia stands for dbpedia/genre and its kin."""
        named = np.array([name.partition("/")[0] in names for name in self.relation_names])
        return named[self.relations]

    def keeping(self, edges: NDArray[np.bool_]) -> "Graph":
        """Those edges, and only the terms that they join."""
        joined = np.stack([self.heads[edges], self.tails[edges]])
        kept, renumbered = np.unique(joined, return_inverse=True)
        heads, tails = renumbered.reshape(joined.shape).astype(np.int32)
        terms, names = [self.terms[number] for number in kept], self.relation_names
        return Graph(terms, names, self.relations[edges], heads, tails, self.weights[edges])


def default_index() -> Path:
    return cache_folder() / "graphs" / "conceptnet.safetensors"


def load_graph(path: Path | None) -> Graph:
    """From an index, or from a file of edges, which is indexed once into the cache."""
    index = path or default_index()
    if not index.is_file():
        raise ModelUnavailableError(
            f"There is no graph at {path}. Check --graph, or leave it out to use ConceptNet."
            if path
            else "This needs the ConceptNet graph. The researcher can download it on the Explain "
            "page or with `commonwhy data conceptnet`, or give --graph FILE."
        )
    if index.suffix != ".safetensors":
        source = index
        with source.open("rb") as file:
            index = default_index().with_stem(hashlib.file_digest(file, "sha1").hexdigest())
        if not index.is_file():
            write_index(source, index)
    try:
        saved = load_file(index)
        terms, names = (saved.pop(key).tobytes().decode().split("\n") for key in ("terms", "names"))
        return Graph(terms, names, **saved)
    except (SafetensorError, KeyError, TypeError) as error:
        raise ModelUnavailableError(
            f"{index} is no graph index. Delete it and try again."
        ) from error


def write_index(source: Path, target: Path) -> int:
    """Returns the number of edges. The file streams by, and only the index is held."""
    terms: dict[str, int] = {}
    names: dict[str, int] = {}
    relations, heads, tails, weights = array("i"), array("i"), array("i"), array("f")
    try:
        with fileinput.hook_compressed(source, "r", encoding="utf-8-sig") as lines:
            for relation, head, tail, weight in english_edges(source.name, lines):
                relations.append(names.setdefault(relation, len(names)))
                heads.append(terms.setdefault(head, len(terms)))
                tails.append(terms.setdefault(tail, len(terms)))
                weights.append(weight)
                if len(weights) > MAX_EDGES or len(terms) + len(names) > MAX_TERMS:
                    raise UserError(
                        f"{source.name} has more than the limit of {MAX_EDGES:,} English edges "
                        f"or {MAX_TERMS:,} terms."
                    )
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        raise UserError(
            f"Could not read {source.name} as UTF-8 text: {first_line(error)}."
        ) from error
    if not weights:
        raise UserError(f"{source.name} has no edges between English terms.")
    columns = {"relations": relations, "heads": heads, "tails": tails, "weights": weights}
    saved = {name: np.asarray(column) for name, column in columns.items()}
    for name, texts in (("terms", terms), ("names", names)):
        saved[name] = np.frombuffer("\n".join(texts).encode(), dtype=np.uint8)
    with FileLock(f"{target}.lock"), replacing(target, only_writer=True) as partial:
        save_file(saved, partial)
    return len(weights)
