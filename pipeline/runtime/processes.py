"""The processes that `accelerate launch` started, or this one alone."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any


@dataclass(frozen=True)
class ProcessGroup:
    device: str = "auto"
    rank: int = 0
    size: int = 1
    wait: Callable[[], None] = lambda: None
    # The sum of a tensor over the processes.
    add_up: Callable[[Any], Any] = lambda tensor: tensor


def join_process_group(device: str) -> ProcessGroup:
    """In a group, each process gets a GPU of its own unless `device` is the CPU."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return ProcessGroup(device)
    from accelerate import PartialState
    from accelerate.utils import reduce

    from commonwhy.pipeline.runtime.devices import choose_device

    on_cpu = choose_device(device).type != "cuda"
    # One process may wait long for another: after a kill, their shares of what is left differ.
    state = PartialState(cpu=on_cpu, timeout=timedelta(days=7))
    own = "cpu" if on_cpu else str(state.device)
    return ProcessGroup(
        own,
        state.process_index,
        state.num_processes,
        state.wait_for_everyone,
        partial(reduce, reduction="sum"),
    )
