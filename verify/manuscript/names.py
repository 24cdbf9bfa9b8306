"""Blanks out the digits that name something, such as a section, a link or a model's version.

Every function here keeps the text's length, so that a position in it stays true.
"""

import re

from verify.manuscript.document import GAP, PARAGRAPH

_NEARBY = 300  # characters that are looked at on each side of a name

_NAMES = re.compile(
    r"(?:https?://|www\.|\bdoi:|\b10\.\d{4,5}/)[^\s)\]]+"  # links
    r"|(?<![\d.])\d{4}\.\d{4,5}(?:v\d+)?(?!\d)"  # arXiv numbers
    # Sections, tables, figures and equations, as in "Sections 2.1 and 2.3".
    r"|(?:§§?|\b(?i:sections?|sec\.|appendix|app\.|tables?|figures?|figs?\.|eqs?\.|equations?))"
    r"[ \n]?\(?(?:[A-Z]\.?)?[1-9]\d{0,2}(?:\.\d{1,2})*(?:(?:, | and |–)[1-9]\d?\.\d{1,2})*"
    r"(?![%×]|[.,]?\d)"
    r"|\b[A-Z]\.\d{1,2}(?:\.\d{1,2})*"  # appendices
    r"|\b[A-Z]\d\b(?![.,]\d)"  # R1
    r"|(?<![ \t])(?<![×·⋅]10)(?<![×·⋅]\s10)\^\d{1,3}(?:,\d{1,3})*(?!\.?\d)"  # raised marks
    # Versions, known by the word before them or by having three parts.
    r"|(?:\bv|\b(?i:version)(?! of )[a-z ]{0,12}|\bCC[ -]BY[A-Z -]{1,8})\d{1,4}(?:\.\d{1,4})+"
    r"|(?<![\d.])\d{1,4}(?:\.\d{1,4}){2,9}"
    r"|\b[A-Za-z]{2,30}-\d{1,3}\.\d(?=-[A-Za-z])"  # identifiers
    # The level of a confidence interval.
    r"|\b9[059] ?%(?! of )(?=[ -](?:[\w-]{1,20} ){0,3}(?:CIs?|confidence|intervals?)\b)"
)
_REFERENCES = re.compile(
    r"^[#\d. \t]{0,9}(?i:References|Bibliography) *$(?s:.*?)"
    r"(?=^#|^(?i:Appendi|Supplement|(?:Table|Figure) \w?\d)|^A\s+[A-Z][A-Za-z ]{3,60}$|\Z)",
    re.MULTILINE,
)

_MARKED_HEADING = re.compile(
    r"^#{1,6} *\d{1,2}(?:\.\d{1,2})*(?![\d.]{0,9} ?[%×]|\.?\d)", re.MULTILINE
)
_TABBED_HEADING = re.compile(r"^\d{1,2}(?:\.\d{1,2})*\.?\t(?=[A-Z][^\t\n]{3,99}$)", re.MULTILINE)
# A number that opens a line, before a capital. It may be a heading's, or the end of a sentence.
_OPENING_NUMBER = re.compile(
    r"^[1-9]\d?(?:(?:\.(?:0|[1-9]\d?)){0,3}(?P<dot>\.)|(?:\.[1-9]\d?){1,3})"
    r"[^\S\t\n]+(?=(?P<title>[A-Z][^\n]{2,}))",
    re.MULTILINE,
)
_UNFINISHED_SENTENCE = re.compile(r"(?:\b[a-z]+|[,=≈<>≤≥±–−-])\Z")
_NO_TITLE = re.compile(rf"{GAP}|[.,]\Z")
_SENTENCE_CASE = re.compile(r"\s(?!(?:an?|the|and|of|by|in|on|for|to|with)\s)[a-z]")
_LONGEST_TITLE = 70  # characters

