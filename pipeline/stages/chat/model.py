"""What is asked of a chat model, wherever it runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from commonwhy.core.stripping import without_thinking
from commonwhy.pipeline.cards import ChatSettings

# Called with a question's index and its reply so far.
OnText = Callable[[int, str], None]
# Words that a reply should use, each with what is added to its logits until it has.
Bonuses = Mapping[str, float]
Message = dict[str, str]


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    # The geometric mean over its tokens. A server doesn't give it.
    probability: float | None = None
    # Why a server gave no text for this question, though it may answer others.
    failure: str = ""


class ChatModel(Protocol):
    def reply(
        self, questions: Sequence[str], on_text: OnText, bonuses: Sequence[Bonuses] = ()
    ) -> list[Reply]:
        """Answer each question by itself, after the instruction and examples of its settings.

        `bonuses` is empty or has an entry for each question. A server can't heed them.
        """

    def provenance(self) -> dict[str, object]:
        """Which model answered, and how it ran."""


def messages(settings: ChatSettings, question: str) -> list[Message]:
    """The instruction opens the first question, since some models take no system message."""
    turns = [*(text for example in settings.examples for text in example), question]
    turns[0] = f"{settings.instruction}\n\n{turns[0]}".strip()
    return [
        {"role": "assistant" if number % 2 else "user", "content": text}
        for number, text in enumerate(turns)
    ]


def without_thought(text: str) -> str:
    return " ".join(without_thinking(text).split())
