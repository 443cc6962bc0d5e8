"""Ask a chat model a yes-or-no question, and weigh its answer with another stage's logit."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from commonwhy.pipeline.cards import ChatSettings, OpinionSettings, ReasonOpinionSettings
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.tokens import uniform_spelling
from commonwhy.pipeline.stages.chat.local import LocalModel


class _YesOrNo:
    def __init__(
        self, model: LocalModel, instruction: str, examples: Iterable[tuple[str, bool]]
    ) -> None:
        self._prompt = ChatSettings(
            instruction=instruction,
            examples=tuple((question, "Yes" if yes else "No") for question, yes in examples),
            prompts=(),
            typed_prompts=(),
            as_list=True,
            max_new_tokens=1,
        )
        self._writer = model

    @cached_property
    def _model(self) -> LocalModel:
        """Made at the first question, since its prompt takes time and memory to read."""
        return self._writer.with_settings(self._prompt)

    def leads_of_yes(self, questions: Sequence[str]) -> list[float]:
        return [yes - no for yes, no in self._model.first_word_logits(questions, ("Yes", "No"))]


class SecondOpinion:
    """On whether a statement is against common sense."""

    def __init__(self, model: LocalModel, settings: OpinionSettings) -> None:
        examples = ((self._question(text), yes) for text, yes in settings.examples)
        self._asker, self._settings = _YesOrNo(model, settings.instruction, examples), settings

    def own_logits(self, statements: Sequence[str]) -> list[float]:
        return [-lead for lead in self._asker.leads_of_yes(list(map(self._question, statements)))]

    def reconsider(self, statements: Sequence[str], logits: Sequence[float]) -> list[float]:
        weighed = self._settings
        return [
            weighed.validator_weight * first + weighed.own_weight * second + weighed.bias
            for first, second in zip(logits, self.own_logits(statements), strict=True)
        ]

    @staticmethod
    def _question(statement: str) -> str:
        return f"Statement: {uniform_spelling(statement)}.\nMakes sense:"


class ReasonOpinion:
    """On whether a reason shows why. Each is asked about alone, so their order can't matter."""

    def __init__(self, model: LocalModel, settings: ReasonOpinionSettings) -> None:
        examples = (
            (self._question(Reason(statement, text)), yes)
            for statement, text, yes in settings.examples
        )
        self._asker, self._settings = _YesOrNo(model, settings.instruction, examples), settings

    def own_logits(self, reasons: Sequence[Reason]) -> list[float]:
        return self._asker.leads_of_yes(list(map(self._question, reasons)))

    def reconsider(self, reasons: Sequence[Reason], logits: Sequence[float]) -> list[float]:
        return [
            self._settings.scorer_weight * first + self._settings.own_weight * second
            for first, second in zip(logits, self.own_logits(reasons), strict=True)
        ]

    @staticmethod
    def _question(reason: Reason) -> str:
        statement, text = uniform_spelling(reason.statement), uniform_spelling(reason.text)
        return f"Statement: {statement}.\nReason: {text}.\nShows why:"
