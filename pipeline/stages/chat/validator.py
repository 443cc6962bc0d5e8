"""A validator that asks a chat model whether a statement makes sense."""

from collections.abc import Sequence
from typing import Self

from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.protocols import Validator
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import uniform_spelling
from commonwhy.pipeline.stages.chat.loading import load_for_stage, prepare_for_stage
from commonwhy.pipeline.stages.chat.local import LocalModel
from commonwhy.pipeline.stages.chat.settings import ChatSettings, ChatValidatorSettings


class ChatValidator(Validator):
    """The logit is how far the model prefers "No" to "Yes"."""

    def __init__(self, model: LocalModel) -> None:
        self._model = model

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        prepare_for_stage(saved.card, saved.settings(ChatValidatorSettings).bits, runtime, notify)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        own = saved.settings(ChatValidatorSettings)
        prompt = ChatSettings(
            instruction=own.instruction,
            examples=tuple((_question(text), "Yes" if yes else "No") for text, yes in own.examples),
            prompts=(),
            as_list=True,
            max_new_tokens=1,
            bits=own.bits,
        )
        return cls(load_for_stage(saved, prompt, runtime))

    def nonsense_logits(self, statements: Sequence[str]) -> list[float]:
        logits = self._model.first_word_logits(list(map(_question, statements)), ("Yes", "No"))
        return [no - yes for yes, no in logits]


def _question(statement: str) -> str:
    return f"Statement: {uniform_spelling(statement)}.\nMakes sense:"
