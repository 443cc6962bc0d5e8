"""Word matching: an inflection is the same word; a derivation or a synonym is not."""

import re
from collections.abc import Iterable
from functools import lru_cache

WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")

_WORD_OR_NUMBER = re.compile(rf"{WORD.pattern}|\d+")

NEGATIONS = frozenset("no not never none nothing nobody neither nor cannot without".split())
# General stop lists also drop words such as "fire", "full" and "thin", which are reasons here.
FUNCTION_WORDS = NEGATIONS | frozenset(
    """
    a about above across after again against all along already also although always am among an
    and another any anybody anyone anything are aren around as at be because been before behind
    being below beside between both but by can cant could couldn did didn didnt do does doesn
    doesnt doing don done dont down during each either else even ever every everybody everyone
    everything few for from had hadn has hasn have haven having he her here hers herself him
    himself his how however i if in into is isn isnt it its itself just ll many may me might mine
    more most much must my myself now of off often on once one ones only onto or other others our
    ours ourselves out over own per quite rather re really same shall she should shouldn since so
    some somebody someone something such than that the their theirs them themselves then there
    therefore these they this those though through thus to too toward towards under until up upon
    us usually ve very via was wasn we were weren what when where whether which while who whom
    whose why will with within won wont would wouldn yet you your yours yourself
    """.split()
)


def words(text: str) -> list[str]:
    """The words of a text in lower case. "Dog's" counts as "dog", and "isn't" as "isn"."""
    return [_bare(word) for word in WORD.findall(text)]


def tokens(text: str) -> list[str]:
    """Words, numbers and punctuation marks in lower case, split as BERT splits them."""
    return re.findall(r"[^\W_]+|\S", text.lower())


@lru_cache(maxsize=100_000)
def _bare(word: str) -> str:
    return re.split("['’]", word.lower())[0]


@lru_cache(maxsize=100_000)
def lemmas(word: str) -> frozenset[str]:
    """The word and every base form that it may have: "leaves" gives "leaf" and "leave"."""
    # Imported here, since they take long and `--help` needs neither.
    import lemminflect
    import simplemma

    # LemmInflect knows all the readings of common words; simplemma knows one, of far more words.
    readings = [lemma for found in lemminflect.getAllLemmas(word).values() for lemma in found]
    return frozenset([word, *(readings or [simplemma.lemmatize(word, lang="en").lower()])])


def lemmas_in(texts: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*(lemmas(word) for text in texts for word in words(text)))


def is_content_word(word: str) -> bool:
    return len(word) > 1 and word not in FUNCTION_WORDS


def is_concept_word(word: str) -> bool:
    """A whole content word, and not the start of one, such as "refriger"."""
    import simplemma

    return word.isalpha() and is_content_word(word) and bool(simplemma.is_known(word, lang="en"))


def new_tokens(text: str, statement: str) -> list[str]:
    """The tokens of a text that the statement lacks, each once, in order."""
    known = set(tokens(statement))
    return [token for token in dict.fromkeys(tokens(text)) if token not in known]


def new_content_words(text: str, statement: str) -> list[str]:
    """The content words of a text that the statement lacks, each once, in order."""
    known = _lemmas_of(statement)
    return [
        word
        for word in dict.fromkeys(words(text))
        if is_content_word(word) and lemmas(word).isdisjoint(known)
    ]


@lru_cache(maxsize=16)
def _lemmas_of(statement: str) -> frozenset[str]:
    """A statement is often asked about for several explanations in a row."""
    return lemmas_in([statement])


def find_concept(concept: str, text: str) -> list[tuple[int, int]]:
    """Where a concept of one or more words occurs in a text, as character spans."""
    wanted = [lemmas(_bare(word)) for word in _WORD_OR_NUMBER.findall(concept)]
    found = list(_WORD_OR_NUMBER.finditer(text))
    runs = (found[start : start + len(wanted)] for start in range(len(found) - len(wanted) + 1))
    return [
        (run[0].start(), run[-1].end())
        for run in runs
        if run
        and all(lemmas(_bare(word[0])) & forms for word, forms in zip(run, wanted, strict=True))
    ]


def concepts_used(concepts: Iterable[str], text: str) -> list[str]:
    """Those that `find_concept` finds. A single word needs no search."""
    known = lemmas_in([text])
    return [
        one
        for one in concepts
        if (lemmas(_bare(one)) & known if WORD.fullmatch(one) else find_concept(one, text))
    ]


def gist(text: str) -> tuple[str, ...]:
    """A text, case and punctuation aside."""
    return tuple(re.findall(r"\w+", text.lower()))


def repeats(explanation: str, statement: str) -> bool:
    return gist(explanation) == gist(statement)


def has_negation(text: str) -> bool:
    return bool(NEGATIONS.intersection(words(text)) or re.search(r"n['’]t\b", text.lower()))


def adds_nothing(explanation: str, statement: str) -> bool:
    """No new content word or number. Swapping the statement's words, with no "not", does add."""
    numbers = set(re.findall(r"\d+", explanation)) - set(re.findall(r"\d+", statement))
    if numbers or new_content_words(explanation, statement):
        return False
    if has_negation(explanation):
        return True
    said = (lemmas(word) for word in words(statement))
    kept = filter(is_content_word, words(explanation))
    return all(any(lemmas(word) & forms for forms in said) for word in kept)


def is_bare_negation(explanation: str, statement: str) -> bool:
    """An empty text denies nothing."""
    if not gist(explanation):
        return False
    return adds_nothing(explanation, statement) and not repeats(explanation, statement)
