"""Keeps what each command has been defined to mean, and expands macros and conditionals."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from verify.manuscript.latex.tokens import Spot, Stream, Token, as_tokens, to_text

NO_VALUE = "\\NoValue"
UNDECIDED_BRANCH = "The check cannot tell which branch of a conditional prints. Both were read."

_UNDECIDED = "\\ifundecided"  # a conditional of our own, whose test can never be decided
_COMPARISONS = {
    "\\ifnum": re.compile(r" ?(-?\d{1,9}) ?([<=>]) ?(-?\d{1,9}) ?"),
    "\\ifdim": re.compile(r" ?(-?\d{0,9}\.?\d{1,9})pt ?([<=>]) ?(-?\d{0,9}\.?\d{1,9})pt ?"),
}
_LONGEST_COMPARISON = 50  # characters
_RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_ARGUMENT_TEST = re.compile(r"\\If(NoValue|Value|Boolean)(TF|T|F)")
# These take their branches as arguments, and have no \fi.
_CHOICES = ("\\iftoggle", "\\ifbool", "\\ifthenelse", "\\@ifundefined", "\\ifcsdef", "\\ifdef")
_PRIMITIVES = ("\\if", "\\ifx", "\\ifnum", "\\ifdim", "\\iftrue", "\\iffalse", "\\ifmmode")


class Parameter(NamedTuple):
    """One parameter of a macro."""

    kind: Literal["required", "optional", "star", "delimited"]
    tokens: tuple[Token, ...] = ()  # the default, or the delimiter

    def read(self, stream: Stream) -> list[Token]:
        """Take this parameter's argument from the stream."""
        match self.kind:
            case "required":
                return stream.argument()
            case "optional":
                given = stream.optional()
                return list(self.tokens) if given is None else given
            case "star":
                return as_tokens("\\BooleanTrue" if stream.accept("*") else "\\BooleanFalse")
            case "delimited":
                return stream.until(*(token.text for token in self.tokens))


@dataclass(frozen=True)
class Macro:
    """A command that the manuscript defines."""

    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[Token, ...] = ()  # what `\def` wants before the first parameter
    is_unsure: bool = False  # It replaced another definition, in a branch that may be skipped.

    def expand(self, stream: Stream) -> list[Token]:
        """Take the arguments from the stream, and return the body with them filled in."""
        stream.charge(len(self.body) + len(self.prefix) + len(self.parameters))
        for token in self.prefix:
            stream.accept(token.text)
        arguments = {
            str(n): parameter.read(stream) for n, parameter in enumerate(self.parameters, 1)
        }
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
        return expansion


Meaning = Macro | str  # A string is the name of one of LaTeX's own commands, as `\let` copies it.


class Meanings:
    """The meaning of each command. A definition lasts to its group's end, unless global."""

    def __init__(self, known: Mapping[str, Meaning]) -> None:
        self.current = dict(known)
        # For each open group, the meanings that its end restores. Each is kept with its count in
        # `_globals`, so that a later global definition is noticed and is not undone.
        self._hidden: list[dict[str, tuple[Meaning, int]]] = [{}]
        self._globals: dict[str, int] = {}  # how often each was defined globally

    def of(self, name: str) -> Meaning:
        """Return a command's meaning. An undefined command means itself."""
        return self.current.get(name, name)

    def define(self, name: str, meaning: Meaning, is_global: bool = False) -> None:
        """Give a command a meaning, and remember the one that its group's end restores."""
        times = self._globals.get(name, 0)
        if is_global:
            self._globals[name] = times + 1
        elif name not in self._hidden[-1] or self._hidden[-1][name][1] != times:
            self._hidden[-1][name] = self.of(name), times
        self.current[name] = meaning

    def open_group(self) -> None:
        """Begin a group, such as one in braces."""
        self._hidden.append({})

    def close_group(self) -> None:
        """End a group, and undo its local definitions."""
        for name, (meaning, times) in self._hidden.pop().items():
            if times == self._globals.get(name, 0):
                self.current[name] = meaning


