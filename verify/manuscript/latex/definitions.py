"""Carries out the commands that define other commands. A definition prints nothing.

`DEFINITIONS`, at the end, gives the function for each such command.
"""

from collections.abc import Callable, Iterable
from functools import partial

from verify.manuscript.latex.macros import NO_VALUE, Expander, Macro, Parameter
from verify.manuscript.latex.tokens import Token, as_tokens, end_of, to_text
from verify.manuscript.latex.vocabulary import command_table

COLUMN_TYPE = "column type "  # before its letter, among the meanings


def _unplaced(tokens: Iterable[Token]) -> tuple[Token, ...]:
    """Drop the tokens' places, so that a macro's body stands where the macro is used."""
    return tuple(Token(token.text) for token in tokens)


def _define(tex: Expander, name: str, macro: Macro, is_global: bool = False) -> None:
    """Define a macro, unless a style file builds it from LaTeX's internals.

    Publishers' styles rebuild commands such as `\\section` in that way, and the internals cannot be
    followed. Such a macro is kept only if it drops its arguments, and it then prints nothing.
    """
    has_internals = any(token.is_command and "@" in token.text for token in macro.body)
    if has_internals and tex.stream.spot.source.is_package:
        drops_arguments = macro.parameters and Token("#") not in macro.body
        if not drops_arguments:
            return
        macro = Macro((), macro.parameters, macro.prefix)
    if len(name) > 1:
        tex.define(name, macro, is_global)


def _counted_parameters(tex: Expander) -> tuple[Parameter, ...]:
    """Take parameters written as for `\\newcommand`: `[2][default]`."""
    count = to_text(tex.stream.optional() or [])
    parameters = [Parameter("required")] * (int(count) if count in tuple("123456789") else 0)
    default = tex.stream.optional()
    if default is not None:
        parameters[:1] = [Parameter("optional", _unplaced(default))]
    return tuple(parameters)


def _lettered_parameters(tex: Expander, environment: str = "") -> tuple[Parameter, ...] | None:
    """Take parameters written as for `\\NewDocumentCommand`: `{s O{default} m}`.

    Return None if one is of another kind. The command is then left unknown.
    """
    parameters = []
    is_known = True
    with tex.stream.only(tex.stream.argument()):
        while letter := tex.stream.take().text:
            if letter == "O":
                parameters.append(Parameter("optional", _unplaced(tex.stream.argument())))
            elif letter == "o":
                parameters.append(Parameter("optional", (Token(NO_VALUE),)))
            elif letter == "b":
                parameters.append(Parameter("delimited", _ending(environment)))
            elif letter in ("m", "s"):
                parameters.append(Parameter("required" if letter == "m" else "star"))
            elif letter not in ("+", "!", " "):
                is_known = False
    return tuple(parameters) if is_known else None


def _command(tex: Expander, is_lettered: bool = False, replaces: bool = True) -> None:
    """Carry out `\\newcommand` or one of its relatives."""
    tex.stream.accept("*")
    name = to_text(tex.stream.argument())
    parameters = _lettered_parameters(tex) if is_lettered else _counted_parameters(tex)
    body = _unplaced(tex.stream.argument())
    if parameters is not None and (replaces or tex.meanings.of(name) == name):
        _define(tex, name, Macro(body, parameters))


def _ending(environment: str) -> tuple[Token, ...]:
    return tuple(as_tokens(*end_of(environment)))


def _environment(tex: Expander, is_lettered: bool = False) -> None:
    """Define an environment as two macros, `\\name` and `\\endname`, as LaTeX does."""
    tex.stream.accept("*")
    name = tex.word()
    parameters = _lettered_parameters(tex, name) if is_lettered else _counted_parameters(tex)
    opening, closing = _unplaced(tex.stream.argument()), _unplaced(tex.stream.argument())
    if parameters is None:
        return
    if parameters and parameters[-1].kind == "delimited":  # It takes its body as an argument.
        opening, closing = opening + closing + _ending(name), ()
    _define(tex, f"\\{name}", Macro(opening, parameters))
    _define(tex, f"\\end{name}", Macro(closing))


def _collecting_environment(tex: Expander) -> None:
    """Carry out `\\NewEnviron`, whose environment prints its body only where it says `\\BODY`."""
    name = tex.word()
    parameters = (*_counted_parameters(tex), Parameter("delimited", _ending(name)))
    body: list[Token] = []
    for token in _unplaced(tex.stream.argument()):
        body += as_tokens("#", str(len(parameters))) if token.text == "\\BODY" else [token]
    _define(tex, f"\\{name}", Macro((*body, *_ending(name)), parameters))


