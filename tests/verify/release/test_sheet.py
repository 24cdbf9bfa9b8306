"""The rows of a CSV file, and the line and cause that are given when it cannot be read."""

import pytest

from verify import VerifyError
from verify.files import Unreadable
from verify.release.claims import claims_layout
from verify.release.conclusions import conclusions_layout
from verify.release.sheet import parse_sheet

HEADER = "cell,recipe,of,field,printed,note\n"
ROW = "n,games,A,games,1,\n"


def rows(text, layout=None):
    return parse_sheet(text.splitlines(keepends=True), "f.csv", layout or claims_layout())[0]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (
            "We found\nnothing.",
            None,
            "no header with the columns cell, recipe, of, field, printed.",
        ),
        ("cell\ncell,recipe,of\ncell,of,field", 2, "no header with the columns field, printed."),
        (f"Title\nnote,{HEADER}", 2, "The header has the column note twice."),
        (f'{HEADER}{ROW}"m', 3, "A quotation mark opens a field that is never closed."),
        (f'{HEADER}{ROW}m,games,A,games,1,"\n{ROW}"', 3, "takes in the rows up to line 5."),
        (f'{HEADER}"\nn,games,A,games,1"', 2, "takes in the rows up to line 3."),
        (f'{HEADER}"\nn,,,,1,"', 2, "takes in the rows up to line 3."),
        (f"{HEADER}{ROW}{'x' * 200_000}", 3, "The row cannot be read: field larger than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unreadable_sheet_is_placed_and_explained(text, line, message):
    with pytest.raises(Unreadable) as raised:
        rows(text)
    assert raised.value.line == line
    assert message in str(raised.value)


def test_a_conclusion_that_is_all_in_quotes_is_not_taken_for_a_title():
    with pytest.raises(Unreadable, match=r"^Quotation marks enclose a whole row\.$"):
        rows('"c,Some.,n > 0"\nconclusion,statement,test\n', conclusions_layout({"n"}))


@pytest.mark.parametrize(
    ("above", "is_row"),
    [
        ("t,Stated,,,0.7", True),
        ("n,games,,,1", True),
        ("n,gmaes,A,games,1", True),
        ("Table 1,Results", False),
        ("Table 1,Results,for A", False),
        ("Table 1,,,page 3", False),
    ],
)
def test_a_claim_above_the_header_is_told_from_a_title(above, is_row):
    assert [row.line for row in rows(f"{above}\n{HEADER}")] == [1] * is_row


def test_a_test_of_an_unknown_cell_above_the_header_is_still_a_conclusion():
    found = rows("c,Some.,typo > 0\nconclusion,statement,test\n", conclusions_layout())
    assert [row.texts["test"] for row in found] == ["typo > 0"]


def test_a_repeated_header_is_no_row():
    assert [row.line for row in rows(HEADER + ROW + HEADER.upper() + ROW)] == [2, 4]


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "a comma"), (";", "';'")])
def test_a_row_with_too_many_columns_names_the_files_delimiter(delimiter, mark):
    good, bad = rows(f"{HEADER}{ROW}n,games,A,games,1,one,two".replace(",", delimiter))
    assert good.flaw == ""
    assert bad.flaw.endswith(f"Put text with {mark} in quotes.")


@pytest.mark.parametrize(("rest", "after"), [("0, 25", "25"), ('"0",25', None), ('0,"25"', None)])
def test_only_a_bare_comma_may_have_cut_a_value_short(rest, after):
    [row] = rows(f"{HEADER}n,games,A,games,{rest}")
    assert row.after_comma.get("printed") == after


def test_the_last_row_within_the_limit_is_read():
    layout = conclusions_layout()._replace(most_rows=2)
    header, row = "conclusion,statement,test\n", "c,Some.,n > 0\n"
    assert len(rows(header + row * 2, layout)) == 2
    with pytest.raises(VerifyError, match=r"f\.csv holds more than the limit of 2 conclusions"):
        rows(header + row * 3, layout)
