"""From glyphs to lines of text. A glyph is half as wide as its size, which is usually 10 points."""

import pytest

from verify.manuscript.document import THIN
from verify.manuscript.pdf_glyphs import Glyph
from verify.manuscript.pdf_layout import (
    into_lines,
    size_of,
    text_of,
    without_line_numbers,
    without_page_number,
)

PROSE = "and so it comes to"  # 90 points wide


def drawn(text, left=100, baseline=700, size=10):
    """Return the glyphs of a text. A space is not drawn, as in TeX, unless it is written `_`."""
    width = size / 2
    return [
        Glyph(character.replace("_", " "), left + n * width, left + (n + 1) * width, baseline, size)
        for n, character in enumerate(text)
        if character != " "
    ]


def texts(lines):
    return [text_of(line) for line in lines]


@pytest.mark.parametrize(
    ("first", "second", "gap", "rise", "size", "expected"),
    [
        ("ab", "cd", 1, 0, 10, "abcd"),
        ("ab", "cd", 1.1, 0, 10, "ab cd"),
        ("ab", "cd", 5.5, 0, 10, "ab cd"),
        ("ab", "cd", 5.6, 0, 10, "ab\tcd"),
        ("ab", "cd", 5, 0, 7, "ab cd"),
        ("12", "cd", 1.5, 0, 10, "12 cd"),
        ("ab", "34", 1.5, 0, 10, "ab 34"),
        ("12", "34", 1, 0, 10, "1234"),
        ("12", "34", 1.1, 0, 10, f"12{THIN}34"),
        ("12", "34", 1.7, 0, 10, f"12{THIN}34"),
        ("12", "34", 1.9, 0, 10, "12 34"),
        ("12", "34", 1.7, 0, 9, "12 34"),
        ("a 12", "34", 2, 0, 10, "a 12 34"),
        ("12", "34 a", 2, 0, 10, f"12{THIN}34 a"),
        ("12", "34 a", 2.2, 0, 10, "12 34 a"),
        ("12", "34", 0, 0, 9, "1234"),
        ("12", "34", 0, 0, 8, "12 34"),
        ("12", "34", 0, 1, 10, "1234"),
        ("12", "34", 0, 2, 10, "12 34"),
        ("12", "34", 0, 4, 9, "12 34"),
        ("12", "34", 0, 4, 8, "12^34"),
        ("12", "34", 1.9, 1.5, 7, "12^34"),
        ("12", "34", 2, 4, 7, "12 34"),
        ("12", "34", 0, -2, 7, "12 34"),
        ("12", "34", 0, 4, 15, "12 34"),
        ("12_", "34", 3, 0, 10, "12 34"),
        ("12", "_34", 3, 0, 10, "12 34"),
        ("12_", "34", -3, 0, 10, f"12{THIN}34"),
        ("12_", "34", -2.8, 0, 10, "12 34"),
        ("12_", "3", -3, 0, 10, f"12{THIN}3"),
        ("_10", "⁻⁶_", 0, 0, 10, "10^−6 "),
    ],
)
def test_position_and_size_decide_what_separates_glyphs(first, second, gap, rise, size, expected):
    glyphs = drawn(first) + drawn(second, 100 + 5 * len(first) + gap, 700 + rise, size)
    assert texts(into_lines(glyphs)) == [expected]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([("ab", 100, 700), ("cd", 110, 693)], ["ab cd"]),
        ([("ab", 100, 700), ("cd", 110, 692.5)], ["ab", "cd"]),
        ([("ab", 100, 700), ("cd", 110, 694), ("ef", 120, 688)], ["ab cd", "ef"]),
        ([("ab", 100, 700), ("2", 110, 706, 5), ("1", 112.5, 696, 5)], ["ab^2 1"]),
        ([("1", 100, 704, 5), ("ab", 102.5, 700), ("2", 112.5, 696, 5)], ["^1 ab 2"]),
        ([("1", 100, 701, 5), ("ab", 102.5, 700)], ["1ab"]),
        ([("ab", 100, 700), ("__", 100, 688), ("c", 100, 676)], ["ab", "c"]),
        ([("ab", 100, 700), ("38", 80, 700), ("cd", 130, 700)], ["38\tab\tcd"]),
        ([("ab", 100, 700), ("ef", 150, 700), ("cd", 125, 700)], ["ab\tcd\tef"]),
        ([("ab", 100, 700), ("'", 99.5, 700)], ["ab'"]),
        ([("ab", 100, 700), ("'", 99, 700)], ["'ab"]),
        ([("12345", 100, 700), ("678", 101, 700)], ["12345\t678"]),
        ([("12345", 100, 703), ("678", 101, 697)], ["12345 678"]),
        # Kerning within a word is not the line's space between words.
        (
            [("12", 100, 700), ("34", 112, 700), ("a", 125, 700), ("b", 131, 700)],
            [f"12{THIN}34 ab"],
        ),
        # A space as narrow as the line's narrowest space between words is no thin space.
        ([("12", 100, 700), ("34", 112, 700), ("a", 124.2, 700), ("b", 134, 700)], ["12 34 a b"]),
        ([("12", 100, 700), ("34", 112, 700), ("ab", 124.5, 700)], [f"12{THIN}34 ab"]),
    ],
)
def test_glyphs_are_grouped_into_lines_and_read_from_the_left(parts, expected):
    assert texts(into_lines(glyph for part in parts for glyph in drawn(*part))) == expected


