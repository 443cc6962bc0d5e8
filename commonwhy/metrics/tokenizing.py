"""The words of a text in any script. The libraries know only spaces, and ROUGE only a to z."""

import re
import unicodedata

_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_ASCII_WORD = re.compile("[a-z0-9]+")


def spaced(text: str) -> str:
    """Where a script has no spaces, each character is a word, as in sacreBLEU's Chinese."""
    if text.isascii():
        return text
    return "".join(
        f" {sign} " if unicodedata.name(sign, "").startswith(_WITHOUT_SPACES) else sign
        for sign in text
    )


def words(text: str) -> list[str]:
    """Runs of letters, their marks and digits, in lower case."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    signs = spaced(unicodedata.normalize("NFC", text).lower())
    return "".join(one if unicodedata.category(one)[0] in "LMN" else " " for one in signs).split()
