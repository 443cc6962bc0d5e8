"""A chat model on this machine."""

import math
import threading
import zlib
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import takewhile
from typing import Any

import numpy as np
import torch
from transformers import (
    DynamicCache,
    DynamicLayer,
    GenerationConfig,
    LogitsProcessorList,
    StoppingCriteriaList,
)

from commonwhy.core.errors import BadTextError
from commonwhy.core.words import find_concept
from commonwhy.pipeline.events import in_thread
from commonwhy.pipeline.quantised.decoder import Decoder, Floats
from commonwhy.pipeline.runtime.finite import require_finite
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer
from commonwhy.pipeline.stages.chat.layout import prompt_tokens
from commonwhy.pipeline.stages.chat.model import Bonuses, Reply
from commonwhy.pipeline.stages.chat.settings import ChatSettings

_NEW_TOKENS = 96


@dataclass(frozen=True)
class ChatBase:
    """What the stages that prompt one model share, beside its weights."""

    tokenizer: Tokenizer
    end_tokens: set[int]
    facts: dict[str, object]


@dataclass
class _Writing:
    """One reply as it grows."""

    index: int
    prompt: list[int]
    chance: np.random.Generator
    opening: str
    bonuses: Bonuses = field(default_factory=dict)
    # Tokens whose logits are kept from the first step.
    watched: list[int] = field(default_factory=list)
    first_logits: list[float] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    text: str = ""
    ended: bool = False
    cut_off: bool = False

    def so_far(self) -> tuple[int, Reply]:
        return self.index, Reply(self.text, self.cut_off, math.exp(np.mean(self.log_probabilities)))


class LocalModel(ABC):
    """It lays out the prompts and chooses the tokens. A subclass computes their logits."""

    questions_at_once: int

    def __init__(self, base: ChatBase, settings: ChatSettings) -> None:
        self._settings, self._facts = settings, base.facts
        self._tokenizer, self._end_tokens = base.tokenizer, base.end_tokens
        self._limit = settings.max_new_tokens or _NEW_TOKENS
        # A word with a bonus is looked up at every token.
        self._pieces = lru_cache(1024)(partial(_pieces_of, base.tokenizer))
        # What all prompts share, less its last token, which a question's first mark can merge with.
        pairs = zip(self._prompt("A"), self._prompt("b"), strict=False)
        self.prefix = [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)][:-1]

    def provenance(self) -> dict[str, object]:
        return {**self._facts, "max_new_tokens": self._limit}

    def reply(self, questions: Sequence[str], bonuses: Sequence[Bonuses] = ()) -> list[Reply]:
        latest = dict(self.stream(questions, bonuses))
        return [latest[index] for index in range(len(questions))]

    def stream(
        self, questions: Sequence[str], bonuses: Sequence[Bonuses] = ()
    ) -> Iterator[tuple[int, Reply]]:
        """After each token, a question's index and its reply so far. Its last is the whole."""
        writings = [self._start(question, index) for index, question in enumerate(questions)]
        for writing, wanted in zip(writings, bonuses, strict=False):
            writing.bonuses = wanted
        return self._write_all(writings)

    def first_word_logits(
        self, questions: Sequence[str], words: Sequence[str]
    ) -> list[list[float]]:
        """For each question, the logit with which its reply would start with each word."""
        return self.first_token_logits(questions, [self._pieces(word)[0] for word in words])

    def spell(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's tokens in mid-sentence."""
        spaced = [f" {word}" for word in words]
        return list(self._tokenizer(spaced, add_special_tokens=False)["input_ids"])

    def first_token_logits(self, questions: Sequence[str], tokens: list[int]) -> list[list[float]]:
        writings = [self._start(question, index) for index, question in enumerate(questions)]
        for writing in writings:
            writing.watched = tokens
        deque(self._write_all(writings), maxlen=0)
        return [writing.first_logits for writing in writings]

    def _write_all(self, writings: Sequence[_Writing]) -> Iterator[tuple[int, Reply]]:
        for start in range(0, len(writings), self.questions_at_once):
            yield from self._write(writings[start : start + self.questions_at_once])

    @abstractmethod
    def _write(self, writings: Sequence[_Writing]) -> Iterator[tuple[int, Reply]]:
        """Give each one's logits to `_choose` until it has ended, and yield it as it grows."""

    def _start(self, question: str, index: int) -> _Writing:
        prompt, most = self._prompt(question), self._settings.max_question_tokens
        if (length := len(prompt) - len(self.prefix)) > most:
            raise BadTextError(
                f"The text takes {length} tokens and the model is given {most}. "
                "Shorten it, or leave out emoji and rare symbols."
            )
        # Seeded by the question, so that a sample doesn't depend on the others in its batch.
        chance = np.random.default_rng([self._settings.seed, zlib.crc32(question.encode())])
        # Some templates open a thought whatever they are told, so the reply has no tag of its own.
        thinking = self._decoded(prompt[-8:]).rstrip().endswith("<think>")
        return _Writing(index, prompt, chance, "<think>" * thinking)

    def _prompt(self, question: str) -> list[int]:
        return prompt_tokens(self._tokenizer, self._settings, question)

    def _decoded(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False))

    def _with_bonuses(self, writing: _Writing, logits: Floats) -> Floats:
        """Favour the token that starts a missing word, or that goes on with one that has begun."""
        scores = logits.copy()
        for word, bonus in writing.bonuses.items():
            # A reply's first word has a capital, and is left to the model.
            if writing.tokens and not find_concept(word, writing.text):
                pieces = self._pieces(word)
                begun = [n for n in range(1, len(pieces)) if writing.tokens[-n:] == pieces[:n]]
                scores[pieces[max(begun, default=0)]] += bonus
        return scores

    def _choose(self, writing: _Writing, logits: Floats) -> int:
        require_finite(logits, f"chat model {self._facts['model']}")
        if not writing.tokens:
            writing.first_logits = logits[writing.watched].tolist()
        scores = self._with_bonuses(writing, logits)
        if temperature := self._settings.temperature:
            scores = scores / temperature + writing.chance.gumbel(size=len(logits))
        token = int(scores.argmax())
        writing.log_probabilities.append(_log_probability(logits, token))
        writing.ended = token in self._end_tokens
        if not writing.ended:
            writing.tokens.append(token)
            writing.text = writing.opening + self._decoded(writing.tokens).lstrip()
        if self._settings.as_list and "\n" in writing.text:
            writing.text, writing.ended = writing.text.partition("\n")[0], True
        if not writing.ended and len(writing.tokens) == self._limit:
            writing.ended = writing.cut_off = True
        return token


