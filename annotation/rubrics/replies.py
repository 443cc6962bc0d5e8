"""Find the answer in a model's reply. Where there is any doubt, there is none."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from commonwhy.annotation.rubrics.choices import MultipleChoice, Option
from commonwhy.core.stripping import without_thinking

# A mark ends a phrase unless it is part of a number, as in "2.5", "2-3" and "-1", or of a word.
_BREAK = re.compile(r"((?!(?<=\d)[.,/](?=\d)|-(?=\d)|(?<=\w)['-](?=\w))[^\w\s]|_)")
_LABELS = ("answer", "score", "rating", "grade", "verdict", "judgment", "choice", "winner")
_ANNOUNCEMENTS = (
    r"\b(?:(?:the|my) )?(?:final )?answer(?: is\b|(?=[*_]*:))",
    r"\bi(?: would| will|'d|'ll)? (?:rate|score|give|choose|pick|say)\b"
    r"(?: (?:it|this|that|the)(?: explanation| one)?\b)?(?: as\b)?(?: an?\b)?(?: \w+ of\b)?",
)
# Whatever stands beside these words, the model has not judged the item.
_DECLINING = re.compile(
    r"\bi(?: am|'m| do| must| have to)? (?:can ?not|can't|won't|will not|unable|not able|sorry"
    r"|refuse|decline|apologi[sz]e|(?:not|don't) know|not sure)\b|\bas an ai\b"
)
# After "Yes," or "No,", these show that the word only opened a sentence about something else.
_TURNING = re.compile(r"\b(?:i|sorry|but|however|although|though|yet|except|wait)\b")
_NEGATED = re.compile(r"(?!because|since|as\b).*(?:\bnot|n't|\bcannot)\b")
_ANSWER = "answer"
_NEW_LINE = "\N{PILCROW SIGN}"
_SENTENCE_ENDS = frozenset({".", "!", _NEW_LINE})
_NUMBER = re.compile(r"-?\d+")
_DENIAL = re.compile(r"no|false|0|(?:not|incorrect|irrelevant)\b.*")


class _Phrase(NamedTuple):
    words: str
    marks: str  # Those that follow it.


class _Naming(NamedTuple):
    """A run of whole phrases that spells an option."""

    option: Option
    start: int
    end: int


def chosen_option(reply: str, choice: MultipleChoice, cut_off: bool = False) -> Option | None:
    """The option that opens the reply, or is announced as by "Score:", if it names no other.

    An option counts only as a phrase of its own, so "No doubt it is" does not say no.
    """
    text, options = _folded(without_thinking(reply)), choice.options
    if _DECLINING.search(text):
        return None
    phrases = _phrases(_with_answers_marked(text, choice))
    is_unfinished = cut_off and bool(phrases) and not phrases[-1].marks
    namings = list(_namings(phrases[:-1] if is_unfinished else phrases, options))
    if len({naming.option for naming in namings}) != 1:
        return None
    for option, start, end in namings:
        before = phrases[start - 1] if start else None
        # A small model says "Answer:" and lists them all, until it is cut off.
        if before and (before.words != _ANSWER or cut_off):
            continue
        rest = [phrase.words for phrase in phrases[end:]]
        begins_line = before is None or _NEW_LINE in before.marks
        goes_on = bool(rest) or cut_off
        stands = _stands(phrases[start:end], begins_line, goes_on)
        if stands and not _turns(phrases[end - 1 :]) and not _wavers(rest, option, options):
            return option
    return None


def _with_answers_marked(text: str, choice: MultipleChoice) -> str:
    """Every way to announce an answer becomes one phrase, and "4 out of 5" becomes 4."""
    # Where criteria share a question, their names are its answers.
    names = [re.escape(_folded(choice.title))] if len(choice.criteria) == 1 else []
    label = (
        r"(?:^|(?<=[^\w\s])|(?<=\n)|(?<=_)) *(?:(?:the|my) )?(?:(?:final|overall) )?"
        rf"""(?:{"|".join([*_LABELS, *names])})(?: is\b|(?=[*_"]*:))"""
    )
    marked = re.sub("|".join([label, *_ANNOUNCEMENTS]), f";{_ANSWER};", text)
    top = max(answer.value for option in choice.options for answer in option.answers)
    marked = re.sub(rf"(?<=\d)([*\]]*) *(?:/|out of) *{top}(?!\.?\d)", r"\1", marked)
    return marked.replace("\n", f" {_NEW_LINE} ")


def _namings(phrases: Sequence[_Phrase], options: Sequence[Option]) -> Iterator[_Naming]:
    written = [(_words(one), option) for option in options for one in option.spellings]
    said, position = [phrase.words for phrase in phrases], 0
    while position < len(said):
        found = [
            _Naming(option, position, position + len(words))
            for words, option in written
            if words and said[position : position + len(words)] == words
        ]
        position = max((naming.end for naming in found), default=position + 1)
        yield from (naming for naming in found if naming.end == position)


def _stands(answer: Sequence[_Phrase], begins_line: bool, goes_on: bool) -> bool:
    """Whether these words are an answer, and not the way into a sentence, a list or a heading."""
    words, marks = answer[0].words, set(answer[-1].marks)
    if "?" in marks:
        return False
    if _NUMBER.fullmatch(words):
        # As in "1. The explanation is relevant". It holds for every number, so as to favour none.
        is_listed = len(answer) == 1 and begins_line and goes_on and marks & set(".)")
        return not is_listed or _NEW_LINE in marks
    if words in ("yes", "no"):
        return True
    # As in "First, let me compare" and "Correct: the concept does not occur".
    return ":" not in marks and (not goes_on or bool(marks & _SENTENCE_ENDS))


def _turns(from_answer: Sequence[_Phrase]) -> bool:
    """Whether the answer's own sentence goes on to take it back."""
    answer, rest = from_answer[0].words, ""
    if answer not in ("yes", "no"):
        return False
    for before, phrase in pairwise(from_answer):
        if _SENTENCE_ENDS & set(before.marks):
            break
        rest += f"{phrase.words} "
    return bool(_TURNING.search(rest) or (answer == "yes" and _NEGATED.match(rest)))


def _wavers(rest: Sequence[str], chosen: Option, options: Sequence[Option]) -> bool:
    """Whether what follows an answer speaks of another one, or denies it."""
    own = {" ".join(_words(one)) for one in chosen.spellings}
    # A criterion's name, such as "Correct", may only repeat the question.
    is_name = len(chosen.answers) > 1 and any(answer.value for answer in chosen.answers)
    if is_name and any(map(_DENIAL.fullmatch, rest)):
        return True
    others = {
        " ".join(_words(one)) for option in options if option != chosen for one in option.spellings
    }
    return any(
        # Within a phrase, "no" is as in "it leaves no doubt".
        f" {phrase}".endswith(" no") if other == "no" else f" {other} " in f" {phrase} "
        for phrase in rest
        if phrase not in own
        for other in others
    )


def _words(text: str) -> list[str]:
    return [phrase.words for phrase in _phrases(_folded(text))]


def _folded(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.replace("\N{MINUS SIGN}", "-").replace("’", "'")


def _phrases(text: str) -> list[_Phrase]:
    parts = _BREAK.split(text)
    phrases: list[_Phrase] = []
    for words, mark in zip(parts[::2], [*parts[1::2], ""], strict=True):
        if words.strip():
            phrases.append(_Phrase(" ".join(words.split()), mark))
        elif phrases:
            phrases[-1] = phrases[-1]._replace(marks=phrases[-1].marks + mark)
    return phrases
