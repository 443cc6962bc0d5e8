"""The generator: an explanation from a statement and its concepts."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, Self

import torch
from transformers import AutoConfig

from commonwhy.core.progress import Notify
from commonwhy.core.words import gist
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.protocols import Generator
from commonwhy.pipeline.results import Candidate, Generation, Query
from commonwhy.pipeline.runtime.devices import inference_dtype
from commonwhy.pipeline.runtime.finite import require_finite
from commonwhy.pipeline.runtime.models import Model, load_trained
from commonwhy.pipeline.runtime.placement import Footprint, bytes_in, count_parameters
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import (
    Tokenizer,
    encode,
    load_tokenizer,
    map_by_length,
)
from commonwhy.pipeline.stages.seq2seq.inputs import NO_REPEAT_NGRAM, generator_input
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings


class BeamSearch(Protocol):
    def search(self, texts: list[str]) -> list[list[Candidate]]:
        """Each text's beams, best first, scored by their length-normalised probability."""

    def provenance(self) -> dict[str, str]:
        """Where it runs, and in what precision."""


class TorchBeamSearch:
    """For a GPU, and for a model in training."""

    def __init__(self, model: Model, tokenizer: Tokenizer, settings: GeneratorSettings) -> None:
        self._model, self._tokenizer, self._settings = model, tokenizer, settings

    def provenance(self) -> dict[str, str]:
        precision = str(self._model.dtype).removeprefix("torch.")
        return {"device": str(self._model.device), "precision": precision}

    @torch.no_grad()
    def search(self, texts: list[str]) -> list[list[Candidate]]:
        beams = self._settings.beams
        found = self._model.generate(
            **encode(self._tokenizer, texts).to(self._model.device),
            num_beams=beams,
            num_return_sequences=beams,
            min_new_tokens=1,
            max_new_tokens=self._settings.max_new_tokens,
            length_penalty=self._settings.length_penalty,
            no_repeat_ngram_size=NO_REPEAT_NGRAM,
            suppress_tokens=[self._tokenizer.unk_token_id],
            early_stopping=True,
            return_dict_in_generate=True,
            output_scores=True,
        )
        require_finite(found.sequences_scores, "generator")
        decoded = self._tokenizer.batch_decode(found.sequences, skip_special_tokens=True)
        candidates = [
            Candidate(text.strip(), math.exp(score))
            for text, score in zip(decoded, found.sequences_scores.tolist(), strict=True)
        ]
        return [candidates[start : start + beams] for start in range(0, len(candidates), beams)]


class BeamGenerator(Generator):
    def __init__(self, search: BeamSearch, settings: GeneratorSettings) -> None:
        self._search, self._settings = search, settings

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        base = runtime.fetch_base(saved.card, notify)
        if _runs_in_int8(saved, runtime):
            from commonwhy.pipeline.quantised.conversion import converted_generator

            converted_generator(saved.folder, saved.card, base, notify)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        base, settings = runtime.fetch_base(saved.card), saved.settings(GeneratorSettings)
        if _runs_in_int8(saved, runtime, loading=True):
            # A GPU has no use for CTranslate2.
            from commonwhy.pipeline.quantised.beam_search import Int8BeamSearch
            from commonwhy.pipeline.quantised.conversion import converted_generator

            converted = converted_generator(saved.folder, saved.card, base, lambda _: None)
            return cls(Int8BeamSearch(converted, load_tokenizer(base), settings), settings)
        model = runtime.placed(load_trained(saved.folder, saved.card, base))
        return cls(TorchBeamSearch(model, load_tokenizer(base), settings), settings)

    def provenance(self) -> str:
        """For lack of room, it may run on another device than the other stages."""
        return json.dumps(self._search.provenance())

    def generate(self, queries: Sequence[Query]) -> list[Generation]:
        texts = [generator_input(query, self._settings) for query in queries]
        beams = map_by_length(self._search.search, texts, len)
        return [self._choose(query, found) for query, found in zip(queries, beams, strict=True)]

    def _choose(self, query: Query, beams: list[Candidate]) -> Generation:
        if not self._settings.picks:
            return Generation(beams[0].text, None, query.concepts)
        # Beams often differ only in a capital or a full stop.
        distinct: dict[tuple[str, ...], Candidate] = {}
        for beam in beams:
            distinct.setdefault(gist(beam.text), beam)
        useless = ((), gist(query.statement))
        fresh = [beam for words, beam in distinct.items() if words not in useless] or beams[:1]
        candidates = tuple(replace(beam, concepts=query.concepts) for beam in fresh)
        return Generation(fresh[0].text, candidates, query.concepts)


def _runs_in_int8(saved: SavedStage, runtime: Runtime, loading: bool = False) -> bool:
    if not runtime.quantises or runtime.device.type == "cpu":
        return runtime.quantises
    base = runtime.fetch_base(saved.card)
    config = AutoConfig.from_pretrained(base, trust_remote_code=False)
    parameters = count_parameters(config, bytes_in(base))
    on_gpu = parameters * inference_dtype(runtime.device).itemsize
    size = Footprint(saved.card.model_name, on_gpu, parameters)
    return runtime.device_for(size, loading).type == "cpu"
