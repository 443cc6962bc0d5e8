"""Whether a text is in English, the only language that the models know."""

from functools import cache
from typing import TYPE_CHECKING

from commonwhy.core.words import WORD, words

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

NOT_ENGLISH = "This doesn't look like English"
# How many times likelier than English another language must be.
_ODDS = 20


def looks_foreign(text: str) -> bool:
    """A short sentence often misleads the identifier, so it takes an unknown word as well."""
    if _is_english_but_for_names(text):
        return False
    chances: dict[str, float] = dict(_identifier().rank(text.lower()))
    return bool(max(chances.values()) > _ODDS * chances["en"])


def _is_english_but_for_names(text: str) -> bool:
    import simplemma

    spelt = WORD.findall(text)
    pairs = zip(spelt, words(text), strict=True)
    unknown = [word for word, bare in pairs if not simplemma.is_known(bare, lang="en")]
    # Past half of the words, it is more likely a foreign text with capitals.
    return all(word[0].isupper() and not word.isupper() for word in unknown) and (
        len(unknown) <= len(spelt) / 2
    )


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
