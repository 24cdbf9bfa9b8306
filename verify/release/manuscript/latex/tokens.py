"""A LaTeX file as tokens, cut by pylatexenc's walker.

Its tree is not used: a macro may hold half an environment, or change what follows it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

# Where TeX reads characters as they are, so that a % starts no comment.
_VERBATIM = {
    "begin": re.compile(
        r"\\begin\s*\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}"
        r"(?:\[[^]]{0,999}\])?(?P<text>.*?)(?:\\end\{(?P=name)\}|\Z)",
        re.DOTALL,
    ),
    "verb": re.compile(r"\\verb\*?(?P<name>[^\w\s])(?P<text>.{0,999}?)(?P=name)"),
    "url": re.compile(r"\\(?P<name>url)\s*\{(?P<text>[^#}][^}]{0,999})\}"),
    "href": re.compile(r"\\(?P<name>href)\s*\{(?P<text>[^#}][^}]{0,999})\}"),
}
_UNPRINTED = ("comment", "filecontents", "filecontents*", "url", "href")
_INERT = str.maketrans(dict.fromkeys("\\{}$&#^_~\n", " "))
_INTERNAL_NAME = re.compile(r"\\([A-Za-z]*@[A-Za-z@]*)\s*")


@dataclass(frozen=True, eq=False)
class Source:
    """One inclusion of a file."""

    name: str
    path: Path
    parent: Source | None = None

    @property
    def is_package(self) -> bool:
        return self.path.suffix == ".sty"

    @property
    def chain(self) -> list[Path]:
        return [self.path, *(self.parent.chain if self.parent else [])]


class Spot(NamedTuple):
    source: Source
    line: int


class Token(NamedTuple):
    text: str  # one character, or a command with its backslash
    spot: Spot | None = None  # None in a macro's body, which stands where it is used

    @property
    def is_command(self) -> bool:
        return len(self.text) > 1


def made(*texts: str) -> list[Token]:
    return [Token(text) for text in texts]


def spelt(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def tokenize(text: str, source: Source) -> Iterator[Token]:
    text = re.sub(r"(?<=\n)[ \t]+(?=\n)", "", re.sub("\r\n?", "\n", text))
    walker = LatexWalker(text, latex_context=LatexContextDb())
    state = walker.make_parsing_state()
    spot, counted, position = Spot(source, 1), 0, 0
    has_internals = source.is_package
    while True:
        try:
            found = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream as end:
            if end.final_space:
                yield Token(" ", spot)
            return
        if found.pre_space:
            yield Token(" ", spot)
        if lines := text.count("\n", counted, found.pos):
            spot = Spot(source, spot.line + lines)
        counted, position = found.pos, found.pos + found.len
        if found.tok == "comment":
            continue
        if found.tok != "macro":
            yield from _characters(found.arg, spot)
        elif found.arg in _VERBATIM and (raw := _VERBATIM[found.arg].match(text, found.pos)):
            position = raw.end()
            printed = "" if raw["name"] in _UNPRINTED else raw["text"].translate(_INERT)
            yield from (Token(each, spot) for each in f" {printed} ")
        elif has_internals and (internal := _INTERNAL_NAME.match(text, found.pos)):
            position = internal.end()
            yield Token(f"\\{internal[1]}", spot)
        else:
            if found.arg in ("makeatletter", "makeatother"):
                has_internals = found.arg == "makeatletter"
            yield Token("\\ " if found.arg.isspace() else f"\\{found.arg}", spot)


def _characters(text: str, spot: Spot) -> list[Token]:
    if text == "$$":
        return [Token("$", spot)] * 2
    return [Token("\\par" if text == "\n\n" else text, spot)]
