"""What is asked of a chat model, wherever it runs."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from commonwhy.pipeline.cards import Card, SavedStage
from commonwhy.pipeline.stages.chat.settings import ChatSettings
from commonwhy.pipeline.stages.conceptor_settings import AdvisedSettings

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
    def reply(self, questions: Sequence[str], bonuses: Sequence[Bonuses] = ()) -> list[Reply]:
        """Answer each question by itself, after the instruction and examples of its settings.

        `bonuses` is empty or has an entry for each question. A server can't heed them.
        """

    def stream(
        self, questions: Sequence[str], bonuses: Sequence[Bonuses] = ()
    ) -> Iterator[tuple[int, Reply] | None]:
        """The same, as a question's index and its reply so far, or None while nothing is new.

        Each question's last reply is the whole. The work stops when no more is asked for.
        """

    def provenance(self) -> dict[str, object]:
        """Which model answered, and how it ran."""


def weights_key(card: Card) -> Hashable:
    """Stages with the same key share one copy of a chat model."""
    return card.base_model, card.base_revision, getattr(card.settings, "bits", None)


def adviser_of(saved: SavedStage) -> SavedStage:
    """A conceptor's chat model, as a stage that is asked for the first of a list of key words."""
    own = saved.settings(AdvisedSettings)
    prompt = ChatSettings(
        instruction=own.instruction,
        examples=tuple((key_words_question(statement), words) for statement, words in own.examples),
        prompts=(),
        as_list=True,
        max_new_tokens=1,
        bits=own.bits,
    )
    model = {"base_model": own.second_model, "base_revision": own.second_revision}
    return saved.with_card(settings=prompt, weights="none", **model)


def key_words_question(statement: str) -> str:
    return f"Statement: {statement}\nKey words:"


def messages(settings: ChatSettings, question: str) -> list[Message]:
    """The instruction opens the first question, since some models take no system message."""
    turns = [*(text for example in settings.examples for text in example), question]
    turns[0] = f"{settings.instruction}\n\n{turns[0]}".strip()
    return [
        {"role": "assistant" if number % 2 else "user", "content": text}
        for number, text in enumerate(turns)
    ]