def test_a_lines_size_is_that_of_most_of_its_glyphs():
    assert size_of(drawn("a", size=20) + drawn("bcd", size=9) + drawn("2", size=5)) == 9


@pytest.mark.parametrize(
    ("text", "baseline", "is_kept"),
    [
        ("7", 657, False),
        ("7", 658, True),
        ("7", 719, False),
        ("7", 718, True),
        ("12345", 50, False),
        ("123456", 50, True),
        ("0.5", 50, True),
    ],
)
def test_a_page_number_stands_alone_well_outside_the_text(text, baseline, is_kept):
    body = [drawn(PROSE, baseline=height) for height in (688, 700, 676)]
    number = drawn(text, baseline=baseline)
    assert without_page_number([number, *body]) == ([number, *body] if is_kept else body)


def test_a_number_alone_on_its_page_is_the_pages():
    assert without_page_number([drawn("7")]) == []
    assert without_page_number([drawn("7"), drawn("a", baseline=688)])[0] == drawn("7")


def numbered(numbers, rows, left, size, top=700):
    """Return the glyphs of rows that begin at 100, each with its number at `left`."""
    glyphs = []
    for row, (number, text) in enumerate(zip(numbers.split(), rows, strict=True)):
        baseline = top - 12 * row
        glyphs += drawn(number, left, baseline, size) + drawn(text, 100, baseline)
    return glyphs


def numbers_left(glyphs):
    """Return the whole numbers that a page has once its line numbers are removed."""
    words = " ".join(texts(without_line_numbers(into_lines(glyphs)))).split()
    return " ".join(word for word in words if word.isdecimal())


CELLS = "A 0.1 0.2"
ACROSS = drawn("a line of prose that runs across all of the page", 20, 750)


@pytest.mark.parametrize("left", [70, 210])
@pytest.mark.parametrize(
    ("numbers", "size", "row", "is_crossed", "are_removed"),
    [
        # small, and counting up
        ("36 37 38", 6, CELLS, True, True),
        ("5 10 20", 6, CELLS, True, True),
        ("36 37 38 39 77", 6, CELLS, True, True),
        ("36 37 38 77", 6, CELLS, True, False),
        ("38 37 36", 6, CELLS, True, False),
        # small, in a strip of their own
        ("36 90 14", 6, PROSE, False, True),
        ("36 90 14", 6, PROSE, True, False),
        ("36 90", 6, CELLS, False, False),
        ("36", 6, CELLS, False, True),
        ("36", 6, PROSE, True, False),
        ("10001 10002", 5, PROSE, False, True),
        ("100001 100002", 5, PROSE, False, False),
        # as large as the text
        ("36 37 38", 10, PROSE, False, True),
        ("36 37 38", 9, PROSE, True, False),
        ("36 90 14", 10, PROSE, False, False),
        ("36", 10, PROSE, False, False),
        ("36 37 38", 10, CELLS, False, False),
        ("36 37 38", 10, "it is so", False, False),
        ("36 37 38", 10, "it is so too", False, True),
        ("36 37 38", 10, "a b c d + + + +", False, False),
        ("36 37 38", 10, "a b c d + + +", False, True),
    ],
)
def test_line_numbers_show_two_of_three_signs(left, numbers, size, row, is_crossed, are_removed):
    glyphs = numbered(numbers, [row] * len(numbers.split()), left, size)
    assert numbers_left(ACROSS * is_crossed + glyphs) == ("" if are_removed else numbers)


