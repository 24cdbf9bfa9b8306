"""What a number would be without one game or ply."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import verify
from recipes.grammar.fields import Count, Games, Mean, Ranked
from recipes.grammar.rows import Rows
from recipes.quantity import parse_quantity
from tests.builders import QUIET, belief, game, release
from verify.explain.trace import WholeRows, trace
from verify.verdict.run import examine


def traced(source, recipe, of, field, most=None, **options):
    calculator = examine(verify.open_release(source), of.split(" vs ")).calculator
    quantity = parse_quantity(recipe, of, options, field)
    return trace(quantity, calculator, most), calculator, quantity


def with_chances(name, *chances):
    """A game whose model gives these chances to the true square, on plies 1, 3, 5, 7 and 9."""
    beliefs = [{"belief": belief(e8=p, other=1 - p)} for p in chances]
    return game(QUIET, name, at=dict(zip((1, 3, 5, 7, 9), beliefs, strict=True)))


@pytest.fixture
def folder(tmp_path):
    games = [
        with_chances("A-good", 0.9, 0.9, 0.0, 1.0, 0.9),  # Its largest loss goes against its trend.
        with_chances("A-bad", 0.2, 0.1, 1.0, 0.2, 0.2),
        with_chances("C-good", 0.9, 1.0, 0.9, 0.9, 0.0),
        with_chances("C-bad", 1.0, 0.2, 0.2, 0.1, 0.2),
    ]
    return release(tmp_path, games)


@pytest.mark.parametrize("field", ["model", "delta", "lo"])
def test_the_ply_pulls_the_way_that_its_game_does(folder, field):
    influences, *_ = traced(folder, "r1", "A", field, min_ply="1")
    found = {
        influence.game: (influence.contribution > 0, influence.ply) for influence in influences
    }
    assert found == {"A-good": (False, 7), "A-bad": (True, 3)}


def test_on_the_second_side_of_a_contrast_the_game_and_its_ply_both_turn_around(folder):
    influences, *_ = traced(folder, "r1", "A vs C", "delta", min_ply="1")
    found = {
        influence.game: (influence.contribution > 0, influence.ply) for influence in influences
    }
    assert (found["C-good"], found["C-bad"]) == ((True, 3), (False, 7))


def test_a_count_of_games_has_no_ply(folder):
    influences, *_ = traced(folder, "games", "A", "games")
    assert [influence.ply for influence in influences] == [None, None]


def test_the_first_few_games_can_be_asked_for(folder):
    whole, *_ = traced(folder, "r1", "A vs C", "delta", min_ply="1")
    assert traced(folder, "r1", "A vs C", "delta", most=3, min_ply="1")[0] == whole[:3]


def test_every_ply_of_the_example_is_the_one_whose_loss_moves_the_mean_most():
    influences, calculator, quantity = traced("example", "r1", "A", "delta")
    rows, names = calculator.rows(quantity), calculator.conditions["A"].corpus.names
    assert len(influences) == 110
    for influence in influences:
        own = rows["game"] == names.index(influence.game)
        pulls = {}
        for ply in set(rows["ply"][own].tolist()):
            rest = rows["delta"][~(own & (rows["ply"] == ply))]
            pulls[ply] = (rows["delta"].mean() - rest.mean()) * influence.contribution
        assert pulls[influence.ply] > 0
        assert pulls[influence.ply] == pytest.approx(max(pulls.values()))


FIELDS = [
    *(
        Ranked("", rank, "x", among)
        for rank in ("median", "least", "greatest")
        for among in (None, "won")
    ),
    *(kind("", among) for kind in (Count, Games) for among in (None, "won")),
    Mean("", "x", "won"),
]


def rows_of(records):
    table = np.array(records, dtype=[("game", "i4"), ("x", "f8"), ("won", "?")])
    return Rows(4, {name: table[name] for name in table.dtype.names})


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-3, 3), st.booleans())).map(sorted))
def test_a_view_without_a_game_reduces_as_the_other_games_rows_do(records):
    whole = WholeRows(rows_of(records))
    for index in range(4):
        rest = rows_of([record for record in records if record[0] != index])
        for field in FIELDS:
            assert field.reduce(whole.without(index)) == approx(field.reduce(rest))
