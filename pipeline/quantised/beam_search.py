"""Beam search in CTranslate2 int8, for the CPU."""

import math
from pathlib import Path
from typing import Any

import ctranslate2
import torch

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.pipeline.results import Candidate
from commonwhy.pipeline.runtime.finite import require_finite
from commonwhy.pipeline.runtime.tokens import Tokenizer, encode
from commonwhy.pipeline.stages.seq2seq.inputs import NO_REPEAT_NGRAM
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings


def source_tokens(tokenizer: Tokenizer, texts: list[str]) -> list[list[str]]:
    batch = encode(tokenizer, texts)
    return [
        tokenizer.convert_ids_to_tokens(ids[mask.bool()].tolist())
        for ids, mask in zip(batch["input_ids"], batch["attention_mask"], strict=True)
    ]


def search_options(settings: GeneratorSettings) -> dict[str, Any]:
    return {
        "beam_size": settings.beams,
        "num_hypotheses": settings.beams,
        "max_decoding_length": settings.max_new_tokens,
        "length_penalty": settings.length_penalty,
        "no_repeat_ngram_size": NO_REPEAT_NGRAM,
        "disable_unk": True,
        "return_scores": True,
    }


class Int8BeamSearch:
    def __init__(self, folder: Path, tokenizer: Tokenizer, settings: GeneratorSettings) -> None:
        self._tokenizer, self._settings = tokenizer, settings
        try:
            self._translator = ctranslate2.Translator(
                str(folder), compute_type="int8", intra_threads=torch.get_num_threads()
            )
        except (RuntimeError, ValueError) as error:
            raise ModelUnavailableError(
                f"Could not load the converted model in {folder}: {first_line(error)}."
            ) from error

    def provenance(self) -> dict[str, str]:
        return {"device": "cpu", "precision": "int8"}

    def search(self, texts: list[str]) -> list[list[Candidate]]:
        results = self._translator.translate_batch(
            source_tokens(self._tokenizer, texts), **search_options(self._settings)
        )
        require_finite([score for result in results for score in result.scores], "generator")
        return [
            [
                Candidate(self._decode(tokens), math.exp(score))
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in results
        ]

    def _decode(self, tokens: list[str]) -> str:
        ids = self._tokenizer.convert_tokens_to_ids(tokens)
        return str(self._tokenizer.decode(ids, skip_special_tokens=True)).strip()
