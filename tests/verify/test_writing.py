"""An output replaces no input, and its text stays text."""

import pytest

from tests.builders import saved
from verify import VerifyError
from verify.writing import require_distinct, write_csv


@pytest.mark.parametrize("given", ["", "claims.csv"], ids=["folder", "file"])
def test_an_output_may_not_be_a_file_that_is_read(tmp_path, given):
    inputs = [str(tmp_path / given)]
    require_distinct(saved(tmp_path / "report.html", ""), inputs)
    with pytest.raises(VerifyError, match=r"claims\.csv is read by this command"):
        require_distinct(saved(tmp_path / "claims.csv", ""), inputs)


def test_no_text_in_a_csv_file_is_a_formula_or_a_control_character():
    assert write_csv([["=1+1", "-0.5", -1, "é\x1b"]]) == "'=1+1,-0.5,-1,é\\x1b\n"
