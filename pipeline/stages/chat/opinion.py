"""Ask a chat model whether a statement makes sense, and weigh its answer with the validator's."""

from collections.abc import Sequence

from commonwhy.pipeline.cards import ChatSettings, OpinionSettings
from commonwhy.pipeline.runtime.tokens import uniform_spelling
from commonwhy.pipeline.stages.chat.local import LocalModel


class SecondOpinion:
    def __init__(self, model: LocalModel, settings: OpinionSettings) -> None:
        examples = tuple(
            (_question(statement), "Yes" if makes_sense else "No")
            for statement, makes_sense in settings.examples
        )
        prompt = ChatSettings(
            instruction=settings.instruction,
            examples=examples,
            prompts=(),
            typed_prompts=(),
            as_list=True,
            max_new_tokens=1,
        )
        self._model, self._settings = model.with_settings(prompt), settings

    def own_logits(self, statements: Sequence[str]) -> list[float]:
        """How far the model prefers No to Yes."""
        found = self._model.first_word_logits(list(map(_question, statements)), ("No", "Yes"))
        return [no - yes for no, yes in found]

    def reconsider(self, statements: Sequence[str], logits: Sequence[float]) -> list[float]:
        weighed = self._settings
        return [
            weighed.validator_weight * first + weighed.own_weight * second + weighed.bias
            for first, second in zip(logits, self.own_logits(statements), strict=True)
        ]


def _question(statement: str) -> str:
    return f"Statement: {uniform_spelling(statement)}.\nMakes sense:"