def _pieces_of(tokenizer: Tokenizer, word: str) -> list[int]:
    return list(tokenizer(f" {word}", add_special_tokens=False)["input_ids"])


def _log_probability(logits: Floats, token: int) -> float:
    """scipy's `logsumexp` takes five times as long, which shows at every token."""
    shifted = logits - logits.max()
    return float(shifted[token] - np.log(np.exp(shifted).sum()))


class QuantisedModel(LocalModel):
    """For the CPU."""

    # Every token attends over the whole batch, so a larger one would be slower.
    questions_at_once = 16

    def __init__(self, decoder: Decoder, base: ChatBase, settings: ChatSettings) -> None:
        super().__init__(base, settings)
        self._decoder, self._read_prefix = decoder, decoder.read_prefix(self.prefix)

    def _write(self, writings: Sequence[_Writing]) -> Iterator[tuple[int, Reply]]:
        def choose(index: int, logits: Floats) -> int | None:
            token = self._choose(writings[index], logits)
            return None if writings[index].ended else token

        tails = [one.prompt[len(self.prefix) :] for one in writings]
        for index in self._decoder.decode(self._read_prefix, tails, choose):
            yield writings[index].so_far()


class TransformersModel(LocalModel):
    """For a GPU, and for an architecture that the CPU's decoder doesn't know."""

    def __init__(
        self,
        model: Model,
        turn: AbstractContextManager[object],
        base: ChatBase,
        settings: ChatSettings,
    ) -> None:
        """`turn` is shared by all that prompt this model."""
        super().__init__(base, settings)
        self._model, self._turn = model, turn
        self.questions_at_once = 8 if model.device.type == "cpu" else 32
        # The model's own defaults, such as a penalty for repeats, would change its logits.
        model.generation_config = GenerationConfig()
        with turn:
            self._cache = self._read_prefix()

    @torch.no_grad()
    def _read_prefix(self) -> DynamicCache | None:
        """None for a model with a window or a running state, which padding after it would upset."""
        if not self.prefix:
            return None
        tokens = torch.tensor([self.prefix], device=self._model.device)
        cache = getattr(self._model.base_model(tokens, use_cache=True), "past_key_values", None)
        whole = type(cache) is DynamicCache and {type(one) for one in cache.layers} == {
            DynamicLayer
        }
        return cache if whole else None

    def _write(self, writings: Sequence[_Writing]) -> Iterator[tuple[int, Reply]]:
        stopped = threading.Event()
        with self._turn:
            yield from in_thread(partial(self._generate, writings, stopped), stopped.set)

    @torch.no_grad()
    def _generate(
        self,
        writings: Sequence[_Writing],
        stopped: threading.Event,
        emit: Callable[[tuple[int, Reply]], None],
    ) -> None:
        device, filler = self._model.device, self._tokenizer.eos_token_id

        def keep_the_choice(_tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            chosen = [filler] * len(writings)
            for row, logits in enumerate(scores.float().cpu().numpy()):
                if not writings[row].ended:
                    chosen[row] = self._choose(writings[row], logits)
                    emit(writings[row].so_far())
            only = torch.tensor(chosen, device=device).unsqueeze(1)
            return torch.full_like(scores, -math.inf).scatter_(1, only, 0)

        def have_ended(*_arguments: Any, **_options: Any) -> torch.Tensor:
            return torch.tensor([one.ended or stopped.is_set() for one in writings], device=device)

        def padded(rows: list[list[int]], value: int) -> torch.Tensor:
            longest = max(map(len, rows))
            filled = [row[:read] + [value] * (longest - len(row)) + row[read:] for row in rows]
            return torch.tensor(filled, device=device)

        cache, read = deepcopy(self._cache), 0
        if cache is not None:
            cache.batch_repeat_interleave(len(writings))
            read = len(self.prefix)
        self._model.generate(
            padded([one.prompt for one in writings], filler),
            attention_mask=padded([[1] * len(one.prompt) for one in writings], 0),
            max_new_tokens=self._limit,
            use_cache=True,
            cache=cache,
            pad_token_id=filler,
            logits_processor=LogitsProcessorList([keep_the_choice]),
            stopping_criteria=StoppingCriteriaList([have_ended]),
        )