@pytest.mark.parametrize(
    ("size", "gap", "are_removed"),
    [(10, 5.5, False), (10, 6, True), (6, 2.5, False), (6, 3, True)],
)
def test_a_line_number_stands_apart_from_its_line(size, gap, are_removed):
    before = numbered("36 37", [PROSE] * 2, 100 - gap - size, size)
    after = numbered("36 37", [PROSE] * 2, 190 + gap, size)
    assert numbers_left(before) == numbers_left(after) == ("" if are_removed else "36 37")


@pytest.mark.parametrize(("lines", "are_removed"), [(9, False), (10, True)])
def test_one_line_in_ten_may_stick_out_into_the_numbers_strip(lines, are_removed):
    numbers = " ".join(str(20 + n) for n in range(lines))
    glyphs = ACROSS + numbered(numbers, [PROSE] * lines, 70, 10)
    assert numbers_left(glyphs) == ("" if are_removed else numbers)


def test_a_line_number_is_never_joined_to_a_number_of_its_line():
    rows = [f"48 {PROSE}", f"716 {PROSE}"]
    assert numbers_left(numbered("36 37", rows, 90, 6)) == "48 716"
    assert numbers_left(numbered("36_ 37_", rows, 80, 10)) == "48 716"


def test_numbers_on_lines_of_their_own_are_removed_with_those_lines():
    ruler = drawn("36", 70, 700, 6) + drawn("90", 70, 688, 6)
    assert texts(without_line_numbers(into_lines(ruler + drawn(PROSE)))) == [PROSE]
    assert without_line_numbers([]) == []


def test_numbers_of_different_widths_are_one_column():
    glyphs = numbered("9", [PROSE], 75, 10) + numbered("10 11", [PROSE] * 2, 70, 10, top=688)
    assert numbers_left(glyphs) == ""


def test_line_numbers_in_both_margins_are_removed():
    glyphs = []
    for row in range(3):
        baseline = 700 - 12 * row
        glyphs += drawn(f"{36 + row}    {PROSE}    {86 + row}", 70, baseline)
    assert numbers_left(glyphs) == ""


def test_a_line_numbers_digits_may_be_loosely_set():
    glyphs = []
    for row, last in enumerate("67"):
        baseline = 700 - 12 * row
        glyphs += drawn("3", 70, baseline) + drawn(last, 76, baseline) + drawn(PROSE, 100, baseline)
    assert numbers_left(glyphs) == ""


def test_numbers_of_another_size_or_place_are_another_column():
    margin = numbered("36 37 38", [PROSE] * 3, 70, 6)
    below = numbered("90 14", [CELLS] * 2, 70, 10, top=600)
    beside = numbered("55 23", [CELLS] * 2, 150, 6, top=500)
    assert numbers_left(margin + below + beside) == "90 14 55 23"


@pytest.mark.parametrize(
    ("number", "size", "is_removed"), [("39", 6, True), ("35", 6, False), ("39", 8, False)]
)
def test_a_small_number_that_goes_on_counting_is_a_line_number_too(number, size, is_removed):
    glyphs = numbered("36 37 38", [PROSE] * 3, 70, 6) + numbered(number, [CELLS], 160, size, 600)
    assert numbers_left(glyphs) == ("" if is_removed else number)
