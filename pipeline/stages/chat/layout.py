"""The tokens that a chat model on this machine reads for a question."""

from commonwhy.pipeline.runtime.tokens import Tokenizer
from commonwhy.pipeline.stages.chat.model import messages
from commonwhy.pipeline.stages.chat.settings import ChatSettings

# Some chat templates print today's date, which would change the outputs from day to day.
_FIXED_DATE = "{% macro strftime_now(format) %}01 January 2026{% endmacro %}"


def prompt_tokens(tokenizer: Tokenizer, settings: ChatSettings, question: str) -> list[int]:
    begun = ""
    if settings.as_list:
        turns = [{"role": "user", "content": settings.instruction}]
        begun = "".join(f"{asked} {answer}\n\n" for asked, answer in settings.examples) + question
    else:
        turns = messages(settings, question)
    text = tokenizer.apply_chat_template(
        turns,
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
        chat_template=_FIXED_DATE + tokenizer.get_chat_template(),
    )
    return list(tokenizer(text + begun, add_special_tokens=False)["input_ids"])