class Expander:
    """Resolves macros and conditionals until a token comes that prints or defines something."""

    def __init__(self, stream: Stream, known: Mapping[str, Meaning]) -> None:
        self.stream = stream
        self.meanings = Meanings(known)
        self.is_math = False
        self._open: list[Spot | None] = []  # conditionals; the place of each that is undecided
        self.undecided: list[Spot] = []  # the places of those that are undecided

    def define(self, name: str, meaning: Meaning, is_global: bool = False) -> None:
        """Give a command a meaning. In a branch that may be skipped, the old one may still hold."""
        if self._is_undecided() and self.meanings.of(name) not in (name, meaning):
            if isinstance(meaning, Macro):
                meaning = replace(meaning, is_unsure=True)
            elif meaning in ("\\iftrue", "\\iffalse"):
                meaning = _UNDECIDED
        self.meanings.define(name, meaning, is_global)

    def _is_undecided(self) -> bool:
        """Tell whether the manuscript, and not a style file, is in an undecided conditional."""
        return bool(self.undecided) and not self.undecided[-1].source.is_package

    def peek(self) -> str:
        """Return the next token that does not expand, and leave it in the stream."""
        while len(self.stream.peek()) > 1 and self._expand():
            pass
        return self.stream.peek()

    def take(self) -> str:
        """Take the next token that does not expand, and return what it means."""
        self.peek()
        return str(self.meanings.of(self.stream.take().text))

    def expanded(self, tokens: Sequence[Token]) -> list[Token]:
        """Return these tokens with every macro and conditional resolved."""
        result = []
        already_open = len(self.undecided)
        with self.stream.only(tokens):
            while self.peek():
                token = self.stream.take()
                is_in_new_branch = len(self.undecided) > already_open and self._is_undecided()
                if is_in_new_branch and token.text.isdigit():
                    self.stream.complain(UNDECIDED_BRANCH, self.undecided[-1])
                result += self.stream.argument() if token.text == "\\noexpand" else [token]
        return result

    def word(self) -> str:
        """Take an argument that is a name or a number, and return its expanded text."""
        return to_text(self.expanded(self.stream.argument()))

    def put_undecided(self, branches: list[Token]) -> None:
        """Put back the branches of a conditional whose test cannot be decided."""
        self.stream.put([*as_tokens(_UNDECIDED, " "), *branches, Token("\\fi")])

    def forget_conditionals(self) -> None:
        """Treat every open conditional as decided.

        This is for the end of the preamble, where a style may have left one open in an unknown
        way.
        """
        self._open = [None] * len(self._open)
        self.undecided = []

    def _expand(self) -> bool:
        """Expand the next token once. Return False if it does not expand."""
        stream = self.stream
        meaning = self.meanings.of(stream.peek())
        if isinstance(meaning, Macro):
            self._expand_macro(stream.take().text, meaning)
        elif meaning in ("\\csname", "\\@nameuse", "\\csuse"):
            stream.take()
            name = self._built_name() if meaning == "\\csname" else f"\\{self.word()}"
            stream.put(as_tokens(name))
        elif meaning == "\\expandafter":
            stream.take()
            held = stream.take()
            self._expand()
            stream.put([held])
        elif meaning == "\\detokenize":
            stream.take()
            stream.put(as_tokens(*to_text(stream.argument())))
        elif meaning in ("\\else", "\\fi"):
            stream.take()
            self._end_branch(meaning)
        elif meaning in _CHOICES or _ARGUMENT_TEST.fullmatch(meaning):
            stream.take()
            self._choose(meaning)
        elif self._is_conditional(meaning, stream.peek(1)):
            stream.take()
            self._begin_branch(self._decide(meaning))
        elif meaning == "\\unless":
            stream.take()
            is_true = self._decide(str(self.meanings.of(stream.take().text)))
            self._begin_branch(None if is_true is None else not is_true)
        else:
            return False
        return True

    def _expand_macro(self, name: str, macro: Macro) -> None:
        self.stream.culprit = f"The macro {name}"
        expansion = macro.expand(self.stream)
        if macro.is_unsure:
            self.stream.put_unsure(expansion, name)
        else:
            self.stream.put(expansion)

    def _built_name(self) -> str:
        """Take the rest of `\\csname … \\endcsname`, and return the command that it names."""
        return "\\" + to_text(self.expanded(self.stream.until("\\endcsname")))

    def _is_defined(self, name: str) -> bool:
        return self.meanings.of(name) not in (name, "\\relax")

    @staticmethod
    def _is_conditional(meaning: Meaning, following: str) -> bool:
        if not isinstance(meaning, str) or meaning == "\\iff":
            return False
        return meaning in _PRIMITIVES or (meaning.startswith("\\if") and following != "{")

    def _decide(self, conditional: str) -> bool | None:
        """Take a conditional's test, and return its result or None if it cannot be told."""
        stream = self.stream
        match conditional:
            case "\\iftrue" | "\\iffalse":
                return conditional == "\\iftrue"
            case "\\ifmmode":
                return self.is_math
            case "\\ifdefined":
                return self._is_defined(stream.take().text)
            case "\\ifcsname":
                return self._is_defined(self._built_name())
            case "\\ifx":
                first, second = (self._identity(stream.take().text) for _ in range(2))
                return first == second
            case "\\if":
                return self.take() == self.take()
            case "\\ifnum" | "\\ifdim":
                return self._compare_numbers(_COMPARISONS[conditional])
        return None

    def _compare_numbers(self, comparison: re.Pattern[str]) -> bool | None:
        """Take and decide a test such as `2>1`. Return None unless both sides are plain numbers."""
        test = ""
        while len(test) < _LONGEST_COMPARISON:
            text = self.peek()
            if not text or text not in "0123456789.-<=>pt ":
                break
            test += self.stream.take().text
            if text == " " and comparison.fullmatch(test):
                break
        found = comparison.fullmatch(test)
        if not found:
            return None
        return bool(_RELATIONS[found[2]](float(found[1]), float(found[3])))

    def _identity(self, name: str) -> Meaning:
        """Return what `\\ifx` compares. All undefined commands are alike."""
        if name in ("\\empty", "\\@empty"):
            return Macro(())
        return "\\relax" if len(name) > 1 and not self._is_defined(name) else self.meanings.of(name)

    def _begin_branch(self, is_true: bool | None) -> None:
        """Go to the branch that prints. If that cannot be told, both are read."""
        if is_true is None:
            self.undecided.append(self.stream.spot)
            self._open.append(self.stream.spot)
        elif is_true or self._skip_to("\\else", "\\fi") == "\\else":
            self._open.append(None)

    def _end_branch(self, ending: str) -> None:
        """Carry out an `\\else` or a `\\fi`. A stray one is ignored."""
        if not self._open:
            return
        is_undecided = self._open[-1] is not None
        if is_undecided and ending == "\\else":
            self.stream.put(as_tokens(" "))  # The other branch is read too.
            return
        self._open.pop()
        if is_undecided:
            self.undecided.pop()
        elif ending == "\\else":
            self._skip_to("\\fi")

    def _skip_to(self, *endings: str) -> Meaning:
        """Skip a branch, and return the command that ended it."""
        start, depth = self.stream.spot, 0
        while self.stream.goes_on():
            text = self.stream.take().text
            meaning = self.meanings.of(text)
            if depth == 0 and meaning in endings:
                return meaning
            if text == "\\newif":
                self.stream.take()
            elif self._is_conditional(meaning, self.stream.peek()):
                depth += 1
            elif meaning == "\\fi":
                depth -= 1
        if not start.source.is_package:
            self.stream.complain("A conditional has no \\fi. What follows it was not read.", start)
        return ""

    def _choose(self, command: str) -> None:
        """Resolve a conditional whose branches are arguments."""
        stream = self.stream
        subject = stream.argument()
        test = _ARGUMENT_TEST.fullmatch(command)
        branches = {key: stream.argument() for key in (test[2] if test else "TF")}
        is_true = self._holds(test[1] if test else command, subject)
        if is_true is None:
            self.put_undecided([*branches["T"], Token(" "), *branches["F"]])
        else:
            stream.put(branches.get("T" if is_true else "F", []))

    def _holds(self, test: str, subject: list[Token]) -> bool | None:
        """Decide the test of a conditional such as `\\iftoggle`, or return None."""
        match test:
            case "NoValue" | "Value":
                return (to_text(subject) == NO_VALUE) == (test == "NoValue")
            case "Boolean":
                return to_text(subject) == "\\BooleanTrue"
            case "\\ifdef":
                return self._is_defined(to_text(subject))
            case "\\@ifundefined" | "\\ifcsdef":
                name = "\\" + to_text(self.expanded(subject))
                return self._is_defined(name) == (test == "\\ifcsdef")
        flag = to_text(self.expanded(subject))
        equal = re.fullmatch(r"\\equal\{([^{}]*)\}\{([^{}]*)\}", flag)
        if equal:
            return equal[1] == equal[2]
        meaning = self.meanings.of("\\if" + flag.removeprefix("\\boolean{").removesuffix("}"))
        return meaning == "\\iftrue" if meaning in ("\\iftrue", "\\iffalse") else None
