"""The runs that are timed. Each has a process to itself, so memory and threads are its own."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import ctranslate2
import psutil
import torch

from commonwhy.pipeline.cards import GeneratorSettings
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.devices import choose_device
from commonwhy.pipeline.generator import generator_input
from commonwhy.pipeline.int8_search import search_options, source_tokens
from commonwhy.pipeline.loading import prepare_stage
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.system import Runtime, System
from commonwhy.pipeline.tokens import load_tokenizer
from commonwhy.training.provenance import hardware

Result = TypeVar("Result")
# The statements of each call, as indexes, under the call's mode.
Calls = Sequence[tuple[str, Sequence[int]]]


@dataclass
class Timings:
    hardware: str
    # Seconds a statement in each call, by mode and stage.
    seconds: dict[tuple[str, str], list[float]] = field(default_factory=lambda: defaultdict(list))
    queries: dict[int, Query] = field(default_factory=dict)
    peak_bytes: int = 0

    def clock(self, mode: str, stage: str, count: int, work: Callable[[], Result]) -> Result:
        started = time.perf_counter()
        result = work()
        self.seconds[mode, stage].append((time.perf_counter() - started) / count)
        return result


def time_system(
    name: str, device: str, graph: Path | None, plain: bool, texts: Sequence[str], calls: Calls
) -> Timings:
    timings = Timings(hardware(choose_device(device)))
    system = System(find_system(name), Runtime(device, graph, plain))

    def call(mode: str, indexes: Sequence[int]) -> None:
        batch, count = [texts[index] for index in indexes], len(indexes)
        queries = [Query(text) for text in batch]
        if system.has("validator"):
            timings.clock(mode, "validator", count, lambda: system.validate(batch))
        if system.has("conceptor"):
            found = timings.clock(mode, "conceptor", count, lambda: system.extract(batch))
            concepts = (tuple(concept.text for concept in one.concepts) for one in found)
            queries = list(map(Query, batch, concepts))
        queries = [replace(query, as_fact=system.picks) for query in queries]
        drafts = timings.clock(mode, "generator", count, lambda: system.generate(queries))
        if system.picks:
            timings.clock(mode, "picking", count, lambda: system.pick(batch, drafts))
        timings.queries.update(zip(indexes, queries, strict=True))

    with _watching_memory(timings):
        for mode, indexes in calls:
            timings.clock(mode, "whole", len(indexes), partial(call, mode, indexes))
    return timings


def time_ctranslate2(name: str, queries: dict[int, Query], calls: Calls) -> Timings:
    """The generator alone, on the same tokens, with no tokenizing or decoding on the clock."""
    cpu, spec = torch.device("cpu"), find_system(name)
    timings, card = Timings(hardware(cpu)), spec.cards["generator"]
    settings = GeneratorSettings.model_validate(card.settings)
    prepared = prepare_stage(spec.folder / "generator", card, cpu, lambda _: None)
    tokenizer = load_tokenizer(prepared.base)
    with _watching_memory(timings):
        translator = ctranslate2.Translator(
            str(prepared.converted), compute_type="int8", intra_threads=torch.get_num_threads()
        )
        for mode, indexes in calls:
            texts = [generator_input(queries[index], settings) for index in indexes]
            sources = source_tokens(tokenizer, texts)
            search = partial(translator.translate_batch, sources, **search_options(settings))
            timings.clock(mode, "generator", len(indexes), search)
    return timings


@contextmanager
def _watching_memory(timings: Timings) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while True:
            timings.peak_bytes = max(timings.peak_bytes, psutil.Process().memory_info().rss)
            if done.wait(0.1):
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
