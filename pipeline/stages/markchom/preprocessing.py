"""Names become "person", numbers become words, and punctuation and case go."""

import re
import string
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

import torch
from num2words import num2words

from commonwhy.core.words import FUNCTION_WORDS, WORD
from commonwhy.pipeline.runtime.finite import require_finite
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer, as_plain_text, encode, map_by_length

_NUMBER = re.compile(r"([0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)(st|nd|rd|th)?", re.IGNORECASE)
_LONGEST_NUMBER = 15


def normalise(text: str) -> str:
    """Everything but the names."""
    spelt = _NUMBER.sub(_as_words, text)
    # Apostrophes close up, as in "dont". Other marks part words, as in "well-known".
    kept = (" " if _is_punctuation(letter) else letter for letter in re.sub("['’]", "", spelt))
    return " ".join("".join(kept).lower().split())


def _is_punctuation(letter: str) -> bool:
    return letter in string.punctuation or unicodedata.category(letter).startswith("P")


def _as_words(found: re.Match[str]) -> str:
    digits = found[1].replace(",", "")
    if len(digits) > _LONGEST_NUMBER:
        words = " ".join(num2words(digit) for digit in digits if digit != ".")
    elif found[2] and "." not in digits:
        words = num2words(int(digits), to="ordinal")
    else:
        words = num2words(Decimal(digits))
    return f" {words} "


class Preprocessor:
    """The model is a token classifier with the labels B-PER and I-PER."""

    def __init__(self, model: Model, tokenizer: Tokenizer) -> None:
        self._model, self._tokenizer = model, tokenizer

    def __call__(self, texts: Sequence[str]) -> list[str]:
        plain = [as_plain_text(text) for text in texts]
        suspects = list(dict.fromkeys(filter(_may_hold_a_name, plain)))
        unnamed = dict(zip(suspects, map_by_length(self._unname, suspects, len), strict=True))
        return [normalise(unnamed.get(text, text)) for text in plain]

    @torch.no_grad()
    def _unname(self, texts: list[str]) -> list[str]:
        batch = encode(self._tokenizer, texts)
        logits = self._model(**batch.to(self._model.device)).logits
        require_finite(logits, "named-entity model")
        labels = logits.argmax(dim=2).tolist()
        unnamed = []
        for text, tokens, row in zip(texts, batch.encodings, labels, strict=True):
            names: list[tuple[int, int]] = []
            # A word takes the label of its first piece.
            for word in dict.fromkeys(word for word in tokens.word_ids if word is not None):
                if self._model.config.id2label[row[tokens.word_to_tokens(word)[0]]].endswith("PER"):
                    start, end = tokens.word_to_chars(word)
                    if names and not text[names[-1][1] : start].strip():
                        start = names.pop()[0]
                    names.append((start, end))
            for start, end in reversed(names):
                text = f"{text[:start]}person{text[end:]}"
            unnamed.append(text)
        return unnamed


def _may_hold_a_name(text: str) -> bool:
    """The model goes by capitals, so most sentences need not be shown to it."""
    return any(
        word[0].isupper() and re.split("['’]", word.lower())[0] not in FUNCTION_WORDS
        for word in WORD.findall(text)
    )
