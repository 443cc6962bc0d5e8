"""Teach T5 all of a statement's references in one pass."""

from collections.abc import Sequence
from itertools import chain

import torch
from torch.nn.utils.rnn import pad_sequence

from commonwhy.core.errors import UserError
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer, as_plain_text, encode

IGNORED_LABEL = -100


def packed_loss(
    model: Model, tokenizer: Tokenizer, inputs: Sequence[str], references: Sequence[Sequence[str]]
) -> torch.Tensor:
    """The loss of every pair of an input and one of its references, for about half of the work.

    An input is encoded once. Its references follow each other in one row of the decoder, which
    leaves little padding, and a mask hides each from the others. T5's positions are relative, so
    a reference scores as it would alone.
    """
    if model.config.model_type != "t5":
        raise UserError("This recipe needs a T5 model. For another kind, choose the recipe paper.")
    rows = [torch.tensor(_token_ids(tokenizer, texts)) for texts in references]
    labels = pad_sequence(rows, batch_first=True, padding_value=IGNORED_LABEL).to(model.device)
    before = labels.roll(1, dims=1)
    starts = (before == tokenizer.eos_token_id) | (before == IGNORED_LABEL)
    reference_of = starts.cumsum(dim=1)
    visible = (reference_of.unsqueeze(2) == reference_of.unsqueeze(1)).tril()
    loss: torch.Tensor = model(
        **encode(tokenizer, inputs).to(model.device),
        decoder_input_ids=before.masked_fill(starts, model.config.decoder_start_token_id),
        decoder_attention_mask=torch.where(visible, 0.0, -torch.inf).unsqueeze(1),
        labels=labels,
        use_cache=False,
    ).loss
    return loss


def _token_ids(tokenizer: Tokenizer, references: Sequence[str]) -> list[int]:
    encoded = encode(tokenizer, [as_plain_text(text) for text in references])
    rows = zip(encoded["input_ids"], encoded["attention_mask"].bool(), strict=True)
    return list(chain.from_iterable(ids[kept].tolist() for ids, kept in rows))
