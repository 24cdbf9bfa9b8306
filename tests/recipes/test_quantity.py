from math import inf

import pytest

import verify
from recipes.calculator import parts
from recipes.grammar.fields import Quotient
from recipes.grammar.options import InvalidQuantity, split_options
from recipes.quantity import parse_of, parse_quantity
from tests.reference import ROOT


@pytest.mark.parametrize(
    ("recipe", "of", "field", "expected"),
    [
        ("games", "A", "win_rate", (0, 1)),
        ("games", "A vs B", "win_rate", (-1, 1)),
        ("games", "min(A B)", "wins", (0, inf)),
        ("games", "A vs B", "wins", (-inf, inf)),
        ("r1", "A", "lo", (-1, 1)),
        ("r2", "A", "delta", (-2, 2)),
        ("r1", "A", "half_width", (0, 1)),
        ("r1", "A vs B", "half_width", (0, 2)),
        ("r1", "A vs B", "ratio", (-inf, inf)),
        ("capture", "A", "ratio", (0, inf)),
        ("design", "A vs B", "differences", (0, inf)),
    ],
)
def test_the_range_that_a_quantity_can_have(recipe, of, field, expected):
    assert parse_quantity(recipe, of, {}, field).possible_range == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", ["coverage", "robustness"])
def test_every_computed_number_lies_in_its_possible_range(name):
    cells = verify.check(ROOT / "tests/releases" / name).cells
    numbers = [cell for cell in cells if isinstance(cell.computed, int | float)]
    assert numbers
    for cell in numbers:
        low, high = cell.claim.quantity.possible_range
        assert low <= cell.computed <= high, cell.cell


@pytest.mark.parametrize("text", ["A+B", "A vs B+C", "min(A B)", "max(A B+C)"])
def test_what_a_quantity_is_of_survives_reading_and_writing(text):
    assert str(parse_of.__wrapped__(text)) == text


def test_a_quantity_names_the_parts_that_it_rests_on():
    def named(*quantity):
        return [(str(q.of), q.field, q.changed_options) for q in parts(parse_quantity(*quantity))]

    assert named("r1", "A vs B", {}, "lo") == [("A", "delta", {}), ("B", "delta", {})]
    stratum = {"min_pieces": "8"}
    assert named("r1", "A", stratum, "event_share") == [
        ("A", "events", {"min_pieces": 8}),
        ("A", "events", {}),
    ]


def test_readings_that_cannot_change_a_recipe_share_its_work():
    plain, idle, active = (
        parse_quantity("r1", "A", options, "delta").without_idle_readings()
        for options in ({}, {"top_rank": "unique"}, {"averaging": "games"})
    )
    assert plain == idle != active


@pytest.mark.parametrize(
    ("recipe", "of", "options", "field", "message"),
    [
        ("r3", "A", "", "delta", "no recipe 'r3'. Did you mean r2 or r1?"),
        ("r2", "A", "", "events", "r2 has no field 'events' for A."),
        ("r1", "A", "", "ratio", "no field 'ratio'"),
        ("r1", "A vs B", "", "standing", "no field 'standing' for A vs B"),
        ("tracker", "A vs B", "", "lo", "no field 'lo'"),
        ("r1", "min(A+B C)", "", "label", "no field 'label' for min(A+B C)"),
        ("r1", "A+A", "", "delta", "names a condition twice"),
        ("r1", "A B", "", "delta", "is not a condition, a pool"),
        ("r1", "min()", "", "delta", "is not a condition, a pool"),
        ("design", "A+B vs C", "", "question", "takes two conditions"),
        ("design", "A", "", "question", "takes two conditions"),
        ("r1", "A", "minply=3", "delta", "no option 'minply'. Did you mean min_ply"),
        ("r1", "A", "min_ply=x", "delta", "min_ply takes a whole number, not 'x'"),
        ("r1", "A", "min_ply", "delta", "not of the form key=value"),
        ("r1", "A", "min_ply=1 min_ply=2", "delta", "given twice"),
        ("r1", "A", "averaging=plies", "delta", "takes events or games, not 'plies'"),
        ("r1", "A", "truth=queen", "delta", "takes any, king or shifted, not 'queen'"),
        ("feasibility", "A", "margin=nan", "ruling", "margin takes a number"),
    ],
)
def test_a_quantity_that_cannot_be_computed_is_refused(recipe, of, options, field, message):
    with pytest.raises(InvalidQuantity) as refusal:
        parse_quantity(recipe, of, split_options(options), field)
    assert message in str(refusal.value)


def test_keywords_are_read_in_any_case_and_spacing():
    typed = parse_quantity(
        "R1", "A + B  VS C", split_options("Min_Ply = 9 averaging=Games"), "Delta"
    )
    assert typed == parse_quantity(
        "r1", "A+B vs C", {"min_ply": "9", "averaging": "games"}, "delta"
    )
    assert parse_quantity("r1", "MAX (A, B)", {}, "lo") == parse_quantity(
        "r1", "max(A B)", {}, "lo"
    )


@pytest.mark.parametrize(("of", "field"), [("A", None), ("A vs B", "ratio")])
def test_a_field_is_found_by_its_class_among_those_of_the_quantitys_form(of, field):
    found = parse_quantity("r1", of, {}, "delta").find(Quotient)
    assert (found and found.field) == field
