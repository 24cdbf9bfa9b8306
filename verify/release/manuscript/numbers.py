"""The numbers in a text, without those that only name something."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verify.release.claims.printed import NotANumber, Printed, parse_printed

_NUMBER = re.compile(
    r"(?P<sign>(?<![\d%×])[+−] ?|(?<![\w%×)\]-])[-–])?"
    r"(?<![\d.])(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w)\]])\.\d+)"
    r"(?: ?× ?10\^?(?P<times>[-−]\d\d?)|(?:(?<=(?<![\d.])10)\^|e)(?P<power>[-−]\d\d?))?"
    r"(?P<unit> ?(?:%|pp\b|per ?cent))?"
)
_PERCENT_AHEAD = re.compile(r" ?(?:[-–]|to) ?[\d.]{1,12} ?%")

_MODEL = re.compile(
    r"(?:gemini|gemma|gpt|claude|opus|sonnet|haiku|llama|qwen|grok|mistral|deepseek|kimi|glm|"
    r"stockfish|python|numpy|scipy)[ -]?v?(?P<version>\d{1,3}\.\d{1,3})(?:\.\d{1,3})?",
    re.IGNORECASE,
)
_NAMES = re.compile(
    r"(?:https?://|www\.|\bdoi:|\b10\.\d{4,5}/)[^\s)\]]+"  # links
    r"|(?<![\d.])\d{4}\.\d{4,5}(?:v\d+)?(?!\d)"  # arXiv numbers
    r"|(?:§§?|\b(?i:sections?|sec\.|appendix|app\.|tables?|figures?|figs?\.|eqs?\.|equations?))"
    r" ?\(?(?:[A-Z]\.?)?\d{1,3}(?:\.\d{1,2}(?!\d))*(?:(?:, | and |–)\d{1,2}\.\d{1,2}(?!\d))*"
    r"|\b[A-Z]\.\d{1,2}(?:\.\d{1,2})*"  # appendices
    r"|^#{1,6} *\d{1,2}(?:\.\d{1,2})*|^\d{1,2}(?:\.\d{1,2})+\.? +(?=[A-Z][a-z])"  # headings
    r"|(?:\bv|\b(?i:version)[a-z ]{0,12}|\bCC[ -]BY[A-Z -]{1,8})\d{1,4}(?:\.\d{1,4})+"  # versions
    r"|(?<![\d.])\d{1,4}(?:\.\d{1,4}){2,9}"
    r"|\b[A-Za-z]{2,30}-\d{1,3}\.\d(?=-[A-Za-z])"  # identifiers
    r"|\b9[059] ?%(?=[ -](?:[\w-]{1,20} ){0,3}(?:CIs?|confidence|intervals?)\b)",
    re.MULTILINE,
)
_REFERENCES = re.compile(
    r"^(?:[#\d. ]{0,9}(?:References|Bibliography) *$|\\beginthebibliography)"
    r"(?s:.*?)(?=^#|^(?:Appendix|A +[A-Z][A-Za-z ]{3,60}$)|\\endthebibliography|\Z)",
    re.MULTILINE,
)


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    readings: tuple[Printed, ...]  # what it may stand for, signed as it is written
    is_result: bool  # a decimal or a percentage


def find_numbers(text: str) -> Iterator[Mention]:
    versions = {model["version"] for model in _MODEL.finditer(text)}
    for names in (_REFERENCES, _MODEL, _NAMES):
        text = names.sub(lambda name: " " * len(name[0]), text)
    for found in _NUMBER.finditer(text):
        sign, digits, unit = (found["sign"] or "").strip(), found["digits"], found["unit"]
        exponent = found["times"] or found["power"]
        if exponent:
            digits = f"{'1' if digits == '10' and found['power'] else digits}e{exponent}"
        is_percent = bool(unit or _PERCENT_AHEAD.match(text, found.end()))
        # A table's column may leave out the %, and an echo doubles a whole number too.
        spellings = [digits + "%"] if is_percent else [digits, digits + "%"]
        half = digits[: len(digits) // 2]
        spellings += [half] if half * 2 == digits else []
        try:
            readings = tuple(parse_printed(sign + each, is_count=True) for each in spellings)
        except NotANumber:
            continue
        is_model = digits in versions and not (sign or is_percent)  # "the 3.7 cells"
        is_result = (is_percent or "." in digits or bool(exponent)) and not is_model
        yield Mention(found.start(), found.end(), found[0], readings, is_result)
