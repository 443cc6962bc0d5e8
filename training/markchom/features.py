"""Texts as vectors. What a frozen model computes is cached in parts, so a killed run goes on."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from joblib import Memory
from tqdm import tqdm

from commonwhy.core.folders import cache_folder
from commonwhy.pipeline.cards import weights_hash
from commonwhy.pipeline.quantised.linear import has_int8, quantise_layers
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.runtime.models import Role, load_base
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.pipeline.stages.markchom.embedding import POOLINGS, Embedder
from commonwhy.pipeline.stages.markchom.preprocessing import Preprocessor
from commonwhy.pipeline.stages.markchom.settings import Pooling
from commonwhy.pipeline.stages.markchom.stage import joined
from commonwhy.training.markchom.data import Parts
from commonwhy.training.precision import mixed_precision, narrow_frozen_weights, trains_in_bf16

_TEXTS_IN_A_PART = 1024
WORD_POSITIONS = 48


def preprocessed(texts: Sequence[Parts], name_model: Path, device: torch.device) -> list[str]:
    found = _through(
        "named-entity model", name_model, device, [text for parts in texts for text in parts]
    )
    return [
        joined(*map(found.__getitem__, parts)) if len(parts) == 2 else found[parts[0]]
        for parts in texts
    ]


def embeddings(
    texts: Sequence[str], encoder: Path, pooling: Pooling, device: torch.device
) -> torch.Tensor:
    found = _through("sentence encoder", encoder, device, texts)
    return torch.stack(
        [torch.tensor(found[text][POOLINGS.index(pooling)]) for text in texts]
    ).float()


def word_numbers(texts: Sequence[str], known: Sequence[str]) -> torch.Tensor:
    """The baselines' input: each word's rank by frequency in `known`, scaled to at most 1.

    Unknown words are dropped, and the last `WORD_POSITIONS` words are padded in front with 0.
    """
    ranked = Counter(word for text in known for word in text.split()).most_common()
    numbers = {word: rank / len(ranked) for rank, (word, _) in enumerate(ranked, start=1)}
    rows = ([numbers[word] for word in text.split() if word in numbers] for text in texts)
    return torch.tensor([([0.0] * WORD_POSITIONS + row)[-WORD_POSITIONS:] for row in rows])


def _through(
    role: Role, folder: Path, device: torch.device, texts: Sequence[str]
) -> dict[str, Any]:
    in_int8 = role == "sentence encoder" and has_int8(device) and not trains_in_bf16(device)

    @cache
    def worker() -> Callable[[list[str]], Any]:
        model = load_base(role, folder).requires_grad_(False).to(device).eval()
        if in_int8:
            quantise_layers(model)
        elif trains_in_bf16(device):
            narrow_frozen_weights(model, device)
        if role == "named-entity model":
            return Preprocessor(model, load_tokenizer(folder))
        embed = Embedder(model, load_tokenizer(folder))
        return lambda part: embed(part).half().numpy()

    def compute(part: list[str]) -> Any:
        with mixed_precision(device):
            return worker()(part)

    remembered = Memory(cache_folder() / "embeddings", verbose=0).cache(_part, ignore=["compute"])
    identity = (hub.revision_of(folder) or weights_hash(folder)) + (" int8" if in_int8 else "")
    distinct = sorted(set(texts), key=lambda text: (len(text), text))
    found: dict[str, Any] = {}
    with tqdm(total=len(distinct), desc=role.capitalize(), unit="text", delay=5) as bar:
        for start in range(0, len(distinct), _TEXTS_IN_A_PART):
            part = distinct[start : start + _TEXTS_IN_A_PART]
            found.update(zip(part, remembered(identity, part, compute), strict=True))
            bar.update(len(part))
    return found


def _part(_model_identity: str, texts: list[str], compute: Callable[[list[str]], Any]) -> Any:
    return compute(texts)
