"""What a card says of a generator that searches with beams."""

from typing import Literal

from pydantic import Field

from commonwhy.pipeline.cards import Settings


class GeneratorSettings(Settings):
    stage: Literal["generator"] = "generator"
    kind: str = "seq2seq"
    instruction: str = ""
    # Asks for a plain fact, where a generator has learnt to give one. The other instruction asks
    # for what ComVE's references hold, which is often just "not".
    fact_instruction: str = Field(default="", exclude_if=lambda text: not text)
    # The word before predicted concepts. A user's own follow "Concepts", so with another word
    # here the generator can learn to trust those more.
    cue: str = "Concepts"
    beams: int = Field(default=4, ge=2)
    max_new_tokens: int = 48
    # A beam's log-probability is divided by its length to this power. Under 1 favours short ones.
    length_penalty: float = 1.0
    # Offer the beams as candidates, less those that repeat the statement or each other.
    picks: bool = False
