"""Which digits of a text are numbers, and what each may stand for."""

import pytest

from verify.manuscript.document import Manuscript
from verify.manuscript.names import without_names, without_references
from verify.manuscript.numbers import decimal_commas, find_numbers, in_last_places
from verify.release.printed import parse_printed


def mentions(text, commas=(), **kind):
    return list(find_numbers(Manuscript("m.txt", text, [], (), **kind), commas))


def parsed(spellings):
    return tuple(parse_printed(spelling, is_count=True) for spelling in spellings.split())


@pytest.mark.parametrize(
    ("text", "sign", "bare", "readings", "is_result"),
    [
        ("48", "", "48", "48 48%", False),
        ("0.25", "", "0.25", "0.25 0.25%", True),
        ("is − 0.25", "−", "0.25", "−0.25 −0.25%", True),
        ("is minus 0.25", "−", "0.25", "−0.25 −0.25%", True),
        ("is -\u00a00.25", "−", "0.25", "−0.25 −0.25%", True),
        ("−\u20090.25", "−", "0.25", "−0.25 −0.25%", True),
        ("x + 0.25", "", "0.25", "0.25 0.25%", True),
        ("x−0.25", "", "0.25", "0.25 0.25%", True),
        ("\ufffd0.25", "\ufffd", "0.25", "0.25 0.25%", True),
        ("＋１２％", "+", "12", "+12%", True),
        ("12 per cent", "", "12", "12%", True),
        ("4.2× as", "", "4.2", "4.2", True),
        ("12\u202f345", "", "12345", "12345 12345%", False),
        ("2 × 10^−14", "", "2", "2e-14 2e-14%", True),
        ("10^−6", "", "1", "1e-6 1e-6%", True),
        ("10E-6", "", "10", "10e-6 10e-6%", True),
        ("10×10^−6", "", "10", "10e-6 10e-6%", True),
        ("1212", "", "1212", "1212 1212%", False),
    ],
)
def test_a_number_has_the_sign_and_unit_that_a_reader_sees(text, sign, bare, readings, is_result):
    [mention] = mentions(text)
    assert (mention.sign, mention.is_result) == (sign, is_result)
    assert (mention.bare,) == parsed(bare)
    assert mention.readings == parsed(readings)


def test_a_number_keeps_its_place_whatever_is_respelt_before_it():
    text = "is minus 1, x − 2, x−3, y\u2005−\u20054, is -\u00a05, \u2009 6,5 and then −0.25% more"
    last = mentions(text, {"6,5"})[-1]
    assert last.text == text[last.start : last.end] == "−0.25%"


def test_a_range_shares_its_percent_sign():
    assert [found.readings for found in mentions("12–30%")] == [parsed("12%"), parsed("30%")]


def test_an_uncertainty_in_brackets_is_a_number_too():
    value, error = mentions("−0.614(27)e-3%")
    assert value.readings == parsed("−0.614e-3%")
    assert error.readings == parsed("27 0.027e-3%")
    assert (error.sign, (error.bare,), error.is_result) == ("", parsed("0.027"), False)


@pytest.mark.parametrize(
    ("error", "digits", "scaled"),
    [("27", "0.614", "0.027"), ("123", "45.6", "12.3"), ("4", "1.25", "0.04"), ("3", "48", "3")],
)
def test_an_uncertainty_is_in_units_of_the_last_place(error, digits, scaled):
    assert in_last_places(error, digits) == scaled


def test_a_copy_with_each_formula_twice_may_double_a_whole_number():
    doubled, single, tight = mentions("−1212 and 1213, is n−0.5", has_echoes=True)
    assert doubled.readings == parsed("−1212 −1212% −12")
    assert single.readings == parsed("1213 1213%")
    assert tight.sign == "−"


def test_only_a_claimed_decimal_comma_is_one():
    commas = decimal_commas(["0,35", "6,611", "−12,5%", "0.7"])
    assert commas == {"0,35", "12,5"}
    assert [found.text for found in mentions("0,35 or 1,2", commas)] == ["0.35", "1", "2"]


