"""What to do when a device runs out of memory: take less at once, then say what would fit."""

import gc
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from commonwhy.core.errors import ModelUnavailableError, UserError
from commonwhy.pipeline.events import Stream

Item = TypeVar("Item")
Result = TypeVar("Result")

# Only CUDA's allocator has an error class of its own. These are the words of the others: MPS,
# cuBLAS, torch on the CPU, ONNX Runtime and CTranslate2.
_WORDS = re.compile(
    r"out of memory|ALLOC_FAILED|(can't|failed to) allocate|not enough memory|bad.alloc", re.I
)
# Rounded up: the weights on a GPU without bf16, and `benchmarks.speed.serving` on the CPU.
_NEEDS_ON_GPU = "best takes about 9 GB on a GPU, light 6 and paper-bert 2"
_NEEDS_ON_CPU = "best takes about 5 GB, light 4 and paper-bert 2"


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, UserError):  # It may quote a user's text, or a server's.
        return False
    return isinstance(error, MemoryError) or bool(_WORDS.search(str(error)))


def does_not_fit(what: str, device: str) -> ModelUnavailableError:
    if device == "cpu":
        return ModelUnavailableError(
            f"There is not enough memory {what}. The system {_NEEDS_ON_CPU}. "
            "Close other programs, or start again with a smaller system."
        )
    return ModelUnavailableError(
        f"There is not enough memory on {device} {what}. The system {_NEEDS_ON_GPU}. "
        "Start again with a smaller system, or with --device cpu."
    )


def in_parts_that_fit(
    run: Callable[[Sequence[Item]], list[Result] | Stream[list[Result]]],
    items: Sequence[Item],
    device: str,
) -> Stream[list[Result]]:
    """`run(items)`, with half as many at once each time that memory runs out."""
    results: list[Result] = []
    size = len(items)
    while len(results) < len(items):
        part = items[len(results) : len(results) + size]
        try:
            outcome = run(part)
            results += outcome if isinstance(outcome, list) else (yield from outcome)
            continue
        except Exception as error:
            if not is_out_of_memory(error):
                raise
        # Out of the handler, whose traceback would keep the failed call's tensors.
        gc.collect()
        if len(part) == 1:
            raise does_not_fit("even for one text at a time", device)
        size = len(part) // 2
    return results
