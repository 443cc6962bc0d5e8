"""The conceptor: the words that a masked language model puts in a template's gap."""

import math
import re
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any, Self

import torch
from torch.nn.functional import logsigmoid

from commonwhy import __version__
from commonwhy.core.errors import UserError
from commonwhy.core.words import FUNCTION_WORDS, is_concept_word, lemmas, lemmas_in, tokens
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.protocols import Conceptor
from commonwhy.pipeline.quantised.cache import cached_json
from commonwhy.pipeline.results import Concept, Extraction, Prompt
from commonwhy.pipeline.runtime.finite import require_finite
from commonwhy.pipeline.runtime.models import Model, weights_of
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import (
    Tokenizer,
    as_plain_text,
    encode,
    load_tokenizer,
    map_by_length,
)
from commonwhy.pipeline.stages.conceptor_settings import ConceptorSettings
from commonwhy.pipeline.templates import Template, prompts_for


def concept_vocabulary(tokenizer: Tokenizer, content_only: bool = True) -> dict[str, int]:
    """Each word that is one token, with the id of its spelling in mid-sentence."""
    rules = (__version__, version("simplemma"), sorted(FUNCTION_WORDS), content_only)
    key = f"{rules} {tokenizer.backend_tokenizer.to_str()}"
    return cached_json("vocabularies", key, partial(_find_vocabulary, tokenizer, content_only))


def _find_vocabulary(tokenizer: Tokenizer, content_only: bool) -> dict[str, int]:
    spellings = {token.lstrip("Ġ▁").lower() for token in tokenizer.get_vocab()}
    candidates = sorted(
        word
        for word in spellings
        if word.isascii() and (is_concept_word(word) if content_only else tokens(word) == [word])
    )
    vocabulary = {}
    # Lower case comes second and wins; a name such as "Paris" may exist only with its capital.
    for spell in (str.capitalize, str.lower):
        spelt = [f" {spell(word)}" if word.isalnum() else word for word in candidates]
        encoded = tokenizer(spelt, add_special_tokens=False)
        for word, ids in zip(candidates, encoded["input_ids"], strict=True):
            if len(ids) == 1 and ids[0] != tokenizer.unk_token_id:
                vocabulary[word] = ids[0]
    return dict(sorted(vocabulary.items()))


class MaskedConceptor(Conceptor):
    """Its filter is one of three.

    "content" offers whole content words that the statement lacks. "new" also takes an inflection
    for the same word, in the statement and among the concepts. "none" offers any word or mark.
    """

    def __init__(self, model: Model, tokenizer: Tokenizer, settings: ConceptorSettings) -> None:
        if tokenizer.mask_token is None:
            raise UserError("A conceptor's base must be a masked language model, such as BERT.")
        self._model, self._tokenizer, self.settings = model, tokenizer, settings
        vocabulary = concept_vocabulary(tokenizer, content_only=settings.labels == "content")
        self.words = list(vocabulary)
        self._token_ids = torch.tensor(list(vocabulary.values()), device=model.device)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        base = runtime.fetch_base(saved.card)
        model = runtime.encoder("conceptor", *weights_of(saved.folder, saved.card, base))
        return cls(model, load_tokenizer(base), saved.settings(ConceptorSettings))

    def logits(self, statements: Sequence[str], template: Template) -> torch.Tensor:
        """One batch of scores for `words`, with gradients for training."""
        mask = self._tokenizer.mask_token
        grouped = [prompts_for(template, text, mask) for text in statements]
        each = torch.stack([self._logits(prompts) for prompts in zip(*grouped, strict=True)])
        if len(each) == 1:
            return each[0]
        # The logits of the mean probability.
        if self.settings.probability == "sigmoid":
            return logsigmoid(each).logsumexp(dim=0) - logsigmoid(-each).logsumexp(dim=0)
        return each.log_softmax(dim=2).logsumexp(dim=0) - math.log(len(each))

    def _logits(self, prompts: Sequence[Prompt]) -> torch.Tensor:
        texts = [_plain(one.before) + one.mask + _plain(one.after) for one in prompts]
        batch = encode(self._tokenizer, texts).to(self._model.device)
        # With no template there is no mask, and this gives 0, the place of CLS.
        places = (batch["input_ids"] == self._tokenizer.mask_token_id).int().argmax(dim=1)

        def keep_the_mask(_head: Any, inputs: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
            return (inputs[0][torch.arange(len(places)), places],)

        # Projecting every position onto the vocabulary would add a third to the work.
        with self._model.get_output_embeddings().register_forward_pre_hook(keep_the_mask):
            logits: torch.Tensor = self._model(**batch).logits
        return logits[:, self._token_ids].float() + self.settings.shift

    @torch.no_grad()
    def extract(
        self, statements: Sequence[str], k: int, template: Template | None = None
    ) -> list[Extraction]:
        chosen = self.settings.template if template is None else template

        def extract_batch(batch: list[str]) -> list[Extraction]:
            logits = self.logits(batch, chosen).cpu().double()
            require_finite(logits, "conceptor")
            return [
                Extraction(
                    self._top_concepts(statement, row, k),
                    tuple(prompts_for(chosen, statement, self._tokenizer.mask_token)),
                )
                for statement, row in zip(batch, logits, strict=True)
            ]

        return map_by_length(extract_batch, statements, len)

    def _top_concepts(self, statement: str, logits: torch.Tensor, k: int) -> tuple[Concept, ...]:
        sigmoid = self.settings.probability == "sigmoid"
        probabilities = logits.sigmoid() if sigmoid else logits.softmax(dim=0)
        kind = self.settings.filter
        taken = set(lemmas_in([statement]) if kind == "new" else tokens(statement))
        concepts: list[Concept] = []
        # An untrained RoBERTa's logits are so large that all their sigmoids round to 1.
        for index in logits.argsort(descending=True).numpy():
            if len(concepts) == k:
                break
            word = self.words[index]
            forms = lemmas(word) if kind == "new" else {word}
            if kind == "none" or (is_concept_word(word) and not forms & taken):
                concepts.append(Concept(word, probabilities[index].item()))
                taken |= forms
        return tuple(concepts)


def _plain(part: str) -> str:
    """Keeps the space beside the mask, which RoBERTa's tokenizer reads."""
    return re.sub(r"\S.*\S|\S", lambda found: as_plain_text(found[0]), part, flags=re.DOTALL)