def test_a_models_version_is_no_result_elsewhere_unless_it_has_a_sign_or_unit():
    found = mentions("GPT-3.7 is in the 3.7 cells, at +3.7 or 3.7% or 3.8")
    assert [mention.is_result for mention in found] == [False, True, True, True]


def test_among_the_references_only_a_decimal_is_a_number_and_it_is_no_result():
    found = mentions("0.1 7\nReferences\nVol. 12, 0.2\nAppendix\n0.3")
    results = [(mention.text, mention.is_result) for mention in found]
    assert results == [("0.1", True), ("7", False), ("0.2", False), ("0.3", True)]
    assert without_references("a\nReferences\n1") == "a\n" + " " * 12


TITLE = "A" + "b" * 69  # the longest that a heading may have


@pytest.mark.parametrize(
    ("text", "is_heading"),
    [
        ("3.2 Results", True),
        ("3.2 Results  \nThe text", True),
        (f"3.2 {TITLE}", True),
        (f"3.2 {TITLE}b", False),
        ("3.2 Results\nof the text", False),
        ("3.2 Results,  ", False),
        ("3.2 Qwen\tGemma", False),
        ("3.2 More results", True),
        ("3.2. Setup. We use it.", True),
        ("It fell.  \n3.2. Setup. We use it.", True),
        ("It fell!\n3.2. Setup. We use it.", True),
        ("Did it fall?\n3.2. Setup. We use it.", True),
        ("# Method\n3.2. Setup. We use it.", True),
        ("Words\nmore words\n# Method\n3.2. Setup. We use it.", True),
        ("The rate was\n\n3.2. Setup. We use it.", True),
        ("It fell.\n3.2 Then it rose.", False),
        ("The rate was\n3.2. Then it fell", False),
        ("The rate was\n3.2 Then.", False),
        ("The rate was\n3.2 Cost of Play", True),
        ("3.1 More results\n3.2 Other results", True),
        ("The rate in B\n3.2 Other results", True),
        ("The rate in B\n3.2. Then it fell.", False),
    ],
)
def test_a_number_that_opens_a_line_is_a_headings_or_ends_a_sentence(text, is_heading):
    blanked = without_names(text, is_typeset=True)
    assert len(blanked) == len(text)
    assert ("3.2" not in blanked) == is_heading


@pytest.mark.parametrize(
    ("text", "is_typeset", "is_heading"),
    [
        ("3\tResults", True, True),
        ("3\tResults", False, False),
        ("# 3 results", False, True),
        ("# 3 results", True, False),
    ],
)
def test_a_heading_is_marked_by_a_gap_in_print_and_by_a_hash_in_text(text, is_typeset, is_heading):
    assert [mention.text for mention in mentions(text, is_typeset=is_typeset)] == (
        [] if is_heading else ["3"]
    )


@pytest.mark.parametrize(
    ("text", "is_score"),
    [
        ("We asked Gemma 26.9 alone.", False),
        ("Gemma 26.9 and Phi 27.6 in all", True),
        ("Phi 27.6 and Gemma 26.9 in all", True),
        ("- Gemma 26.9 in all", True),
        ("Words\nmore words\n- Gemma 26.9 in all", True),
        ("- An item\u2029We asked Gemma 26.9 alone.", False),
        ("- Python 26.9 in all", False),
        ("- Gemma-26.9 in all", False),
        ("- Gemma 26.9 Flash", False),
        ("A\tGemma 26.9 plies", True),
        ("Gemma 26.9 plies | A", True),
        ("a a a a a | b | c c c c Gemma 26.9 d d d d | e e e e e", True),
        ("a | b | c c c c Gemma 26.9 d d d d d | e", False),
        ("We asked Gemma 26.9 alone.\nA | B", False),
        ("  Gemma 26.9  40\nWords", True),
        ("We asked Gemma 26.9", False),
        ("Gemma 26.9 judged", False),
        ("Gemma 26.9.  ", False),
    ],
)
def test_the_number_after_a_models_name_is_a_version_or_a_score(text, is_score):
    assert ("26.9" in without_names(text, is_typeset=True)) == is_score
