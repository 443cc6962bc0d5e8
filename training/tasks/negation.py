"""Add or remove a sentence's negation by rule, to make training examples."""

import re

import lemminflect

_NEGATED = re.compile(
    r"\b(?:(?P<can>can)(?:not| not|['’]t)\b|do(?: not|n['’]t) |"
    r"(?P<verb>is|are|was|were|will|would|could|should)(?: not|n['’]t)\b)",
    re.IGNORECASE,
)
_AUXILIARY = re.compile(r"\b(is|are|was|were|can|will|would|could|should)\b", re.IGNORECASE)
_ANY_NEGATION = re.compile(r"\b(no|not|never|nobody|nothing|cannot)\b|n['’]t\b", re.IGNORECASE)
_DETERMINERS = frozenset("a an the my your his her our their this that".split())


def negated(sentence: str) -> str | None:
    """The sentence with "not" after its first auxiliary, if it has one and no negation yet."""
    found = _AUXILIARY.search(sentence)
    if not found or _ANY_NEGATION.search(sentence):
        return None
    joined = "not" if found[0].lower() == "can" else " not"
    return sentence[: found.end()] + joined + sentence[found.end() :]


def affirmed(sentence: str) -> str | None:
    """The sentence without its negation, if it has just one, on an auxiliary."""
    if len(_ANY_NEGATION.findall(sentence)) != 1:
        return None
    plain, changes = _NEGATED.subn(lambda found: found["can"] or found["verb"] or "", sentence)
    return plain if changes else None


def denied(statement: str) -> str | None:
    """The statement with only a negation added, also where it has no auxiliary."""
    if _ANY_NEGATION.search(statement):
        return None
    if with_not := negated(statement):
        return with_not
    words = statement.split()
    # A guess at the verb: the first word that can be one and follows no determiner.
    for index, word in enumerate(words[1:4], start=1):
        verbs = lemminflect.getAllLemmas(word.lower(), "VERB").get("VERB")
        if verbs and words[index - 1].lower() not in _DETERMINERS:
            return " ".join([*words[:index], "cannot", verbs[0], *words[index + 1 :]])
    return None
