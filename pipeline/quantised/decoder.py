"""Run a converted language model in ONNX Runtime, on the CPU."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from transformers import PreTrainedConfig

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.core.progress import Notify
from commonwhy.pipeline.quantised import decoder_graph
from commonwhy.pipeline.quantised.cache import building, cached_path

Floats = NDArray[np.float32]
# Each layer's keys and values for the tokens read so far.
KVCache = list[Floats]

_GRAPH_VERSION = 2
_ROOT = -1


def converted_decoder(
    name: str, source: Path, identity: str, config: PreTrainedConfig, bits: int, notify: Notify
) -> Path:
    """The converted model's folder. `identity` tells the source's weights from any others."""
    target = cached_path("decoders", f"{identity} {bits} {_GRAPH_VERSION}")
    if not target.is_dir():
        notify(f"Converting {name} for the CPU. This is done once.")
        with building(target) as partial:
            if partial:
                decoder_graph.write_decoder(source, config, bits, partial)
    return target


class Decoder:
    """Continues several prompts at once, and reads what they have in common only once.

    All their tokens lie in one row, and a mask says which earlier ones each token may see. So
    there is no padding, and a reply that has ended costs nothing more.
    """

    def __init__(self, folder: Path, source: Path, config: PreTrainedConfig) -> None:
        self._folder, self._config = folder, config
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # The shapes differ at every step, so memory set aside for one would only pile up.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        # Idle threads that spin would take the cores from the other stages.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        onnxruntime.disable_telemetry_events()
        try:
            self._session = onnxruntime.InferenceSession(
                folder / decoder_graph.GRAPH_FILE, options, ["CPUExecutionProvider"]
            )
        # ONNX Runtime's errors have no common class.
        except Exception as error:
            raise ModelUnavailableError(
                f"Could not load the converted generator ({first_line(error)}). "
                f"Delete {folder}, and it will be made again."
            ) from error
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._embeddings = decoder_graph.read_weight(source, decoder_graph.EMBEDDINGS)
        self._width = decoder_graph.head_width(config)
        theta = config.rope_parameters["rope_theta"]
        self._frequencies = theta ** -(np.arange(0, self._width, 2) / self._width)
        self._prefixes: dict[tuple[int, ...], KVCache] = {}

    def decode(
        self,
        prefix: Sequence[int],
        tails: Sequence[Sequence[int]],
        choose: Callable[[int, Floats], int | None],
    ) -> Iterator[int]:
        """Continue each prompt, which is the prefix and one tail.

        `choose` gets a prompt's index and logits. It returns the next token, or None to end there.
        The index is then yielded, and the work stops if no more is asked for.
        """
        prefix_cache, cache = self.read_prefix(prefix), self._empty_cache()
        tokens, attends, ends = _merged(tails)
        running: Sequence[int] = range(len(tails))
        while True:
            logits, cache = self._forward(tokens, attends, ends, prefix_cache, cache)
            chosen = zip(running, ends, map(choose, running, logits), strict=True)
            going_on = [(index, end, token) for index, end, token in chosen if token is not None]
            yield from running
            if not going_on:
                return
            running, ends, tokens = map(list, zip(*going_on, strict=True))
            attends = np.hstack([attends[ends], np.eye(len(tokens), dtype=bool)])
            ends = list(range(len(tokens)))

    def read_prefix(self, prefix: Sequence[int]) -> KVCache:
        """A long prefix takes far longer than a reply, so each is kept, also on disk."""
        if tuple(prefix) not in self._prefixes:
            key = hashlib.sha256(repr(list(prefix)).encode()).hexdigest()[:24]
            path = self._folder / f"prefix-{key}.npz"
            if not path.is_file():
                with building(path) as partial:
                    if partial:
                        with partial.open("wb") as file:
                            np.savez(file, *self._read(prefix))
            with np.load(path) as saved:
                self._prefixes[tuple(prefix)] = list(saved.values())
        return self._prefixes[tuple(prefix)]

    def _empty_cache(self) -> KVCache:
        groups = self._config.num_key_value_heads
        shapes = [(groups, self._width, 0), (groups, 0, self._width)]
        return [np.zeros(shape, np.float32) for shape in shapes * self._config.num_hidden_layers]

    def _read(self, tokens: Sequence[int]) -> KVCache:
        empty = self._empty_cache()
        if not tokens:
            return empty
        return self._forward(tokens, np.tri(len(tokens), dtype=bool), [0], empty, empty)[1]

    def _forward(
        self,
        tokens: Sequence[int],
        attends: NDArray[np.bool_],
        wanted: Sequence[int],
        prefix: KVCache,
        cache: KVCache,
    ) -> tuple[Floats, KVCache]:
        """`attends` has a row for each token, and a column for each token after the prefix."""
        config, prefix_length = self._config, prefix[0].shape[2]
        positions = prefix_length + attends.sum(axis=1) - 1
        angles = positions[:, np.newaxis, np.newaxis] * self._frequencies
        mask = np.where(attends, 0, -np.inf)
        floats = (
            self._embeddings[list(tokens)].float().numpy(),
            np.concatenate([np.cos(angles), np.cos(angles)], axis=2),
            np.concatenate([-np.sin(angles), np.sin(angles)], axis=2),
            np.tile(mask, (config.num_attention_heads // config.num_key_value_heads, 1)),
        )
        integers = (wanted, (prefix_length, attends.shape[1]))
        values = [
            *(one.astype(np.float32) for one in floats),
            *(np.array(one, np.int64) for one in integers),
            *prefix,
            *cache,
        ]
        logits, *cache = self._session.run(None, dict(zip(self._inputs, values, strict=True)))
        return logits, cache


def _merged(tails: Sequence[Sequence[int]]) -> tuple[list[int], NDArray[np.bool_], list[int]]:
    """The tails as a tree: its tokens, which of them each attends to, and where each tail ends."""
    nodes: dict[tuple[int, int], int] = {}
    ends = []
    for tail in tails:
        node = _ROOT
        for token in tail:
            node = nodes.setdefault((node, token), len(nodes))
        ends.append(node)
    attends = np.eye(len(nodes), dtype=bool)
    for (parent, _), node in nodes.items():
        if parent != _ROOT:
            attends[node] |= attends[parent]
    return [token for _, token in nodes], attends, ends
