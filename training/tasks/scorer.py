"""Train the reason scorer on subtask B, and on the faults of generated explanations."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from commonwhy.core.words import repeats
from commonwhy.data.comve import Comve, ReasonQuestion
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer, map_by_length
from commonwhy.pipeline.stages.nli import NliScorer
from commonwhy.pipeline.stages.nli_settings import NliSettings
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share
from commonwhy.training.tasks.negation import affirmed, denied, negated
from commonwhy.training.tasks.platt import fit_platt

_SHARE_WITH_A_MADE_OPTION = 0.3
# Options differ in length, so a step runs in parts, each with little padding.
_REASONS_AT_ONCE = 18


class ScorerTask:
    def __init__(
        self,
        model: Model,
        tokenizer: Tokenizer,
        examples: Sequence[ReasonQuestion],
        dev: Sequence[ReasonQuestion],
    ) -> None:
        self.examples = examples
        self._dev = dev
        self._scorer = NliScorer(model, tokenizer, NliSettings(stage="scorer"))

    def length(self, example: ReasonQuestion) -> int:
        return max(map(self._scorer.length, _reasons([example])))

    def loss(self, batch: list[ReasonQuestion]) -> torch.Tensor:
        """The choice, which the task scores, plus each option alone, for when none is right."""
        scores = torch.stack(
            map_by_length(
                lambda part: self._scorer.score(part).unbind(),
                _reasons(batch),
                self._scorer.length,
                _REASONS_AT_ONCE,
            )
        )
        groups = scores.split([len(question.options) for question in batch])
        choices = [-group.log_softmax(0)[q.answer] for group, q in zip(groups, batch, strict=True)]
        alone = binary_cross_entropy_with_logits(scores, scores.new_tensor(_labels(batch)))
        return torch.stack(choices).mean() + alone

    def evaluate(self) -> tuple[float, dict[str, float], NliSettings]:
        scores = self._scorer.reason_logits(_reasons(self._dev))
        groups = torch.tensor(scores).split([len(question.options) for question in self._dev])
        right = [int(g.argmax()) == q.answer for g, q in zip(groups, self._dev, strict=True)]
        accuracy = 100 * float(np.mean(right))
        scale, shift = fit_platt(scores, _labels(self._dev))
        figures = {"accuracy": round(accuracy, 2), "questions": len(self._dev)}
        return accuracy, figures, NliSettings(stage="scorer", scale=scale, shift=shift)


def _reasons(questions: Sequence[ReasonQuestion]) -> list[Reason]:
    return [Reason(item.statement, option) for item in questions for option in item.options]


def _labels(questions: Sequence[ReasonQuestion]) -> list[int]:
    return [int(index == item.answer) for item in questions for index in range(len(item.options))]


def made_option(question: ReasonQuestion, other: ReasonQuestion, chooser: random.Random) -> str:
    """A wrong option of a kind that generators write and subtask B lacks."""
    right = question.options[question.answer]
    weights = {
        question.statement: 1,
        denied(question.statement): 4,
        other.options[other.answer]: 1,
        affirmed(right) or negated(right): 2,
    }
    made = [option for option in weights if option]
    return chooser.choices(made, [weights[option] for option in made])[0]


def train_scorer(run: Run, comve: Comve) -> Card:
    chooser = random.Random(run.seed)
    questions = training_share(comve.questions("train"), run.recipe, run.seed)
    examples = []
    for index, question in enumerate(questions):
        if chooser.random() < _SHARE_WITH_A_MADE_OPTION:
            made = made_option(question, questions[index - 1], chooser)
            if not any(repeats(made, option) for option in question.options):
                question = replace(question, options=(*question.options, made))
        examples.append(question)
    dev = comve.questions("dev")[: run.recipe.dev_size]
    return train(
        run,
        f"ComVE train: {len(examples):,} items of subtask B, some with a rule-made wrong option",
        lambda model, tokenizer: ScorerTask(model, tokenizer, examples, dev),
    )
