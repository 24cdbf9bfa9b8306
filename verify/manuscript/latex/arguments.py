"""Takes a command's arguments from the stream, and skips the lengths and options among them."""

import re

from verify.manuscript.latex.macros import Expander
from verify.manuscript.latex.tokens import Stream, Token, braced
from verify.manuscript.latex.vocabulary import LENGTHS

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
_GROUP = re.compile(r" ?\*?(?:\[[^]]*\])*\{")
_NODE = re.compile(r"node(?![a-z])")
_AHEAD = 60  # tokens


def kept_argument(stream: Stream, signature: str) -> list[Token]:
    """Take a command's arguments, and return the one at `k`. See `vocabulary.UNPRINTED`."""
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
    return kept


def skip_arguments(stream: Stream, signature: str) -> None:
    """Drop a command's arguments, except for the one at `k` in its signature."""
    kept = kept_argument(stream, signature)
    if kept:
        stream.put(kept)


def skip_length(tex: Expander, needs_unit: bool = False) -> bool:
    """Drop a length that has no braces, as after `\\vskip`. Tell whether there was one."""
    stream = tex.stream
    value = _VALUE.match(stream.preview(_AHEAD))
    if not value or (needs_unit and not (value["unit"] or "=" in value[0])):
        return False
    stream.skip(value.end())
    if not value["unit"] and tex.meanings.of(stream.peek()) in LENGTHS:
        stream.take()
    return True


def skip_settings(stream: Stream, openings: str = "[{") -> None:
    """Drop the next arguments, for as long as they are lengths or `[key=value]`."""
    while stream.peek() in tuple(openings) and _SETTING.match(stream.preview(_AHEAD)):
        skip_arguments(stream, "o" if stream.peek() == "[" else "m")


def take_arguments(stream: Stream) -> list[Token]:
    """Take all the arguments that follow, and return the required ones with spaces between."""
    taken: list[Token] = []
    stream.accept("*")
    while True:
        if stream.accept("{"):
            taken += [*stream.until("}"), Token(" ")]
        elif stream.peek() != "[" or stream.optional() is None:
            return taken


def take_groups(stream: Stream) -> list[Token]:
    """Take what may be the arguments of an unknown command, with their braces and brackets.

    Brackets count only before braces. Any others may belong to an interval such as [0, 1).
    """
    taken: list[Token] = []
    while _GROUP.match(stream.preview(_AHEAD)):
        while stream.peek() not in ("{", ""):
            taken.append(stream.take())
        taken += braced(stream.argument())
    return taken


def node_labels(stream: Stream, picture: list[Token]) -> list[Token]:
    """Return the text of a picture's nodes, without its coordinates."""
    labels: list[Token] = []
    with stream.only(picture):
        while text := stream.take().text:
            if text == "\\node" or (text == " " and _NODE.match(stream.preview(5))):
                while stream.peek() not in ("{", ";", ""):
                    if stream.optional() is None and stream.optional("(", ")") is None:
                        stream.take()
                labels += [*braced(stream.argument()), Token("\\quad")]
    return labels
