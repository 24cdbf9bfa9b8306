"""Finds the numbers in a manuscript's text, each with the sign and unit that a reader sees."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from verify.manuscript.document import AFTER_OPERATOR, THIN, UNREADABLE, Manuscript
from verify.manuscript.names import model_versions, without_names, without_references
from verify.release.printed import NotANumber, Printed, parse_printed

_SPELLINGS = str.maketrans(
    {
        **dict.fromkeys("\u202f\u200a\u2006", THIN),
        **dict.fromkeys("\u00a0\u2005", " "),
        **dict.fromkeys("‐‑", "-"),
        "‒": "–",
        **dict.fromkeys("﹣－˗➖", "−"),
        **dict.fromkeys("﹢＋➕", "+"),
        "％": "%",
        **{chr(0xFF10 + n): str(n) for n in range(10)},  # full-width digits
        **{chr(0x1D7CE + n): str(n % 10) for n in range(50)},  # the bold digits of formulas
    }
)
_STRAY_THIN = re.compile(rf"(?<!\d){THIN}|{THIN}(?!\d)")
# A hyphen that is tied to the next number by a space that does not break.
_TIED_HYPHEN = re.compile(r"(?<=[ \t(\[=])(?<![\d%] )-(?=[\u00a0\u202f\u2009]\.?\d)")
_MINUS_IN_WORDS = re.compile(r"\b(?:is|are|was|were|of|at|to)\s(?:minus|negative)\s(?=\.?\d)")
# Outside a formula's markup, only spacing shows that a plus or minus is an operator.
_SPACED_OPERATOR = re.compile(r"((?:(?<![\w'’])[^\W\d]|[\d%)\]]) [−+]) (?=\.?\d)")
# pandoc puts U+2005 around signs and operators alike. An operator has its operand just before.
_PANDOC_OPERATOR = re.compile(r"((?:\w[*|]{0,2}|[%)\]]|[_^][\w*]{1,9} )\u2005[−+])\u2005(?=\.?\d)")
_TIGHT_OPERATOR = re.compile(r"(?<=(?<![\w'’])[b-zα-ω])−(?=\.?\d)")

_WHOLE = rf"(?:[1-9]\d{{0,2}}(?:[,{THIN}]\d{{3}}){{1,9}}(?!\d)|\d+)"
_FRACTION = rf"\.(?:(?:\d{{3}}{THIN}){{1,9}}\d{{1,4}}(?![.,]?\d)|\d+)"
_NUMBER = re.compile(
    # A dash is a sign unless it joins a range or a word.
    rf"(?P<sign>(?<![\d%×])(?<!\+/)[+−] ?|(?<![\w%×)\]-])(?<!\+/)[-–]|{UNREADABLE})?"
    rf"(?<!\d)(?<!\d\.)(?P<digits>{_WHOLE}(?:{_FRACTION})?|(?<![\w)\].]){_FRACTION})"
    r"(?:\((?P<error>\d{1,3})\))?"  # an uncertainty, as in 0.614(27)
    # An exponent, as in 1.1×10^−14, 10^−6 or 1e-6.
    r"(?:\s?[×·⋅]\s?10(?=[-−^])\^?(?P<times>[-−+]?\d\d?)"
    r"|(?:(?<=(?<![\d.])10)\^(?=[-−])|[eE](?=[-−+])|(?<=\.\d)e|(?<=\.\d\d)e)"
    r"(?P<power>[-−+]?\d\d?)(?!\.?\d))?"
    r"(?P<unit> ?(?:%|pp\b|per ?cent))?",
    re.ASCII,
)
_PERCENT_AHEAD = re.compile(r" ?(?:[-–]|to) ?[\d.]{1,12} ?%")
_TIMES_AHEAD = re.compile(r"×(?! ?\d)|x\b")
_COMMA_NUMBER = re.compile(r"(?<![\d.,])\d+,\d+")


class Mention(NamedTuple):
    """One occurrence of a number in a manuscript's text."""

    start: int
    end: int
    text: str
    sign: str  # as it is written: empty, a plus, a dash or `UNREADABLE`
    bare: Printed  # its digits alone, with no sign, exponent or unit
    readings: tuple[Printed, ...]  # what it may stand for, the likeliest first
    is_result: bool  # a decimal or a percentage that a cell should claim


