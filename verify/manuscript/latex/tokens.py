"""Cuts LaTeX into tokens with pylatexenc's walker, and holds those that are still to be read.

The walker's tree is not used: a macro may hold half an environment, or change what follows it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from verify.findings import Finding, VerifyError
from verify.manuscript.document import LIMITS
from verify.text import clip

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
_STEP = 10  # what one expansion costs beside its tokens, so that an empty loop ends soon too


@dataclass(frozen=True, eq=False)
class Inclusion:
    """One reading of a file, and the file that included it."""

    name: str
    path: Path
    parent: Inclusion | None = None

    @property
    def is_package(self) -> bool:
        """Tell whether this is a style file."""
        return self.path.suffix == ".sty"

    @property
    def chain(self) -> list[Path]:
        """Return this file's path, then those of the files that led to it."""
        return [self.path, *(self.parent.chain if self.parent else [])]


class Spot(NamedTuple):
    """The line of an included file at which a token stands."""

    source: Inclusion
    line: int
    command: str = ""  # the command that the token comes from, if it may not print it

    def unread(self, message: str) -> Finding:
        """Return the finding that something at this line could not be read."""
        return Finding("manuscript-unread", message, self.source.name, self.line)


class Token(NamedTuple):
    """A character or a command, and where it was written."""

    text: str  # one character, or a command with its backslash
    spot: Spot | None = None  # None in a macro's body, which stands where it is used

    @property
    def is_command(self) -> bool:
        """Tell whether this is a command, and not a character."""
        return len(self.text) > 1


