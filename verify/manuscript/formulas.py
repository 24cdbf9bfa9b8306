"""Turns the TeX formulas of Markdown and web pages into the text that they print.

Only the notation of numbers is known here: signs, spaces, exponents and fonts. The reader of whole
LaTeX documents is in `latex`.
"""

import re

from verify.manuscript.document import GREEK_LETTERS, THIN, as_operator

STRUCK_OUT = re.compile(r"\\(?:sout|st|[bx]?cancel)\{[^{}]{0,500}\}")
FORMULA = re.compile(
    r"\$\$[^$]{1,2000}\$\$"
    r"|\$[-+]\$"  # a sign alone, which digits may follow
    r"|(?<!\\)\$(?=\S)[^$\n]{1,500}(?<=[^\s\\])\$(?!\d)"
    # Markdown also escapes the brackets of prose, which has words in it.
    r"|\\\((?:(?!\\\(|(?<![\\{A-Za-z])[A-Za-z]{3}).){1,500}?\\\)"
)

_DELIMITER = re.compile(r"\A\\[(\[]|\\[)\]]\Z")
_SIGN = re.compile(
    rf"(?P<operand>\\(?:{'|'.join(GREEK_LETTERS)})|(?<![\\A-Za-z])[A-Za-z]{{1,30}}|[\d%)\]]"
    r"|(?<=\w)\}|(?<=[\w})])\|)? {0,9}(?<![\\-])(?P<sign>[-−+]) {0,9}(?=\.?\d)"
)

# Notation and what it prints, applied in this order.
_NOTATION = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\\(?:cite[a-z]{0,4}|ref|[hv]?phantom|hspace)\{[^}\n]{0,500}\}", " "),
        (r"\{([,.])\}", r"\1"),
        (r"\\,", THIN),
        (r"\\times(?![a-z]) ?", "×"),
        (r"\\cdot(?![a-z]) ?", "·"),
        (r"\\pm(?![a-z])", "±"),
        (r"\{-\}|(?<=\$)-(?!-) ?", "−"),
        (r"(?<=[{_])--?(?=[\d.])|(?<![\d%}$-])--(?=[\d.])", "−"),
        (r"\\S(?![a-zA-Z])", "§"),
        (r"\\(?=%)|\\(?:text|math)(?:bf|it|rm|sf|tt)?(?=\{)|\\!|\$", ""),
        (r"\\[;: ]|~|(?<=\d)\}\{(?=[\d.])", " "),  # The last is the middle of a fraction.
        (r"(?<=[\d%])--(?=[\d.])", "–"),
        (r"[{}]", ""),
    ]
]


def resolve_formula(formula: str) -> str:
    """Return the text that one formula prints. It may come with its delimiters or without."""
    tex = STRUCK_OUT.sub("", _DELIMITER.sub("", formula.strip(" ")))
    return resolve_notation(f"${resolve_signs(tex)}$")


def resolve_signs(formula: str) -> str:
    """Rewrite each plus or minus before a number, as a sign or, after an operand, an operator."""
    return _SIGN.sub(_sign_or_operator, formula)


def resolve_notation(text: str) -> str:
    """Replace the notation of numbers by what it prints, wherever in the text it stands."""
    for pattern, plain in _NOTATION:
        text = pattern.sub(plain, text)
    return text


def _sign_or_operator(found: re.Match[str]) -> str:
    sign = found["sign"].replace("-", "−")
    if not found["operand"]:
        return found[0].replace(found["sign"], sign).rstrip()
    before = found.string[max(0, found.end("operand") - 2) : found.end("operand")]
    return found["operand"] + as_operator(sign, before)
