"""The tokens that are still to be read, and the limit on how many may be put back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from verify.release.manuscript.latex.tokens import Source, Spot, Token, tokenize
from verify.release.manuscript.limits import LIMITS
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding
from verify.terms.phrases import clip

_STEP = 10  # what one expansion costs beside its tokens, so that an empty loop ends soon too


class Stream:
    def __init__(self, source: Source) -> None:
        self.spot = Spot(source, 1)
        self.unread: dict[Finding, None] = {}  # in order, and each once
        self.culprit = "The text"  # what was last expanded
        self._stack: list[Token] = []  # the next token is last
        self._allowance = LIMITS.expansion

    def complain(self, message: str, spot: Spot | None = None) -> None:
        source, line = spot or self.spot
        self.unread[Finding("manuscript-unread", message, source.name, line)] = None

    def refusal(self) -> VerifyError:
        return VerifyError(
            f"The manuscript {self.spot.source.name} cannot be used. {clip(self.culprit)} on line "
            f"{self.spot.line} loops, or expands past the limit. Mend it, or give the PDF instead."
        )

    def charge(self, tokens: int) -> None:
        self._allowance -= tokens
        if self._allowance < 0:
            raise self.refusal()

    def open(self, text: str, source: Source, is_new: bool) -> None:
        """New text earns room for its macros. Text that is included again only spends it."""
        self.charge(-_STEP * len(text) if is_new else _STEP * len(text) // 2)
        self._stack += reversed(list(tokenize(text, source)))

    def close(self) -> None:
        """Leaves the rest of the file unread, as `\\endinput` does."""
        while self._is_in_file():
            self._stack.pop()

    def _is_in_file(self) -> bool:
        return bool(self._stack) and (self._stack[-1].spot or self.spot).source is self.spot.source

    def goes_on(self) -> bool:
        """A search ends with a style's file, so that its tricks cannot swallow the document."""
        return self._is_in_file() if self.spot.source.is_package else bool(self._stack)

    def put(self, tokens: Sequence[Token]) -> None:
        self.charge(len(tokens) + _STEP)
        self._stack += reversed(tokens)

    @contextmanager
    def only(self, tokens: Sequence[Token]) -> Iterator[None]:
        rest, self._stack = self._stack, []
        self.put(tokens)
        yield
        self._stack = rest

    def take(self) -> Token:
        """At the end, a token with no text."""
        if not self._stack:
            return Token("")
        token = self._stack.pop()
        self.spot = token.spot or self.spot
        return token

    def peek(self, ahead: int = 0) -> str:
        return self._stack[-1 - ahead].text if ahead < len(self._stack) else ""

    def preview(self, tokens: int) -> str:
        return "".join(token.text for token in self._stack[: -tokens - 1 : -1])

    def skip(self, characters: int) -> None:
        while characters > 0 and self._stack:
            characters -= len(self.take().text)

    def accept(self, text: str) -> bool:
        """Takes the next token if it is this one, and a space before it."""
        ahead = 1 if self.peek() == " " and text != " " else 0
        if self.peek(ahead) != text:
            return False
        self.skip(ahead + len(text))
        return True

    def argument(self) -> list[Token]:
        while self.peek() == " ":
            self.take()
        if self.accept("{"):
            return self.until("}")
        return [] if self.peek() in ("}", "") else [self.take()]

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        return self.until(closing) if self.accept(opening) else None

    def until(self, *ending: str) -> list[Token]:
        """Up to these tokens, outside braces. They are taken too, and not returned."""
        start, depth = self.spot, 0
        taken: list[Token] = []
        while self.goes_on():
            if depth <= 0 and all(self.peek(i) == text for i, text in enumerate(ending)):
                self.skip(sum(map(len, ending)))
                return taken
            taken.append(self.take())
            depth += {"{": 1, "}": -1}.get(taken[-1].text, 0)
        if not start.source.is_package:
            self.complain(f"What opens here is never closed by {clip(''.join(ending))}.", start)
        self.charge(_STEP * len(taken) // 2)
        self.put(taken)
        return []
