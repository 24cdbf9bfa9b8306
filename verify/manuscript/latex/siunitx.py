"""Formats a number as siunitx does: with the same digits, though not the same spaces and marks."""

import re
from collections.abc import Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal

from verify.manuscript.latex.tokens import Token, as_tokens, braced, to_text
from verify.manuscript.numbers import in_last_places

SiunitxOptions = Mapping[str, str]

# How many numbers each takes, and whether a unit follows. A list is one argument.
COMMANDS = {
    **dict.fromkeys(("\\num", "\\tablenum", "\\numlist", "\\numproduct", "\\ang"), (1, False)),
    **dict.fromkeys(("\\qty", "\\SI", "\\qtylist", "\\SIlist", "\\qtyproduct"), (1, True)),
    "\\numrange": (2, False),
    **dict.fromkeys(("\\qtyrange", "\\SIrange"), (2, True)),
}
NUMBER_TOKENS = {*"0123456789+-−.,()eEdD<> ", "\\pm", "\\,"}

_DIGITS = r"(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})"
_NUMBER = re.compile(
    rf"(?P<before>[<>]?(?:\\[a-z]+)?)(?P<sign>[-+]?)(?P<digits>{_DIGITS})?"
    rf"(?:\((?P<compact>{_DIGITS})\)|(?:\\pm|\+-|±)(?P<error>{_DIGITS}))?"
    r"(?:[eEdD](?P<exponent>[-+]?[0-9]{1,2}))?"
)
_OPTION = re.compile(r"(?:\{[^{}]*\}|[^,{}])+")
_EXACT = Context(prec=400)
_ROUNDING = {"up": ROUND_CEILING, "down": ROUND_FLOOR}

# The options that change a number's digits.
_USED = {
    *("round-mode", "round-precision", "round-pad", "round-half", "round-direction"),
    *("round-minimum", "exponent-mode", "scientific-notation", "fixed-exponent", "drop-exponent"),
    *("drop-uncertainty", "drop-zero-decimal", "minimum-decimal-digits", "parse-numbers"),
    *("table-format", "table-auto-round", "input-ignore", "input-decimal-markers"),
    "evaluate-expression",
}


def with_options(options: SiunitxOptions, text: str) -> SiunitxOptions:
    """Return the options, updated by a list such as `round-mode=places, round-pad`."""
    updated = dict(options)
    for option in _OPTION.findall(text):
        key, equals, value = option.partition("=")
        if key.strip() in _USED:
            updated[key.strip()] = value.strip(" {}") if equals else "true"
    return updated


def typeset(text: str, options: SiunitxOptions) -> str | None:
    """Return a number as siunitx prints it, or None if siunitx would not take it for one."""
    text = text.replace("\\,", "").replace(" ", "").replace("−", "-").replace("{,}", ",")
    if "," in options.get("input-ignore", "") or options.get("input-decimal-markers") == ".":
        text = text.replace(",", "")
    found = _NUMBER.fullmatch(text.replace(",", "."))
    if options.get("parse-numbers") == "false" or not found:
        return None
    if not (found["digits"] or found["exponent"]):
        return None
    digits = found["digits"] or "1"
    stated = found["error"] or found["compact"]
    if found["compact"] and "." not in stated:
        stated = in_last_places(stated, digits)
    value, error = Decimal(found["sign"] + digits), Decimal(stated) if stated else None
    if options.get("drop-uncertainty") == "true":
        error = None
    given = int(found["exponent"] or 0)
    exponent = _exponent(value, given, options)
    value = value.scaleb(given - exponent, _EXACT)
    before = "±" if found["before"] == "\\pm" else found["before"].partition("\\")[0]
    if error:
        parts = _with_error(value, error.scaleb(given - exponent, _EXACT), options)
    else:
        rounded = _rounded(value, options)
        least = options.get("round-minimum", "0")
        if re.fullmatch(_DIGITS, least) and abs(rounded) < Decimal(least) and value:
            before, rounded = "<" if value > 0 else ">", Decimal(least).copy_sign(value)
        parts = [rounded]
    scale = f"e{exponent:+}" if exponent and options.get("drop-exponent") != "true" else ""
    return before + " ± ".join(f"{part:f}{scale}".replace("-", "−") for part in parts)


def typeset_argument(argument: list[Token], options: SiunitxOptions) -> list[list[Token]]:
    """Return each number of a siunitx argument. If one is no number, return it as it was given."""
    numbers = []
    for part in re.split("[;x]", to_text(argument)):
        printed = typeset(part, options)
        if printed is None:
            return [braced(argument, "\\ensuremath")]
        numbers.append(as_tokens(*printed))
    return numbers


def _whole(options: SiunitxOptions, key: str, default: int) -> int:
    """Return an option that is a small whole number."""
    text = options.get(key, "")
    return int(text) if re.fullmatch(r"-?[0-9]{1,2}", text) else default


def _places(value: Decimal) -> int:
    """Return how many decimal places a number is written with."""
    return -int(value.as_tuple().exponent)


def _exponent(value: Decimal, given: int, options: SiunitxOptions) -> int:
    """Return the exponent with which the number is printed."""
    leading = given + value.adjusted() if value else 0
    match options.get("exponent-mode") or options.get("scientific-notation"):
        case "scientific" | "true":
            return leading
        case "engineering":
            return leading - leading % 3
        case "fixed":
            return _whole(options, "fixed-exponent", 0)
    return given


def _to_places(value: Decimal, places: int, options: SiunitxOptions) -> Decimal:
    nearest = ROUND_HALF_EVEN if options.get("round-half") == "even" else ROUND_HALF_UP
    rounding = _ROUNDING.get(options.get("round-direction", ""), nearest)
    if options.get("round-pad") == "false":
        places = min(places, _places(value))
    return value.quantize(Decimal(1).scaleb(-places), rounding, _EXACT)


def _to_figures(value: Decimal, options: SiunitxOptions) -> Decimal:
    figures = _whole(options, "round-precision", 2)
    once = _to_places(value, figures - 1 - value.adjusted(), options)
    return _to_places(once, figures - 1 - once.adjusted(), options)  # 0.996 gains a place


def _rounded(value: Decimal, options: SiunitxOptions) -> Decimal:
    """Round a number that has no uncertainty."""
    if options.get("table-auto-round") == "true" and "table-format" in options:
        decimals = re.search(r"\.([0-9]{1,2})", options["table-format"])
        value = _to_places(value, int(decimals[1]) if decimals else 0, options)
    elif options.get("round-mode") == "places":
        value = _to_places(value, _whole(options, "round-precision", 2), options)
    elif options.get("round-mode") == "figures" and value:
        value = _to_figures(value, options)
    if options.get("drop-zero-decimal") == "true" and value == value.to_integral_value():
        value = value.to_integral_value()
    places = max(_places(value), _whole(options, "minimum-decimal-digits", 0))
    return _to_places(value, places, {})


def _with_error(value: Decimal, error: Decimal, options: SiunitxOptions) -> list[Decimal]:
    """Give a number and its uncertainty the same places. Only the mode `uncertainty` rounds."""
    places = max(_places(value), _places(error))
    if options.get("round-mode") == "uncertainty":
        error = _to_figures(error, options)
        places = _places(error)
    return [_to_places(value, places, {}), _to_places(error, places, {})]