def _version(tex: Expander, is_shown: bool) -> None:
    """Define an environment that prints all of its body, or none of it."""
    name = tex.word()
    hiding = Macro(_ending(name), (Parameter("delimited", _ending(name)),))
    _define(tex, f"\\{name}", Macro(()) if is_shown else hiding)
    _define(tex, f"\\end{name}", Macro(()))


def _column_type(tex: Expander) -> None:
    name, parameters = to_text(tex.stream.argument()), _counted_parameters(tex)
    _define(tex, COLUMN_TYPE + name, Macro(_unplaced(tex.stream.argument()), parameters))


def _def(
    tex: Expander, is_global: bool = False, expands: bool = False, is_named: bool = False
) -> None:
    """Carry out `\\def` or one of its relatives, whose parameters may be delimited."""
    stream = tex.stream
    name = f"\\{tex.word()}" if is_named else to_text(stream.argument())
    delimiters: list[list[Token]] = [[]]
    while stream.peek() not in ("{", ""):
        token = stream.take()
        if token.text == "#" and stream.peek() != "{":
            stream.take()
            delimiters.append([])
        else:
            delimiters[-1].append(token)
    prefix, *endings = map(_unplaced, delimiters)
    parameters = tuple(Parameter("delimited" if end else "required", end) for end in endings)
    body = tex.expanded(stream.argument()) if expands else stream.argument()
    _define(tex, name, Macro(_unplaced(body), parameters, prefix), is_global)


def _let(tex: Expander, is_global: bool = False) -> None:
    name = to_text(tex.stream.argument())
    tex.stream.accept("=")
    meaning = tex.meanings.of(to_text(tex.stream.argument()) or " ")
    if len(name) > 1:
        tex.define(name, meaning, is_global)


def _global(tex: Expander) -> None:
    """Carry out the definition that follows `\\global`."""
    while tex.peek() == "\\long":
        tex.take()
    if tex.peek() in ("\\def", "\\edef", "\\let"):
        DEFINITIONS[tex.take()](tex, is_global=True)


def _new_flag(tex: Expander) -> None:
    """Define a conditional that is false, and the two macros that set it, as `\\newif` does."""
    flag = to_text(tex.stream.argument()).removeprefix("\\if")
    tex.meanings.define(f"\\if{flag}", "\\iffalse")
    for value in ("true", "false"):
        setting = as_tokens("\\let", f"\\if{flag}", f"\\if{value}")
        tex.meanings.define(f"\\{flag}{value}", Macro(tuple(setting)))


def _new_length(tex: Expander) -> None:
    """Make the new command a copy of a known length. Which one does not matter."""
    tex.meanings.define(to_text(tex.stream.argument()), "\\parindent", is_global=True)


def _set_flag(tex: Expander, value: str = "") -> None:
    flag = tex.word()
    tex.define(f"\\if{flag}", f"\\if{value or tex.word().lower()}")


DEFINITIONS: dict[str, Callable[..., None]] = command_table({
    "newcommand renewcommand DeclareRobustCommand newrobustcmd renewrobustcmd "
    "DeclareMathOperator DeclareSIUnit": _command,
    "providecommand": partial(_command, replaces=False),
    "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand "
    "NewExpandableDocumentCommand": partial(_command, is_lettered=True),
    "ProvideDocumentCommand": partial(_command, is_lettered=True, replaces=False),
    "newenvironment renewenvironment": _environment,
    "NewDocumentEnvironment RenewDocumentEnvironment": partial(_environment, is_lettered=True),
    "NewEnviron RenewEnviron": _collecting_environment,
    "excludecomment excludeversion": partial(_version, is_shown=False),
    "includecomment includeversion": partial(_version, is_shown=True),
    "newcolumntype": _column_type,
    "def": _def,
    "gdef": partial(_def, is_global=True),
    "edef": partial(_def, expands=True),
    "xdef": partial(_def, is_global=True, expands=True),
    "@namedef csdef": partial(_def, is_named=True),
    "let LetLtxMacro NewCommandCopy": _let,
    "newlength newdimen newskip": _new_length,
    "global": _global,
    "newif newbool newboolean newtoggle": _new_flag,
    "toggletrue booltrue": partial(_set_flag, value="true"),
    "togglefalse boolfalse": partial(_set_flag, value="false"),
    "settoggle setbool setboolean": _set_flag,
})  # fmt: skip