def decimal_commas(printed: Iterable[str]) -> set[str]:
    """Return the claimed numbers that are written with a decimal comma, such as 0,35.

    Only these are read as decimals in the text. Any other such comma belongs to a list.
    """
    spellings: set[str] = set()
    for text in printed:
        spellings.update(_COMMA_NUMBER.findall(text))
    return {spelling for spelling in spellings if not re.fullmatch(_WHOLE, spelling)}


def find_numbers(manuscript: Manuscript, commas: Collection[str]) -> Iterator[Mention]:
    """Yield each number in the text. `commas` are the spellings that have a decimal comma."""
    text = _with_one_spelling(manuscript, commas)
    versions = model_versions(text)
    body = without_references(text)
    for found in _NUMBER.finditer(without_names(text, manuscript.is_typeset)):
        is_in_body = body[found.start("digits")] != " "
        for mention in _mentions(found, versions, manuscript.has_echoes):
            if is_in_body:
                yield mention
            elif mention.is_result:
                # Among the references, a whole number is a volume, a page or a year. A decimal
                # may be in a table that floated there.
                yield mention._replace(is_result=False)


def in_last_places(error: str, digits: str) -> str:
    """Scale an uncertainty to its number's last places: the 27 of 0.614(27) is 0.027."""
    places = len(digits.partition(".")[2])
    padded = error.zfill(places + 1)
    return f"{padded[:-places]}.{padded[-places:]}" if places else error


def _with_one_spelling(manuscript: Manuscript, commas: Collection[str]) -> str:
    """Spell each sign, space and decimal point in one way. The text keeps its length."""
    text = _PANDOC_OPERATOR.sub(rf"\1{AFTER_OPERATOR}", manuscript.text)
    text = _TIED_HYPHEN.sub("−", text).translate(_SPELLINGS)
    text = _STRAY_THIN.sub(" ", text)
    text = _SPACED_OPERATOR.sub(rf"\1{AFTER_OPERATOR}", text)
    if not manuscript.has_echoes:  # Such a copy has lost the space before each formula.
        text = _TIGHT_OPERATOR.sub("-", text)
    text = _MINUS_IN_WORDS.sub(lambda words: "−".rjust(len(words[0])), text)
    return _COMMA_NUMBER.sub(
        lambda found: found[0].replace(",", ".") if found[0] in commas else found[0], text
    )


def _mentions(found: re.Match[str], versions: Collection[str], has_echoes: bool) -> list[Mention]:
    """Return the number that was matched, and its uncertainty if it has one in brackets."""
    sign = (found["sign"] or "").strip()
    digits = found["digits"].replace(THIN, "")
    exponent = found["times"] or found["power"]
    scale = f"e{exponent}" if exponent else ""
    if digits == "10" and found["power"] and "e" not in found[0].lower():
        digits = "1"  # 10^−6 is 1e-6.

    units = _possible_units(found)
    is_percent = units == ["%"]
    is_version = digits in versions and not (sign or is_percent)  # "the 3.7 cells"
    is_result = (is_percent or "." in digits or bool(exponent)) and not is_version

    legible_sign = sign.replace(UNREADABLE, "")
    spellings = [legible_sign + digits + scale + unit for unit in units]
    half = digits[: len(digits) // 2]
    if has_echoes and half * 2 == digits:
        spellings.append(legible_sign + half)

    span = found.start(), found.end(), found[0]
    try:
        mentions = [Mention(*span, sign, _parse(digits), tuple(map(_parse, spellings)), is_result)]
        if found["error"]:
            error = in_last_places(found["error"], digits)
            spellings = [found["error"], *(error + scale + unit for unit in units)]
            mentions.append(Mention(*span, "", _parse(error), tuple(map(_parse, spellings)), False))
    except NotANumber:
        return []
    return mentions


def _possible_units(found: re.Match[str]) -> list[str]:
    if found["unit"] or _PERCENT_AHEAD.match(found.string, found.end()):
        return ["%"]
    if _TIMES_AHEAD.match(found.string, found.end()):
        return [""]
    return ["", "%"]  # A table's column may leave out the %.


def _parse(spelling: str) -> Printed:
    return parse_printed(spelling, is_count=True)
