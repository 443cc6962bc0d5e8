"""The runs that are timed. Each has a process to itself, so memory and threads are its own."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import ctranslate2
import psutil
import torch

from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.events import Failed, Finished
from commonwhy.pipeline.quantised.beam_search import search_options, source_tokens
from commonwhy.pipeline.quantised.conversion import converted_generator
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.runtime.devices import choose_device
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.provenance import hardware
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.pipeline.stages.seq2seq.inputs import generator_input
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings
from commonwhy.pipeline.steps import Options

# The statements of each call, as indexes, under the call's mode.
Calls = Sequence[tuple[str, Sequence[int]]]


@dataclass
class Timings:
    hardware: str
    # Seconds a statement in each call, by mode and stage.
    seconds: dict[tuple[str, str], list[float]] = field(default_factory=lambda: defaultdict(list))
    queries: dict[int, Query] = field(default_factory=dict)
    peak_bytes: int = 0

    def clock(self, mode: str, stage: str, count: int, work: Callable[[], object]) -> None:
        started = time.perf_counter()
        work()
        self.seconds[mode, stage].append((time.perf_counter() - started) / count)


def time_system(
    name: str, device: str, graph: Path | None, plain: bool, texts: Sequence[str], calls: Calls
) -> Timings:
    timings = Timings(hardware(choose_device(device)))
    system = open_system(name, Runtime(device, graph, plain))

    def call(mode: str, indexes: Sequence[int]) -> None:
        options = Options()
        spent: dict[str, float] = defaultdict(float)
        traces = system.start([texts[index] for index in indexes], options)
        for event in system.events(traces, system.plan(options), options):
            if isinstance(event, Failed):
                raise event.error
            if isinstance(event, Finished):
                stage: str = "picking" if event.stage == "judge" else event.stage
                traces = list(event.traces)
                spent[stage] += event.seconds  # A fallback runs two of them again.
        for stage, seconds in spent.items():
            timings.seconds[mode, stage].append(seconds / len(traces))
        timings.queries |= {at: t.query for at, t in zip(indexes, traces, strict=True) if t.query}

    with _watching_memory(timings):
        if system.spec.has("validator"):
            system.verdicts(texts)  # A first doubt may load a model, which is not to be timed.
        for mode, indexes in calls:
            timings.clock(mode, "whole", len(indexes), partial(call, mode, indexes))
    return timings


def time_ctranslate2(name: str, queries: dict[int, Query], calls: Calls) -> Timings:
    """The generator alone, on the same tokens, with no tokenizing or decoding on the clock."""
    cpu, spec = torch.device("cpu"), find_system(name)
    timings, card = Timings(hardware(cpu)), spec.cards["generator"]
    settings = GeneratorSettings.model_validate(card.settings)
    base = hub.fetch(card.base_model, card.base_revision)
    converted = converted_generator(spec.saved("generator").folder, card, base, lambda _: None)
    tokenizer = load_tokenizer(base)
    with _watching_memory(timings):
        translator = ctranslate2.Translator(
            str(converted), compute_type="int8", intra_threads=torch.get_num_threads()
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