_MODEL = re.compile(
    r"(?:gemini|gemma|gpt|claude|opus|sonnet|haiku|llama|qwen|grok|mistral|deepseek|kimi|glm|"
    r"stockfish|(?P<software>python|numpy|scipy))"
    r"(?P<joint>[ -]?v?)(?P<version>[1-9]\d?\.\d{1,3})(?:\.\d{1,3})?(?!\d| ?%)",
    re.IGNORECASE,
)
# What follows a version and never a score, as in "Gemini 2.5 Flash" or "Llama 3.1 70B".
_VARIANT = re.compile(
    r"[ -](?:flash|pro|ultra|nano|mini|lite|turbo|sonnet|opus|haiku|instruct|coder|max|"
    r"\d{1,4}(?:\.\d)?B)\b",
    re.IGNORECASE,
)
# What may stand between two members of a series: a unit or a remark, then a comma or a word.
_LINK = (
    r"(?: ?± ?[\d.]{1,9})?(?: [a-z]{1,12})?(?: ?[(\[][^()\[\]]{0,40}[)\]])?"
    r"(?:[,;/]\s{0,3}|,?\s{1,3}(?:and|or|but|against|versus|vs\.?)\s{1,3})"
)
_MEMBER = r"[A-Z][\w-]{1,30}\s\d{1,3}\.\d{1,4}"
_MEMBER_BEFORE = re.compile(rf"{_MEMBER}{_LINK}\Z")
_MEMBER_AFTER = re.compile(_LINK + _MEMBER)
_LINE_END = re.compile(f"[\n{PARAGRAPH}]")
_CELL_END = re.compile(f"[{GAP}|]")
_BULLET = re.compile(r"\s*(?:[-–*+•◦]|\d{1,2}[.)])\s")
_MOST_WORDS_IN_CELL = 8


def without_names(text: str, is_typeset: bool) -> str:
    """Blank out the numbers of headings, links, versions and other names."""
    text = _OPENING_NUMBER.sub(_blank_if_heading, text)
    text = (_TABBED_HEADING if is_typeset else _MARKED_HEADING).sub(_blank, text)
    text = _NAMES.sub(_blank, text)
    return _MODEL.sub(_blank_unless_score, text)


def without_references(text: str) -> str:
    """Blank out the list of references."""
    return _REFERENCES.sub(_blank, text)


def model_versions(text: str) -> set[str]:
    """Return the digits that follow a model's name anywhere in the text."""
    return {model["version"] for model in _MODEL.finditer(text)}


def _blank(name: re.Match[str]) -> str:
    return " " * len(name[0])


def _blank_if_heading(number: re.Match[str]) -> str:
    """Blank a number that opens a line, unless it ends the sentence of the line above."""
    before = number.string[max(0, number.start() - _NEARBY) : number.start()]
    above = before.removesuffix("\n").rpartition("\n")[2].rstrip()
    title = number["title"].rstrip()
    goes_on = number.string[number.end("title") + 1 : number.end("title") + 2].islower()
    is_title = len(title) <= _LONGEST_TITLE and not (goes_on or _NO_TITLE.search(title))

    if not above or above.endswith((".", "!", "?")) or above.startswith("#"):
        is_heading = is_title or bool(number["dot"])  # A heading may run in with its paragraph.
    elif _UNFINISHED_SENTENCE.search(above) and not _OPENING_NUMBER.match(above):
        is_heading = is_title and not _SENTENCE_CASE.search(title)
    else:
        is_heading = is_title
    return _blank(number) if is_heading else number[0]


def _blank_unless_score(model: re.Match[str]) -> str:
    """Blank a model's version. In a table, a list or a series the number may be its score."""
    before = model.string[max(0, model.start() - _NEARBY) : model.start()]
    after = model.string[model.end() : model.end() + _NEARBY]
    if model["software"] or model["joint"] != " " or _VARIANT.match(after):
        return _blank(model)
    is_in_series = _MEMBER_BEFORE.search(before) or _MEMBER_AFTER.match(after)
    line_before, line_after = _LINE_END.split(before)[-1], _LINE_END.split(after)[0]
    if is_in_series or _BULLET.match(line_before) or _is_in_table(line_before, line_after):
        return model[0]
    return _blank(model)


def _is_in_table(before: str, after: str) -> bool:
    """Tell from the rest of its line whether a model's name stands in a table's cell."""
    cells_before, cells_after = _CELL_END.split(before), _CELL_END.split(after)
    if len(cells_before) > 1 or len(cells_after) > 1:
        return len(f"{cells_before[-1]} {cells_after[0]}".split()) <= _MOST_WORDS_IN_CELL
    # A table that is lined up with spaces has only numbers after the name.
    has_words = any(character.isalpha() for character in after)
    return not (before.strip() or has_words or after.rstrip().endswith("."))
