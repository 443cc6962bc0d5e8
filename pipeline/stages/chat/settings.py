"""What a card says of a stage that prompts a chat model."""

from typing import Literal

from pydantic import Field, field_validator

from commonwhy.pipeline.cards import Settings

# Of a weight, on the CPU.
Bits = Literal[4, 8]


class ChatSettings(Settings):
    """A generator that prompts a chat model, which is the card's base model."""

    stage: Literal["generator"] = "generator"
    kind: str = "chat"
    instruction: str
    # Questions with their answers.
    examples: tuple[tuple[str, str], ...]
    # Each gives one candidate, with {statement} and {concepts} filled in, or the first {concept}.
    prompts: tuple[str, ...]
    # In their place when a user has chosen the concepts, if those are to be treated differently.
    typed_prompts: tuple[str, ...] = ()
    # For a statement that has no concepts, or whose concepts led to nothing convincing.
    fallback_prompts: tuple[str, ...] = ()
    # Added to the logit of a question's concept until the reply has it. Asked for "bigger", a
    # model often writes "larger". A server can't be steered.
    bonus: float = Field(default=0, ge=0, le=10)
    # The examples stand in one list that the model continues, and not in turns of a chat. That
    # spares each question the tokens that open a turn. A server can't be asked in this way.
    as_list: bool = False
    max_new_tokens: int | None = Field(default=None, ge=1, le=32_768)
    # The longest question for a model on this machine. No card sets it.
    max_question_tokens: int = Field(default=512, exclude=True)
    temperature: float = Field(default=0, ge=0, le=2)
    seed: int = Field(default=0, ge=0)
    bits: Bits = 8
    # Whether it is behind an OpenAI-compatible server, and the seconds that a call may take there.
    remote: bool = False
    timeout: float = Field(default=60, gt=0, le=3600)
    picks: bool = False

    @property
    def prompts_without_concepts(self) -> tuple[str, ...]:
        plain = tuple(text for text in self.prompts if "{concept" not in text)
        return self.fallback_prompts or plain or tuple(map(_without_concepts, self.prompts))

    @field_validator("prompts", "typed_prompts", "fallback_prompts")
    @classmethod
    def _must_hold_the_statement(cls, prompts: tuple[str, ...]) -> tuple[str, ...]:
        if not all("{statement}" in text for text in prompts):
            raise ValueError("each prompt needs {statement}")
        return prompts


def _without_concepts(prompt: str) -> str:
    """An empty slot would puzzle the model, and make any concept look like a gain."""
    lines = prompt.split("\n")
    return "\n".join(line for line in lines if "{statement}" in line or "{concept" not in line)


class ChatValidatorSettings(Settings):
    """A validator that asks a chat model on this machine whether a statement makes sense."""

    stage: Literal["validator"] = "validator"
    kind: str = "chat"
    instruction: str
    # Statements, each with whether it makes sense.
    examples: tuple[tuple[str, bool], ...]
    bits: Bits = 8
