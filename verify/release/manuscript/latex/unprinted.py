"""Passing over what holds digits and prints none: lengths, options, coordinates."""

import re

from verify.release.manuscript.latex.expansion import Expander
from verify.release.manuscript.latex.stream import Stream
from verify.release.manuscript.latex.tokens import Token, made
from verify.release.manuscript.latex.vocabulary import LENGTHS

_FACTOR = r"[-+]? ?(?:\d+\.?\d*|\.\d+)"
_REGISTER = "|".join(map(re.escape, sorted(LENGTHS)))
_UNIT = rf"(?:pt|cm|mm|em|ex|in|bp|pc|sp|mu|fil{{1,3}}|{_REGISTER})"
_LENGTH = rf"{_FACTOR} ?{_UNIT}"
_VALUE = re.compile(
    rf" ?(?:=|to|by|spread|width|height|depth)? ?{_FACTOR}(?P<unit> ?{_UNIT})?"
    rf"(?: ?(?:plus|minus|width|height|depth) ?{_LENGTH})*"
)
_SETTING = re.compile(
    rf"\{{{_FACTOR}{_UNIT}\}}|\[ ?{_LENGTH} ?\]|\[ ?(?:[a-z][a-z ,-]+=|{_FACTOR}\\)"
)
_AHEAD = 60  # tokens


def skip_arguments(stream: Stream, signature: str) -> None:
    kept: list[Token] = []
    for kind in signature:
        match kind:
            case "s":
                stream.accept("*")
            case "o":
                stream.optional()
            case "p":
                stream.optional("(", ")")
            case "m":
                stream.argument()
            case "k":
                kept = stream.argument()
    if kept:
        stream.put(kept)


def skip_length(tex: Expander, needs_unit: bool = False) -> bool:
    """As after `\\vskip`, with no braces."""
    stream = tex.stream
    value = _VALUE.match(stream.preview(_AHEAD))
    if not value or (needs_unit and not (value["unit"] or "=" in value[0])):
        return False
    stream.skip(value.end())
    if not value["unit"] and tex.meanings.of(stream.peek()) in LENGTHS:
        stream.take()
    return True


def skip_settings(stream: Stream, openings: str = "[{") -> None:
    """The arguments of a command that is not known, while they are lengths or `[key=value]`."""
    while stream.peek() in tuple(openings) and _SETTING.match(stream.preview(_AHEAD)):
        skip_arguments(stream, "o" if stream.peek() == "[" else "m")


def node_labels(stream: Stream, picture: list[Token]) -> list[Token]:
    labels: list[Token] = []
    with stream.only(picture):
        while text := stream.take().text:
            if text == "\\node" or (text == " " and stream.preview(4) == "node"):
                while stream.peek() not in ("{", ";", ""):
                    if stream.optional() is None and stream.optional("(", ")") is None:
                        stream.take()
                labels += [*made("{"), *stream.argument(), *made("}", "\\quad")]
    return labels
