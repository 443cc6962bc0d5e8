import pytest

from commonwhy.core.stripping import without_markdown, without_thinking


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>\nIs it hot?\n</think>\n\nIce is cold.", "Ice is cold."),
        ("The user asks about ice.</think>Ice is cold.", "Ice is cold."),
        ("Ice <Thinking>hot?</Thinking>is <think>no</think>cold.", "Ice is cold."),
        ("<think>Is it hot? Wait, let me", ""),
        ("A <think> tag is not food.", "A <think> tag is not food."),
        ("Analysis shows that I think ice is cold.", "Analysis shows that I think ice is cold."),
        ("Thinking... is not done by ice.", "Thinking... is not done by ice."),
        ("<|start|>assistant<|channel|>analysis<|message|>Is it hot? Wait", ""),
        ("analysisThe user asks about", ""),
    ],
)
def test_thinking_is_taken_out(written, answer):
    assert without_thinking(written) == answer


@pytest.mark.parametrize(
    "form",
    [
        "<thought>Hm.</thought>{}",
        "<reasoning>Hm.</reasoning>{}",
        "<seed:think>Hm.</seed:think>{}",
        "<think>Hm.</think>\n<answer>\n{}\n</answer>",
        "[THINK]Hm.[/THINK]{}",
        "◁think▷Hm.◁/think▷{}",
        "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
        "<|begin_of_thought|>Hm.<|end_of_thought|>\n<|begin_of_solution|>{}<|end_of_solution|>",
        "<|channel>thought\nHm.<channel|>{}",
        "<|channel|>analysis<|message|>Hm.<|end|>"
        "<|start|>assistant<|channel|>final<|message|>{}<|return|>",
        "<|channel|>final<|message|>{}<|end|>",
        "analysisWe think.assistantfinal{}",
        "Here is my thought process:\nHm.\nHere is my response:\n{}",
        "Thinking...\nHm.\n...done thinking.\n\n{}",
    ],
)
def test_each_model_s_form_of_thinking_is_known(form):
    assert without_thinking(form.format("Ice is cold.")) == "Ice is cold."


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("**Answer:** Ice is *cold*, `not` __hot__.", "Answer: Ice is cold, not hot."),
        ("***Ice*** is (**very** [cold](https://example.org)).", "Ice is (very cold)."),
        ("## Why\n\n- Ice is cold.\n- It melts.\n\n---", "Why\nIce is cold.\nIt melts."),
        ("1. Ice is cold.", "Ice is cold."),
        ("> Ice is cold.", "Ice is cold."),
        ("```text\nIce is cold.\n```", "Ice is cold."),
        ("| Ice | Fire |\n|---|---|\n| cold | hot |", "Ice\nFire\ncold\nhot"),
        ("**No**: 2*3*4 is 24 & 2 * 3 < 7.", "No: 2*3*4 is 24 & 2 * 3 < 7."),
    ],
)
def test_markdown_is_taken_out(written, plain):
    assert without_markdown(written) == plain


@pytest.mark.parametrize(
    "text",
    [
        "2 * 3 is 6, and 3 * 4 is 12.",
        "2*3*4 is 24, and (1+1)*3*(2) is 12.",
        "2**3 is less than 3**2.",
        "a_b_c and f**k and s**t are not words.",
        "It`s a dog`s life.",
        "- 5 degrees is cold.",
        "> 90% of ice is water.",
        "# of legs on a fish is 0.",
        "1984. That was before phones had cameras.",
        "[1]: ice",
        "x[0](y) is code, like C:\\*.txt and \\\\host &amp; <b>this</b>.",
        "Ice is ___ and  cold.\n\n    It melts.",
    ],
)
def test_plain_text_is_left_as_it_is(text):
    assert without_markdown(text) == text
