"""Any text as LaTeX that compiles, with no package and under any engine."""

import re
import unicodedata

from commonwhy.core.text import on_one_line

_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρσςτυφχψωΓΔΘΛΞΠΣΥΦΨΩ",
        "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
        "varsigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon "
        "Phi Psi Omega".split(),
        strict=True,
    )
)
_SIGNS = {"≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty", "↔": "leftrightarrow"}
_COMMANDS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: rf"\ensuremath{{\{name}}}" for sign, name in (_GREEK | _SIGNS).items()},
    "\\": r"{\textbackslash}",
    "^": r"{\textasciicircum}",
    "~": r"{\textasciitilde}",
    "`": r"{\textasciigrave}",
    "|": r"{\textbar}",
    "<": r"{\textless}",
    ">": r"{\textgreater}",
    '"': "{''}",
    "\N{MINUS SIGN}": "$-$",
}
# After the \\ that ends a row, [ and * would be read as its options. The rest would join their
# neighbours to make other signs, such as a dash.
_NEEDS_BRACES = r"[\[*]|-(?=-)|'(?=')|,(?=,)"
# All but ASCII, and the quotes, dashes and accented letters that LaTeX's default fonts have.
_RARE = "[^ -~‘’“”–—À-ÏÑ-ÖØ-Ýß-ïñ-öø-ý]"
_SPECIAL = re.compile(f"[{re.escape(''.join(_COMMANDS))}]|{_NEEDS_BRACES}|{_RARE}")

_DEFINITION = r"""% Where pdfLaTeX would stop at a letter that it lacks, this prints its code.
\protected\def\cwletter#1#2{\ifdefined\Umathchar#1\else\ifcsname u8:\detokenize{#1}\endcsname
{\ifnum\pdfstrcmp{\encodingdefault}{OT1}=0 \fontencoding{T1}\selectfont\fi#1}\else[U+#2]\fi\fi}%
"""


def escaped(text: str) -> str:
    """LaTeX prints it as it is, in a file that has passed through `self_contained`."""
    return _SPECIAL.sub(_replacement, unicodedata.normalize("NFC", on_one_line(text)))


def self_contained(latex: str) -> str:
    return _DEFINITION + latex if r"\cwletter{" in latex else latex


def _replacement(found: re.Match[str]) -> str:
    sign = found[0]
    if sign in _COMMANDS:
        return _COMMANDS[sign]
    return f"{{{sign}}}" if sign.isascii() else rf"\cwletter{{{sign}}}{{{ord(sign):04X}}}"
