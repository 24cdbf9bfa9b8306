"""What each command has been defined to mean, and for how long."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from verify.release.manuscript.latex.stream import Stream
from verify.release.manuscript.latex.tokens import Token, made

NO_VALUE = "\\NoValue"


class Parameter(NamedTuple):
    kind: Literal["required", "optional", "star", "delimited"]
    tokens: tuple[Token, ...] = ()  # the default, or the delimiter

    def read(self, stream: Stream) -> list[Token]:
        match self.kind:
            case "required":
                return stream.argument()
            case "optional":
                given = stream.optional()
                return list(self.tokens) if given is None else given
            case "star":
                return made("\\BooleanTrue" if stream.accept("*") else "\\BooleanFalse")
            case "delimited":
                return stream.until(*(token.text for token in self.tokens))


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[Token, ...] = ()  # what `\def` wants before the first parameter

    def expand(self, stream: Stream) -> None:
        stream.charge(len(self.body) + len(self.prefix) + len(self.parameters))
        for token in self.prefix:
            stream.accept(token.text)
        arguments = {str(n): each.read(stream) for n, each in enumerate(self.parameters, 1)}
        expansion: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#":
                following = next(body, token)
                argument = arguments.get(following.text, [following])
                stream.charge(len(argument))  # before it is copied
                expansion += argument
            else:
                expansion.append(token)
        stream.put(expansion)


Meaning = Macro | str  # A string is the name of one of LaTeX's own commands, as `\let` copies it.


class Meanings:
    """A definition lasts to the end of its group, unless it is global."""

    def __init__(self, known: Mapping[str, Meaning]) -> None:
        self.current = dict(known)
        self._hidden: list[dict[str, tuple[Meaning, int]]] = [{}]
        self._globals: dict[str, int] = {}  # how often each was defined globally

    def of(self, name: str) -> Meaning:
        return self.current.get(name, name)

    def define(self, name: str, meaning: Meaning, is_global: bool = False) -> None:
        times = self._globals.get(name, 0)
        if is_global:
            self._globals[name] = times + 1
        elif name not in self._hidden[-1] or self._hidden[-1][name][1] != times:
            self._hidden[-1][name] = self.of(name), times
        self.current[name] = meaning

    def open_group(self) -> None:
        self._hidden.append({})

    def close_group(self) -> None:
        for name, (meaning, times) in self._hidden.pop().items():
            if times == self._globals.get(name, 0):
                self.current[name] = meaning
