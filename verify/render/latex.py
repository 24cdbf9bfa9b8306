"""Text as LaTeX that needs no package, and the claims as macros."""

import re
from collections.abc import Iterable

from verify.release.claims.claim import Claim
from verify.terms.phrases import shown

_SYMBOLS = {"<": "<", ">": ">", "|": "|", "−": "-", "×": r"\times", "≥": r"\geq", "≤": r"\leq"}
_ESCAPES = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "§": r"\S{}", "–": "--", "±": r"\ensuremath{\pm}"},
    **{mark: rf"\ensuremath{{{symbol}}}" for mark, symbol in _SYMBOLS.items()},
}
_MINUS = re.compile(r"(?:(?<![\w%×)\]])|(?<=\d[eE]))[-–‑](?= ?[\d.])")
# TeX acts on these while it reads a name, before any macro can stop it.
_UNTYPABLE = re.compile(r"\\|\^\^")

_DEFINITIONS = r"""\newcommand*{\defineresult}[2]{%
  \expandafter\def\csname result:\detokenize{#1}\endcsname{{#2}}}%
\newcommand*{\result}[1]{%
  \ifcsname result:\detokenize{#1}\endcsname\csname result:\detokenize{#1}\expandafter\endcsname
  \else\PackageError{results}{The result \detokenize{#1} is unknown or blank}{}\fi}%"""


def escape(text: str) -> str:
    """Other characters than ASCII are spelled out, for any engine."""
    spelled = (c if c in _ESCAPES or c.isascii() else ascii(c)[1:-1] for c in text)
    return "".join(_ESCAPES.get(each, each) for each in shown("".join(spelled)))


def has_typable_name(claim: Claim) -> bool:
    return claim.row.cell.isprintable() and not _UNTYPABLE.search(claim.row.cell)


def write_macros(claims: Iterable[Claim], remarks: Iterable[str]) -> str:
    lines = [f"% {shown(remark).replace('^', ' ')}" for remark in remarks] + [_DEFINITIONS]
    for claim in claims:
        if claim.is_printed and not claim.problem:
            printed = " ".join(claim.row.printed.split())
            name = re.sub("[%#{}]", r"\\\g<0>", claim.row.cell)
            lines.append(rf"\defineresult{{{name}}}{{{_value(printed)}}}%")
    return "\n".join([*lines, ""])


def _value(printed: str) -> str:
    """It reads alike in text and in mathematics."""
    value = escape(_MINUS.sub("−", printed).replace(">=", "≥").replace("<=", "≤"))
    if re.search(r"[^\d.,+\-−–%×<>=≥≤]", printed):
        return rf"\mbox{{{value}}}"
    return value.replace(",", "{,}")
