"""Whether a text is in English, the only language that the models know.

Identifiers that go by letters need more than a short sentence. This is naive Bayes on whole words,
with wordfreq's frequencies. They are on the Zipf scale: the log10 of uses in a billion words.
"""

import unicodedata
from functools import cache

from commonwhy.core.words import words

NOT_ENGLISH = "This doesn't look like English"

# Those in Latin letters that wordfreq has.
_OTHERS = "ca cs da de es fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr vi".split()
_LOG_ODDS_NEEDED = 2
# Only common words are kept of the other languages, which halves the memory.
_COMMON = 3.5
# For a word that a list lacks. English's list is far longer, so a gap in it says more, and that
# also finds a language that has no list.
_UNLISTED_IN_ENGLISH, _UNLISTED_ELSEWHERE = 1, 2.5


def looks_foreign(text: str) -> bool:
    text = unicodedata.normalize("NFKC", text)
    latin = [unicodedata.name(one, "").startswith("LATIN") for one in text if one.isalpha()]
    if sum(latin) < len(latin) / 2:
        return True
    found, english = words(text.casefold()), _frequencies("en", "large", 0)
    in_english = [english.get(word, _UNLISTED_IN_ENGLISH) for word in found]
    # Most statements end here, before the other lists are loaded.
    if all(frequency >= _COMMON for frequency in in_english):
        return False
    others = (_frequencies(language, "small", _COMMON) for language in _OTHERS)
    best = max(sum(other.get(word, _UNLISTED_ELSEWHERE) for word in found) for other in others)
    return best - sum(in_english) > _LOG_ODDS_NEEDED


@cache
def _frequencies(language: str, size: str, least: float) -> dict[str, float]:
    import wordfreq

    # Unlike wordfreq's look-ups, this keeps no copy of the whole list.
    bands = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    zipfs = (wordfreq.cB_to_zipf(-place) for place in range(len(bands)))
    kept = ((zipf, band) for zipf, band in zip(zipfs, bands, strict=True) if zipf >= least)
    return {word: zipf for zipf, band in kept for word in band}
