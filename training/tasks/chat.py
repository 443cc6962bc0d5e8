"""Teach a chat model to write a fact from a key word, so that its prompt needs no examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import cross_entropy

from commonwhy.core.errors import UserError
from commonwhy.data.comve import Comve
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer, token_tree
from commonwhy.pipeline.stages.chat.generator import questions_for
from commonwhy.pipeline.stages.chat.layout import prompt_tokens
from commonwhy.pipeline.stages.chat.settings import ChatSettings
from commonwhy.training.data import read_rows
from commonwhy.training.data.written import longer_statements
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share

FACTS = "model_written_concept_facts.csv"
_DEV_BATCH = 10


@dataclass(frozen=True)
class Fact:
    query: Query
    text: str


def read_facts(comve: Comve) -> list[list[Fact]]:
    """Grouped by statement. The concepts are a conceptor's predictions, so some are poor."""
    texts = {one.id: one.text for one in [*comve.statements("train"), *longer_statements("train")]}
    groups: dict[str, list[Fact]] = {}
    for row in read_rows(FACTS):
        if row["id"] in texts:
            query = Query(texts[row["id"]], (row["concept"],) if row["concept"] else ())
            groups.setdefault(row["id"], []).append(Fact(query, row["fact"]))
    return list(groups.values())


class ChatTask:
    def __init__(
        self,
        model: Model,
        tokenizer: Tokenizer,
        settings: ChatSettings,
        examples: Sequence[list[Fact]],
        dev: Sequence[list[Fact]],
    ) -> None:
        if not tokenizer.chat_template:
            raise UserError("This recipe needs an instruction-tuned model with a chat template.")
        self.examples = examples
        self._model, self._tokenizer, self._settings, self._dev = model, tokenizer, settings, dev

    def length(self, example: list[Fact]) -> int:
        """Nothing is padded, so a batch may mix short and long statements."""
        return 0

    def loss(self, batch: list[list[Fact]]) -> torch.Tensor:
        """The batch is one row, in which what its prompts share is read only once."""
        pairs = [self._prompt_and_answer(fact) for group in batch for fact in group]
        tokens, attends, ends = token_tree([prompt + answer[:-1] for prompt, answer in pairs])
        visible = torch.from_numpy(attends).to(self._model.device)
        places = [
            visible[end].nonzero()[-len(answer) :, 0]
            for end, (_, answer) in zip(ends, pairs, strict=True)
        ]
        logits = self._model(
            torch.tensor([tokens], device=visible.device),
            attention_mask=visible[None, None],
            position_ids=visible.sum(dim=1)[None] - 1,
            logits_to_keep=torch.cat(places),
            use_cache=False,
        ).logits[0]
        targets = [token for _, answer in pairs for token in answer]
        return cross_entropy(logits.float(), torch.tensor(targets, device=visible.device))

    def evaluate(self) -> tuple[float, dict[str, float], ChatSettings]:
        starts = range(0, len(self._dev), _DEV_BATCH)
        losses = [self.loss(list(self._dev[at : at + _DEV_BATCH])).item() for at in starts]
        loss = sum(losses) / len(losses)
        return -loss, {"loss": round(loss, 4), "statements": len(self._dev)}, self._settings

    def _prompt_and_answer(self, fact: Fact) -> tuple[list[int], list[int]]:
        question = questions_for(fact.query, self._settings)[0].text
        answer = self._tokenizer(f" {fact.text}\n\n", add_special_tokens=False)["input_ids"]
        return prompt_tokens(self._tokenizer, self._settings, question), list(answer)


def train_chat_generator(run: Run, comve: Comve) -> Card:
    settings = ChatSettings.model_validate(run.recipe.settings)
    # ComVE's dev has no such facts, so the first few statements stand in for it.
    groups, held_out = read_facts(comve), run.recipe.dev_size
    examples = training_share(groups[held_out:], run.recipe, run.seed)
    return train(
        run,
        f"{sum(map(len, examples)):,} model-written facts, each from a predicted concept or none, "
        f"for {len(examples):,} statements, of ComVE train or model-written",
        lambda model, tokenizer: ChatTask(model, tokenizer, settings, examples, groups[:held_out]),
    )
