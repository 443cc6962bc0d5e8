"""Run a converted language model in ONNX Runtime, on the CPU."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from transformers import PreTrainedConfig
from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

from commonwhy.core.progress import Notify
from commonwhy.pipeline.quantised import decoder_source
from commonwhy.pipeline.quantised.cache import cached_path, ensure_whole, model_identity
from commonwhy.pipeline.quantised.sessions import Session, decoder_folder
from commonwhy.pipeline.runtime.tokens import token_tree

Floats = NDArray[np.float32]
# Each layer's keys and values for the tokens read so far.
KVCache = list[Floats]


def converted_decoder(
    name: str, source: Path, config: PreTrainedConfig, bits: int, notify: Notify
) -> Path:
    """The converted model's folder."""

    def write(target: Path) -> None:
        # Here, since only a conversion needs onnx.
        from commonwhy.pipeline.quantised.decoder_graph import write_decoder

        notify(f"Converting {name} for the CPU. This is done once.")
        write_decoder(source, config, bits, target)

    return ensure_whole(decoder_folder(model_identity(source), bits), write)


class Decoder:
    """Continues several prompts at once, and reads what they have in common only once.

    All their tokens lie in one row, and a mask says which earlier ones each token may see. So
    there is no padding, and a reply that has ended costs nothing more.
    """

    def __init__(
        self, session: Session, folder: Path, source: Path, config: PreTrainedConfig
    ) -> None:
        self._session, self._folder, self._config = session, folder, config
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._weights = decoder_source.weight_files(source)
        self._embeddings = decoder_source.read_weight(self._weights, decoder_source.EMBEDDINGS)
        self._width, self._frequencies = decoder_source.head_width(config), _frequencies(config)

    def decode(
        self,
        prefix: KVCache,
        tails: Sequence[Sequence[int]],
        choose: Callable[[int, Floats], int | None],
    ) -> Iterator[int]:
        """Continue each prompt, which is the prefix and one tail.

        `choose` gets a prompt's index and logits. It returns the next token, or None to end there.
        The index is then yielded, and the work stops if no more is asked for.
        """
        cache = self._empty_cache()
        tokens, attends, ends = token_tree(tails)
        running: Sequence[int] = range(len(tails))
        while True:
            logits, cache = self._forward(tokens, attends, ends, prefix, cache)
            chosen = zip(running, ends, map(choose, running, logits), strict=True)
            going_on = [(index, end, token) for index, end, token in chosen if token is not None]
            yield from running
            if not going_on:
                return
            running, ends, tokens = map(list, zip(*going_on, strict=True))
            attends = np.hstack([attends[ends], np.eye(len(tokens), dtype=bool)])
            ends = list(range(len(tokens)))

    def read_prefix(self, tokens: Sequence[int]) -> KVCache:
        """What a stage's prompts share. It takes far longer than a reply, so it is kept on disk."""
        empty = self._empty_cache()
        if not tokens:
            return empty

        def write(folder: Path) -> None:
            _, cache = self._forward(tokens, np.tri(len(tokens), dtype=bool), [0], empty, empty)
            np.save(folder / "keys.npy", cache[::2])
            np.save(folder / "values.npy", cache[1::2])

        folder = ensure_whole(cached_path("prefixes", f"{self._folder.name} {list(tokens)}"), write)
        keys, values = (np.load(folder / name, "r") for name in ("keys.npy", "values.npy"))
        return [part for layer in zip(keys, values, strict=True) for part in layer]

    def _empty_cache(self) -> KVCache:
        groups = self._config.num_key_value_heads
        shapes = [(groups, self._width, 0), (groups, 0, self._width)]
        return [np.zeros(shape, np.float32) for shape in shapes * self._config.num_hidden_layers]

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
            np.cos(angles),
            np.sin(angles),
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


def _frequencies(config: PreTrainedConfig) -> NDArray[np.float64]:
    """How far each pair of a head's channels turns from one position to the next."""
    rope, width = config.rope_parameters, decoder_source.head_width(config)
    if rope["rope_type"] == "default":
        return np.asarray(rope["rope_theta"] ** -(np.arange(0, width, 2) / width))
    return ROPE_INIT_FUNCTIONS[rope["rope_type"]](config)[0].double().numpy()
