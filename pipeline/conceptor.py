"""The conceptor: the words that a masked language model puts in a template's gap."""

from collections.abc import Sequence
from typing import Any

import torch

from commonwhy.core.errors import UserError
from commonwhy.core.words import is_content_word, is_whole_word, lemmas, lemmas_in
from commonwhy.pipeline.cards import ConceptorSettings
from commonwhy.pipeline.models import Model
from commonwhy.pipeline.results import Concept, Extraction
from commonwhy.pipeline.templates import fill_template
from commonwhy.pipeline.tokens import Tokenizer, as_plain_text, encode, map_by_length


def concept_vocabulary(tokenizer: Tokenizer) -> dict[str, int]:
    """Each whole content word that is one token, with the id of its spelling in mid-sentence."""
    spellings = {token.lstrip("Ġ▁").lower() for token in tokenizer.get_vocab()}
    candidates = sorted(
        word
        for word in spellings
        if word.isascii() and word.isalpha() and is_content_word(word) and is_whole_word(word)
    )
    vocabulary = {}
    # Lower case comes second and wins; a name such as "Paris" may exist only with its capital.
    for spell in (str.capitalize, str.lower):
        encoded = tokenizer([f" {spell(word)}" for word in candidates], add_special_tokens=False)
        for word, ids in zip(candidates, encoded["input_ids"], strict=True):
            if len(ids) == 1 and ids[0] != tokenizer.unk_token_id:
                vocabulary[word] = ids[0]
    return dict(sorted(vocabulary.items()))


class MaskedConceptor:
    def __init__(self, model: Model, tokenizer: Tokenizer, settings: ConceptorSettings) -> None:
        if tokenizer.mask_token is None:
            raise UserError("A conceptor's base must be a masked language model, such as BERT.")
        self._model, self._tokenizer, self.settings = model, tokenizer, settings
        vocabulary = concept_vocabulary(tokenizer)
        self.words = list(vocabulary)
        self._token_ids = torch.tensor(list(vocabulary.values()), device=model.device)

    def logits(self, statements: Sequence[str], template: int) -> torch.Tensor:
        """One batch of scores for `words`, with gradients for training."""
        mask = self._tokenizer.mask_token
        prompts = [fill_template(template, as_plain_text(text), mask).text for text in statements]
        batch = encode(self._tokenizer, prompts).to(self._model.device)
        at_mask = batch["input_ids"] == self._tokenizer.mask_token_id

        def keep_the_mask(_head: Any, inputs: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
            return (inputs[0][at_mask],)

        # Projecting every position onto the vocabulary would add a third to the work.
        with self._model.get_output_embeddings().register_forward_pre_hook(keep_the_mask):
            logits: torch.Tensor = self._model(**batch).logits
        return logits[:, self._token_ids].float() + self.settings.shift

    @torch.no_grad()
    def extract(
        self, statements: Sequence[str], k: int, template: int | None = None
    ) -> list[Extraction]:
        chosen = self.settings.template if template is None else template

        def extract_batch(batch: list[str]) -> list[Extraction]:
            logits = self.logits(batch, chosen).cpu()
            sigmoid = self.settings.probability == "sigmoid"
            probabilities = logits.sigmoid() if sigmoid else logits.softmax(dim=1)
            return [
                Extraction(
                    fill_template(chosen, statement, self._tokenizer.mask_token),
                    self._top_concepts(statement, row, k),
                )
                for statement, row in zip(batch, probabilities, strict=True)
            ]

        return map_by_length(extract_batch, statements, len)

    def _top_concepts(
        self, statement: str, probabilities: torch.Tensor, k: int
    ) -> tuple[Concept, ...]:
        taken = set(lemmas_in([statement]))
        concepts: list[Concept] = []
        for index in probabilities.argsort(descending=True).numpy():
            if len(concepts) == k:
                break
            forms = lemmas(self.words[index])
            if not forms & taken:
                concepts.append(Concept(self.words[index], probabilities[index].item()))
                taken |= forms
        return tuple(concepts)
