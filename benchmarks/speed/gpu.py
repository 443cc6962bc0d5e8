"""Time every stage of the bundled systems on a GPU, and check it against fp32 on the CPU."""

import argparse
import gc
import json
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, cast
from unittest import mock

import numpy as np
import torch
from scipy.special import expit

from commonwhy.core.errors import NoReplyError
from commonwhy.pipeline.protocols import Validator
from commonwhy.pipeline.results import Query, Reason
from commonwhy.pipeline.runtime import devices
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.provenance import hardware, versions
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.chat import loading as chat_loading
from commonwhy.pipeline.stages.second_opinion import second_of
from commonwhy.pipeline.system import System
from commonwhy.workflows.study.creating import sample_source

STATEMENTS = sample_source().statements
TEXTS = [statement.text for statement in STATEMENTS]
_T4_BYTES = 15e9
_COMPARED = 2
# What a stage gives for the first few statements, as numbers that can be compared.
Calls = dict[str, Callable[[int], Sequence[float]]]
Numbers = dict[str, Sequence[float]]


def stage_calls(system: System) -> Calls:
    def reasons(count: int) -> list[Reason]:
        return [Reason(one.text, one.references[0]) for one in STATEMENTS[:count]]

    def extract(count: int) -> list[float]:
        with system.stages.using("conceptor") as conceptor:
            found = conceptor.extract(TEXTS[:count], 3)
        return [one.concepts[0].probability or 0 for one in found]

    def generate(count: int) -> list[float]:
        concepts = ("big", "small", "people") if system.spec.has("conceptor") else ()
        queries = [Query(text, concepts, False, system.spec.picks) for text in TEXTS[:count]]
        # Random weights write to the limit, and seldom end a sentence.
        with system.stages.using("generator") as generator, suppress(NoReplyError):
            found = generator.generate(queries)
            return [one.candidates[0].score for one in found if one.candidates]
        return []

    def choose(count: int) -> list[float]:
        options = [(one.text, [one.references[0], *TEXTS[:2]]) for one in STATEMENTS[:count]]
        return [one.probabilities[0] for one in system.choose(options)]

    def validate(count: int) -> list[float]:
        with system.stages.using("validator") as validator:
            return list(expit(validator.nonsense_logits(TEXTS[:count])))

    def second_opinion(count: int) -> list[float]:
        stages = system.stages
        second = stages.runtime.load(second_of(system.spec.saved("validator")), stages.notify)
        return cast(Validator, second.stage).nonsense_logits(TEXTS[:count])

    calls: Calls = {
        "validator": validate,
        "conceptor": extract,
        "generator": generate,
        "scorer": choose,
        "judge": lambda count: system.rate(reasons(count)),
    }
    its = {stage: call for stage, call in calls.items() if stage in system.spec.cards}
    asks_twice = any(card.settings.kind == "second-opinion" for card in system.spec.cards.values())
    return its | ({"second opinion": second_opinion} if asks_twice else {})


def seconds_each(call: Callable[[int], object], count: int, repeats: int) -> float:
    """A call returns Python's own numbers, so the device has finished by then."""

    def once() -> float:
        started = time.perf_counter()
        call(count)
        return (time.perf_counter() - started) / count

    once()
    return round(statistics.median(once() for _ in range(repeats)), 4)


@contextmanager
def in_precision(device: str, chat: torch.dtype) -> Iterator[Runtime]:
    """A runtime that runs a GPU's code, even on the CPU. The rest is in bf16 only if `chat` is."""
    runtime = Runtime(device)
    runtime.quantises = False
    with (
        mock.patch.object(devices, "has_bf16", return_value=chat == torch.bfloat16),
        mock.patch.object(chat_loading, "chat_dtype", return_value=chat),
    ):
        yield runtime


def reference(name: str) -> Numbers:
    with in_precision("cpu", torch.float32) as runtime:
        runtime.plain = True
        calls = stage_calls(open_system(name, runtime))
        return {stage: call(_COMPARED) for stage, call in calls.items()}


def measure(system: System, expected: Numbers, batch: int, repeats: int) -> dict[str, Any]:
    stages = {}
    for stage, call in stage_calls(system).items():
        found, wanted = call(_COMPARED), expected[stage]
        comparable = len(found) == len(wanted) > 0
        stages[stage] = {
            "single": seconds_each(call, 1, repeats),
            "batch": seconds_each(call, batch, 1),
            "off_by": float(np.abs(np.subtract(found, wanted)).max()) if comparable else None,
        }
    return stages


def peak_gigabytes(device: torch.device) -> float | None:
    """Since the last call, on CUDA."""
    if device.type != "cuda":
        return None
    peak = torch.cuda.max_memory_reserved(device)
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats(device)
    return round(peak / 1e9, 2)


def main(given: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=["best", "light", "paper-bert"])
    parser.add_argument("--device", default="cuda", help="cpu runs the same code, but slowly")
    parser.add_argument("--batch", type=int, default=len(TEXTS))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args(given)
    device = devices.choose_device(arguments.device)
    print(hardware(device), versions("torch", "transformers"), flush=True)
    cards = {"without bf16": torch.float16}
    if device.type == "cpu" or devices.has_bf16(device):
        cards = {"with bf16": torch.bfloat16, **cards}
    if device.type == "cuda":
        total = torch.cuda.get_device_properties(device).total_memory
        torch.cuda.set_per_process_memory_fraction(min(1.0, _T4_BYTES / total), device.index)
    for name in arguments.systems:
        expected = reference(name)
        for card, chat in cards.items():
            with in_precision(arguments.device, chat) as runtime:
                system = open_system(name, runtime)
                stages = measure(system, expected, arguments.batch, arguments.repeats)
            del system, runtime
            found = {"stages": stages, "peak_gb": peak_gigabytes(device)}
            print(json.dumps({"system": name, "card": card, **found}), flush=True)


if __name__ == "__main__":
    main()
