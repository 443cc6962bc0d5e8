"""Take a chat model's thinking and Markdown out of its answer. Both give a system away."""

import re
from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from commonwhy.core.text import MAX_EXPLANATION_LENGTH

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_CHANNEL = r"(?:<\|start\|>assistant)?<\|channel\|>"
# The marks that open and close thinking, as patterns.
_THINKING = [
    (rf"<{_TAG}>", rf"</{_TAG}>"),  # DeepSeek, Qwen, Claude, Seed and most others
    (r"\[THINK\]", r"\[/THINK\]"),  # Magistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    (rf"{_CHANNEL}(?:analysis|commentary)", rf"{_CHANNEL}final<\|message\|>"),  # gpt-oss
    (r"\A(?-i:analysis(?=[A-Z]))", "assistantfinal"),  # gpt-oss, decoded without its tokens
    (r"\AHere is my thought process:", r"^Here is my response:"),  # Granite
    (r"\AThinking\.\.\.$", r"^\.\.\.done thinking\."),  # Ollama's command
]
_OPENS, _CLOSES = ("|".join(marks) for marks in zip(*_THINKING, strict=True))
_THINKING_STARTS = re.compile(_OPENS, re.IGNORECASE | re.MULTILINE)
_THINKING_ENDS = re.compile(_CLOSES, re.IGNORECASE | re.MULTILINE)
_THINKING_CUT_OFF = re.compile(rf"^[ \t]*(?:{_OPENS}).*", re.IGNORECASE | re.MULTILINE | re.DOTALL)
# What the same models put around their answer.
_AROUND_AN_ANSWER = re.compile(
    r"\A\s*<(?:answer|response)>|</(?:answer|response)>\s*\Z"
    r"|<\|(?:return|end|im_end|(?:START|END)_RESPONSE|(?:begin|end)_of_solution)\|>\s*\Z"
    r"|\A\s*<\|(?:START_RESPONSE|begin_of_solution)\|>"
)

_MAY_BE_MARKDOWN = re.compile(r"[*_`\[|]|^ *(?:[-+=#>~]|\d+[.)])", re.MULTILINE)
# Markdown would take these for a list, a quotation or a heading: "- 5 is", "> 90%", "# of legs".
_ONE_PLAIN_LINE = re.compile(r"(?:[-+*>] *[\d=]|# +[a-z\d]|(?!1[.)])\d+[.)]).*")
# Marks that lean on a word or a sum are text, as in 2*3*4 and it`s.
_BEFORE_A_MARK = re.compile(r"""[\s(\["'“‘:/–—-]?""")
_NOT_AFTER_A_MARK = re.compile(r"[^\W_]|\(")
# The rest of a runaway output is cut before anyone sees it.
_MOST_PARSED = 4 * MAX_EXPLANATION_LENGTH


def stripped(text: str) -> str:
    return without_markdown(without_thinking(text))


def without_thinking(text: str) -> str:
    """Thinking may lack its first mark, which was in the prompt, or its last, if it was cut off."""
    *ended, last = _THINKING_ENDS.split(text.strip())
    starts = ((piece, _THINKING_STARTS.search(piece)) for piece in ended)
    said = [piece[: start.start()] for piece, start in starts if start]
    answer = "".join([*said, _THINKING_CUT_OFF.sub("", last)])
    return _AROUND_AN_ANSWER.sub("", answer).strip()


def without_markdown(text: str) -> str:
    """A text that has none comes back exactly as it is."""
    start, rest = text[:_MOST_PARSED], text[_MOST_PARSED:]
    if not _MAY_BE_MARKDOWN.search(start):
        return text
    parse = _parser().parseInline if _ONE_PLAIN_LINE.fullmatch(start) else _parser().parse
    blocks = (
        _words(token.children) if token.children else token.content.rstrip()
        for token in parse(start)
    )
    plain = "\n".join(filter(None, blocks))
    return text if plain.split() == start.split() else (plain + rest).strip()


@cache
def _parser() -> MarkdownIt:
    # These rules would swallow or respell plain text, such as "[1]: a source" and C:\*.
    unwanted = ["reference", "escape", "entity", "autolink", "code"]
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(unwanted)


def _words(tokens: Sequence[Token]) -> str:
    texts = ["\n" if token.type.endswith("break") else token.content for token in tokens]
    opened: list[int] = []
    for last, token in enumerate(tokens):
        if token.nesting == 1:
            opened.append(last)
        elif token.nesting == -1 or token.type == "code_inline":
            first = opened.pop() if token.nesting else last
            before = next(filter(None, (texts[at] for at in range(first - 1, -1, -1))), "")[-1:]
            after = next(filter(None, (texts[at] for at in range(last + 1, len(texts)))), "")
            if not _BEFORE_A_MARK.fullmatch(before) or _NOT_AFTER_A_MARK.match(after):
                address = tokens[first].attrGet("href")
                marks = (token.markup,) * 2 if address is None else ("[", f"]({address})")
                texts[first] = marks[0] + texts[first]
                texts[last] += marks[1]
    return "".join(texts)
