"""Turn users' text into tokens, as plain text and whole."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from commonwhy.core.errors import BadTextError, ModelUnavailableError, first_line

Tokenizer = Any
Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_TOKENS = 512
_ROOT = -1


def load_tokenizer(folder: Path) -> Tokenizer:
    # Here, so that a prompt for a server can be written without torch.
    from transformers import AutoTokenizer

    try:
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ModelUnavailableError(
            f"Could not load the tokenizer in {folder}: {first_line(error)}."
        ) from error


def as_plain_text(text: str) -> str:
    """Keep a typed `[MASK]` or `</s>` from becoming a control token.

    Every control token opens with `<` or `[`, and none holds a space. The tokenizers' own
    `split_special_tokens` is not enough: SentencePiece vocabularies list them as ordinary pieces.
    """
    spaced = re.sub(r"[<\[]", r"\g<0> ", unicodedata.normalize("NFKC", text))
    return " ".join(spaced.split())


def uniform_spelling(sentence: str) -> str:
    """One spelling for all, so that no result hangs on capitals or a full stop."""
    text = as_plain_text(sentence).rstrip(".! ")
    if text.isupper():
        text = text.lower()
    return text[:1].upper() + text[1:]


def encode(tokenizer: Tokenizer, texts: Sequence[str | tuple[str, str]]) -> Any:
    """A padded batch. Text that is too long is refused, never cut."""
    batch = tokenizer(list(texts), padding=True, return_tensors="pt", verbose=False)
    length = batch["input_ids"].shape[1]
    if length > MAX_TOKENS:
        raise BadTextError(
            f"The text takes {length} tokens and the model reads {MAX_TOKENS}. "
            "Shorten it, or leave out emoji and rare symbols."
        )
    return batch


def map_by_length(
    run: Callable[[list[Item]], Sequence[Result]],
    items: Sequence[Item],
    length: Callable[[Item], int],
    batch_size: int = 32,
) -> list[Result]:
    """Run batches of like length, which need little padding, and keep the items' order."""
    order = sorted(range(len(items)), key=lambda index: length(items[index]))
    results: dict[int, Result] = {}
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        results.update(zip(batch, run([items[index] for index in batch]), strict=True))
    return [results[index] for index in range(len(items))]


def token_tree(tails: Sequence[Sequence[int]]) -> tuple[list[int], NDArray[np.bool_], list[int]]:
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
