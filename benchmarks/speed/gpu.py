"""Time every stage of the bundled systems on a CUDA GPU, and check it against fp32 on the CPU."""

import argparse
import gc
import json
import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from typing import Any, cast
from unittest import mock

import numpy as np
import torch
from scipy.special import expit

from commonwhy.core.errors import NoReplyError
from commonwhy.pipeline.protocols import Validator
from commonwhy.pipeline.results import Query, Reason
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.provenance import hardware, versions
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.second_opinion import second_of
from commonwhy.pipeline.system import System
from commonwhy.workflows.study.creating import sample_source

STATEMENTS = sample_source().statements
TEXTS = [statement.text for statement in STATEMENTS]
_T4_BYTES = 15e9
# What a stage gives for the first few statements, as numbers that can be compared.
Calls = dict[str, Callable[[int], Sequence[float]]]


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
        second = system.stages.runtime.load(second_of(system.spec.saved("validator")), print)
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
    def once() -> float:
        started = time.perf_counter()
        call(count)
        torch.cuda.synchronize()
        return (time.perf_counter() - started) / count

    once()
    return round(statistics.median(once() for _ in range(repeats)), 4)


def measure(name: str, expected: dict[str, Sequence[float]], repeats: int) -> dict[str, Any]:
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    stages = {}
    for stage, call in stage_calls(open_system(name, Runtime("cuda"))).items():
        found, wanted = call(2), expected[stage]
        if not np.isfinite(found).all():
            raise SystemExit(f"The {stage} of {name} gave {found}.")
        comparable = len(found) == len(wanted) > 0
        stages[stage] = {
            "single": seconds_each(call, 1, repeats),
            "batch": seconds_each(call, len(TEXTS), 1),
            "off_by": float(np.abs(np.subtract(found, wanted)).max()) if comparable else None,
        }
    return {"stages": stages, "peak_gb": round(torch.cuda.max_memory_reserved() / 1e9, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=["best", "light", "paper-bert"])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    card = torch.device("cuda")
    print(hardware(card), versions("torch", "transformers"), flush=True)
    total = torch.cuda.get_device_properties(card).total_memory
    torch.cuda.set_per_process_memory_fraction(min(1.0, _T4_BYTES / total))
    for name in arguments.systems:
        plain = stage_calls(open_system(name, Runtime("cpu", plain=True)))
        expected = {stage: call(2) for stage, call in plain.items()}
        del plain
        as_a_t4 = mock.patch("torch.cuda.get_device_capability", return_value=(7, 5))
        for label, precision in (("as it is", nullcontext()), ("without bf16", as_a_t4)):
            with precision:
                found = measure(name, expected, arguments.repeats)
            print(json.dumps({"system": name, "card": label, **found}), flush=True)


if __name__ == "__main__":
    main()
