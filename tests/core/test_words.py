import pytest

from commonwhy.core.errors import UserError
from commonwhy.core.statements import check_statement
from commonwhy.core.words import find_concept, new_content_words, repeats


@pytest.mark.parametrize(
    ("concept", "text", "found"),
    [
        ("big", "It is much bigger.", ["bigger"]),
        ("leaf", "Leaves fall.", ["Leaves"]),
        ("mice", "A mouse's tail", ["mouse's"]),
        ("eat", "She ate; he eats.", ["ate", "eats"]),
        ("ice cream", "Two ice creams and ice", ["ice creams"]),
        ("heat", "A heater is warm.", []),
        ("car", "A carpet", []),
        ("42", "42 things", ["42"]),
        ("100 cars", "Two cars", []),
        ("100 cars", "It holds 100 cars.", ["100 cars"]),
        ("?", "Why?", []),
    ],
)
def test_an_inflection_is_the_same_word_and_a_derivation_is_not(concept, text, found):
    assert [text[start:end] for start, end in find_concept(concept, text)] == found


def test_new_content_words_leave_out_the_statement_and_function_words():
    reference = "Elephants aren't small, and a fridge is too small."
    assert new_content_words(reference, "He put an elephant into the fridge.") == ["small"]


def test_a_repeat_may_differ_in_case_and_punctuation_only():
    assert repeats("he drinks  apple", "He drinks apple.")
    assert not repeats("He drinks no apple.", "He drinks apple.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("?! 42 🐘", "no words"),
        ("a" * 501, "501 characters"),
        ("a\udcff", "not text"),
    ],
)
def test_a_bad_statement_is_refused_with_its_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        check_statement(text)


def test_a_statement_at_the_limit_is_kept_whole():
    assert check_statement(f" {'a' * 500} ") == "a" * 500
