"""Whether a text is in English, the only language that the models know."""

from functools import cache
from typing import TYPE_CHECKING

from commonwhy.core.words import words

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

NOT_ENGLISH = "This doesn't look like English"
# How many times likelier than English another language must be.
_ODDS = 20


def looks_foreign(text: str) -> bool:
    """A short sentence often misleads the identifier, so it takes an unknown word as well."""
    import simplemma

    if all(simplemma.is_known(word, lang="en") for word in words(text)):
        return False
    chances: dict[str, float] = dict(_identifier().rank(text.lower()))
    return bool(max(chances.values()) > _ODDS * chances["en"])


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
