"""A table in LaTeX, and how it is split to fit a page."""

import re

from verify.render.latex import write_table


def parts(rows, followers=()):
    """Each as its caption and its rows."""
    tables = write_table(rows, 1, "Gains", "SIMULATED.", followers).split("\\begin{table}")[1:]
    return [
        (
            re.search(r"\\caption\{(.*)\}", table)[1],
            [line[:-3].split(" & ") for line in table.splitlines() if line.endswith(r"\\")],
        )
        for table in tables
    ]


def test_a_table_that_fits_stays_whole():
    rows = [["arm", "gain"], ["A", "+0.0242"]]
    assert parts(rows) == [("Gains. SIMULATED.", rows)]


def test_a_wide_table_is_parted_and_an_interval_stays_with_its_estimate():
    rows = [["arm", *["gain", "interval"] * 3], ["A", *["0" * 10, "1" * 20] * 3]]
    assert parts(rows, ["interval"]) == [
        ("Gains. SIMULATED.", [row[:5] for row in rows]),
        ("Gains, continued. SIMULATED.", [row[:3] for row in rows]),
    ]


def test_a_long_table_is_parted_and_each_part_has_the_header():
    header, body = ["arm", "gain"], [[f"A{n}", str(n)] for n in range(50)]
    assert [rows for _, rows in parts([header, *body])] == [
        [header, *body[:36]],
        [header, *body[36:]],
    ]


def test_a_long_name_takes_several_lines():
    [(_, rows)] = parts([["arm", "gain"], ["x" * 30, "7"]])
    assert rows[1:] == [["x" * 24, "7"], ["x" * 6, ""]]
