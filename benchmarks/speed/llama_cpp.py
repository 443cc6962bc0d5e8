"""Time the generator of `best` beside llama.cpp, on the same work and at the same bit width.

Build llama.cpp from source, and make the GGUF file with its `convert_hf_to_gguf.py` and
`llama-quantize ... Q4_0`. Each side reads 24 tokens after the cached prompt, and writes 13.
"""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

import torch

from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.quantised.decoder import Floats
from commonwhy.pipeline.runtime.pages import move_to_huge_pages
from commonwhy.pipeline.runtime.provenance import hardware
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.chat.loading import load_for_stage
from commonwhy.pipeline.stages.chat.local import QuantisedModel
from commonwhy.pipeline.stages.chat.settings import ChatSettings

READ, WRITTEN = 24, 13


def time_ours(repeats: int) -> tuple[float, int]:
    """The median seconds, and the length of the cached prompt."""
    saved = find_system("best").saved("generator")
    model = load_for_stage(saved, saved.settings(ChatSettings), Runtime("cpu"))
    if not isinstance(model, QuantisedModel):
        raise SystemExit("This generator doesn't run quantised.")
    decoder, prefix, read = model._decoder, model.prefix, model._read_prefix

    def once() -> float:
        left = iter(range(WRITTEN))

        def choose(_index: int, logits: Floats) -> int | None:
            return None if next(left, None) is None else int(logits.argmax())

        started = time.perf_counter()
        list(decoder.decode(read, [(prefix * READ)[:READ]], choose))
        return time.perf_counter() - started

    move_to_huge_pages()  # As happens by itself soon after a start.
    once()
    return statistics.median(once() for _ in range(repeats)), len(prefix)


def time_llama(program: Path, model: Path, depth: int, repeats: int) -> float:
    options = {"-m": model, "-t": torch.get_num_threads(), "-d": depth, "-r": repeats}
    options |= {"-p": 0, "-n": 0, "-pg": f"{READ},{WRITTEN}", "-o": "json"}
    command = [str(program), *(str(part) for option in options.items() for part in option)]
    (found,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return float(statistics.median(found["samples_ns"])) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama-bench", type=Path, required=True, help="The built program.")
    parser.add_argument("--gguf", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    ours, depth = time_ours(arguments.repeats)
    theirs = time_llama(arguments.llama_bench, arguments.gguf, depth, arguments.repeats)
    print(f"On {hardware(torch.device('cpu'))}, after {depth} cached tokens:")
    print(f"commonwhy {ours:.2f} s, llama.cpp {theirs:.2f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