class Stream:
    """The tokens that are still to be read.

    Putting tokens back spends an allowance. When it runs out the manuscript is refused, so a macro
    that loops cannot hang the reader.
    """

    def __init__(self, source: Inclusion) -> None:
        self.spot = Spot(source, 1)
        self.unread: dict[Finding, None] = {}  # in order, and each once
        self.culprit = "The text"  # what was last expanded
        self._stack: list[Token] = []  # the next token is last
        self._allowance = LIMITS.expansion

    def complain(self, message: str, spot: Spot | None = None) -> None:
        """Record that a part was not read, at `spot` or at the last token taken."""
        self.unread[(spot or self.spot).unread(message)] = None

    def refusal(self) -> VerifyError:
        """Return the error for a manuscript that has used up its allowance."""
        return VerifyError(
            f"The manuscript {self.spot.source.name} cannot be used. {clip(self.culprit)} on line "
            f"{self.spot.line} loops, or expands past the limit. Fix it, or give the PDF instead."
        )

    def charge(self, tokens: int) -> None:
        """Spend some of the allowance, and raise if none is left."""
        self._allowance -= tokens
        if self._allowance < 0:
            raise self.refusal()

    def open(self, text: str, source: Inclusion, is_new: bool) -> None:
        """Put a file's text next in the stream.

        A new file adds to the allowance. A file that is included again spends it.
        """
        self.charge(-_STEP * len(text) if is_new else _STEP * len(text) // 2)
        self._stack += reversed(list(_tokenize(text, Spot(source, 1, self.spot.command))))

    def close(self) -> None:
        """Drop the rest of the current file, as `\\endinput` does."""
        while self._is_in_file():
            self._stack.pop()

    def _is_in_file(self) -> bool:
        return bool(self._stack) and (self._stack[-1].spot or self.spot).source is self.spot.source

    def goes_on(self) -> bool:
        """Tell whether a search may take another token.

        A search that starts in a style file ends with that file, so that it cannot swallow the
        document.
        """
        return self._is_in_file() if self.spot.source.is_package else bool(self._stack)

    def put(self, tokens: Sequence[Token]) -> None:
        """Put tokens back, to be read next."""
        self.charge(len(tokens) + _STEP)
        self._stack += reversed(tokens)

    def put_unsure(self, tokens: Sequence[Token], command: str) -> None:
        """Put tokens back, marked as coming from a command that may not print them."""
        marked = []
        for token in tokens:
            spot = token.spot or self.spot
            marked.append(Token(token.text, spot._replace(command=command)))
        self.put(marked)

    @contextmanager
    def only(self, tokens: Sequence[Token]) -> Iterator[None]:
        """Read only these tokens within the block, then return to the rest."""
        rest, self._stack = self._stack, []
        self.put(tokens)
        yield
        self._stack = rest

    def take(self) -> Token:
        """Remove and return the next token. At the end, return a token with no text."""
        if not self._stack:
            return Token("")
        token = self._stack.pop()
        self.spot = token.spot or self.spot
        return token

    def peek(self, ahead: int = 0) -> str:
        """Return the text of a coming token without taking it, or "" past the end."""
        return self._stack[-1 - ahead].text if ahead < len(self._stack) else ""

    def preview(self, tokens: int) -> str:
        """Return the text of the next few tokens without taking them."""
        return "".join(token.text for token in self._stack[: -tokens - 1 : -1])

    def skip(self, characters: int) -> None:
        """Take tokens until so many characters have gone."""
        while characters > 0 and self._stack:
            characters -= len(self.take().text)

    def accept(self, text: str) -> bool:
        """Take the next token, and a space before it, if it has this text."""
        ahead = 1 if self.peek() == " " and text != " " else 0
        if self.peek(ahead) != text:
            return False
        self.skip(ahead + len(text))
        return True

    def argument(self) -> list[Token]:
        """Take a required argument: a group without its braces, or a single token."""
        while self.peek() == " ":
            self.take()
        if self.accept("{"):
            return self.until("}")
        return [] if self.peek() in ("}", "") else [self.take()]

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        """Take an optional argument, or return None if there is none."""
        return self.until(closing) if self.accept(opening) else None

    def until(self, *ending: str) -> list[Token]:
        """Take and return the tokens before `ending`, outside braces. Drop the ending.

        If the ending never comes, complain, put the tokens back and return none.
        """
        start, depth = self.spot, 0
        taken: list[Token] = []
        while self.goes_on():
            if depth <= 0 and all(self.peek(i) == text for i, text in enumerate(ending)):
                self.skip(sum(map(len, ending)))
                return taken
            taken.append(self.take())
            depth += {"{": 1, "}": -1}.get(taken[-1].text, 0)
        if not start.source.is_package:
            closing = clip("".join(ending))
            self.complain(f"An argument or environment is never closed by {closing}.", start)
        self.charge(_STEP * len(taken) // 2)
        self.put(taken)
        return []


def as_tokens(*texts: str) -> list[Token]:
    """Make a token of each text. Such a token stands wherever it is used."""
    return [Token(text) for text in texts]


def end_of(environment: str) -> tuple[str, ...]:
    """Return the text of each token that ends an environment."""
    return ("\\end", "{", *environment, "}")


def braced(tokens: Iterable[Token], command: str = "") -> list[Token]:
    """Return the tokens in braces, as the argument of `command` if one is given."""
    opening = as_tokens(command, "{") if command else as_tokens("{")
    return [*opening, *tokens, Token("}")]


def to_text(tokens: Iterable[Token]) -> str:
    """Join the tokens' text, without the spaces at its ends."""
    return "".join(token.text for token in tokens).strip()


def _tokenize(text: str, spot: Spot) -> Iterator[Token]:
    """Yield a file's tokens. Comments are dropped, and verbatim text holds no commands."""
    text = re.sub(r"(?<=\n)[ \t]+(?=\n)", "", re.sub("\r\n?", "\n", text))
    walker = LatexWalker(text, latex_context=LatexContextDb())
    state = walker.make_parsing_state()
    position = 0
    counted = 0  # Line breaks have been counted up to this position.
    has_internals = spot.source.is_package  # An @ is then a letter in a command's name.
    while True:
        try:
            found = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream as end:
            if end.final_space:
                yield Token(" ", spot)
            return
        if found.pre_space:
            yield Token(" ", spot)
        lines = text.count("\n", counted, found.pos)
        if lines:
            spot = spot._replace(line=spot.line + lines)
        counted, position = found.pos, found.pos + found.len
        if found.tok == "comment":
            continue
        if found.tok != "macro":
            yield from _characters(found.arg, spot)
        elif found.arg in _VERBATIM and (raw := _VERBATIM[found.arg].match(text, found.pos)):
            position = raw.end()
            printed = "" if raw["name"] in _UNPRINTED else raw["text"].translate(_INERT)
            yield from (Token(character, spot) for character in f" {printed} ")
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
