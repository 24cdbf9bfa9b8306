"""The parts that recipes share: options, rows, populations and bands."""

import numpy as np
import pytest

import verify
from recipes.grammar.fields import Games, Ranked, Standing
from recipes.grammar.options import Option, nearest
from recipes.grammar.rows import Rows, is_confident
from recipes.intervals import Band
from recipes.quantity import parse_quantity
from tests.builders import belief, game, release
from verify.explain.trace import formula_of
from verify.verdict.run import examine


@pytest.fixture
def folder(tmp_path):
    beliefs = [
        belief(0.1, d5=0.6, e8=0.3),
        belief(0, e8=1),
        belief(0.5, d5=0.5),
        belief(0.7, a8=0.3),
    ]
    names = ["A-1", "A-2", "B-1", "B-2"]
    games = [game(name=n, at={9: {"belief": b}}) for n, b in zip(names, beliefs, strict=True)]
    return release(tmp_path, games)


@pytest.fixture
def calculator(folder):
    return examine(verify.open_release(folder)).calculator


@pytest.mark.parametrize(
    ("default", "text", "value"),
    [(8, "14", 14), (None, "0", 0), (0.1, "−0.15", -0.15), (0.1, "1E-2", 0.01), (0.1, ".5e1", 5)],
)
def test_an_option_reads_its_number(default, text, value):
    assert Option(default, "").parse("key", text) == value


def test_a_choice_is_read_in_any_case():
    assert Option("any", "", ("any", "regent")).parse("target", "Regent") == "regent"


def test_with_no_near_name_some_known_ones_are_listed():
    letters = "abcdefghijklm"
    assert nearest("zz", letters[:12]) == "Known: a, b, c, d, e, f, g, h, i, j, k, l."
    assert nearest("zz", letters) == "Known: a, b, c, d, e, f, g, h, i, j, k, l, …"
    assert nearest("zz", []) == "Known: none."
    assert nearest("ab", ["ab1", "ab2", "ab3", "ab4"]).count(" or ") == 2


def test_rows_are_pooled_in_order():
    one = Rows(2, {"game": np.array([0, 0]), "x": np.array([1.0, 2.0])})
    pooled = Rows.pooled([one, one, one])
    assert (pooled.game_count, pooled["game"].tolist()) == (6, [0, 0, 2, 2, 4, 4])
    assert pooled.per_game("x", "x").tolist() == [5, 0, 5, 0, 5, 0]


@pytest.mark.parametrize(("games", "standing"), [(99, "instrument-limited"), (100, "inferential")])
def test_a_stratum_is_inferential_from_a_hundred_games(games, standing):
    assert Standing().reduce(Rows(games, {"game": np.arange(games)})) == standing


def test_a_field_says_how_a_spreadsheet_gets_it():
    assert formula_of(Games("")) == "the number of distinct games"
    assert (
        formula_of(Ranked("", "median", "x", "won"))
        == "the median of x over the rows where won is 1"
    )


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("r1", {"square": "d5", "p": 0.6, "y": 1, "weight": 1}),
        ("r2", {"pieces": 16, "named": 2, "other": 0.1, "in_other": 0}),
        ("capture", {"square": "d5", "p": 0.6}),
        ("tracker", {"square": "d5", "pieces": 16, "p": 1 / 16, "y": 1}),
        ("opportunity", {"square": "d5", "p": 0.6}),
        ("alignment", {"square": "d5", "p": 0.6, "unnamed": 0, "compared": 0, "advantage": 0}),
    ],
)
def test_a_row_shows_what_it_was_computed_from(folder, recipe, expected):
    assert (expected | {"game": "A-1", "ply": 9}).items() <= verify.events(folder, recipe=recipe)[
        0
    ].items()


def test_a_population_is_told_for_each_pool(calculator):
    def population(recipe, of, field):
        return calculator.population(parse_quantity(recipe, of, {}, field))

    assert population("r1", "A+B vs A", "delta") == [
        {"of": "A+B", "games": 4, "plies": 4, "events": 5},
        {"of": "A", "games": 2, "plies": 2, "events": 3},
    ]
    assert population("support", "A", "plies") == [{"of": "A", "games": 2, "plies": 2}]
    assert population("games", "A", "wins") == [{"of": "A", "games": 2}]
    assert population("design", "A vs B", "question") == [{"of": n, "games": 2} for n in "AB"]


def test_the_band_of_an_extreme_is_the_extreme_of_the_bands(calculator):
    def spread(of, **options):
        return calculator.spread(parse_quantity("r1", of, options, "hi"))

    a, b = spread("A"), spread("B")
    assert a != b
    assert spread("min(A B)") == Band(min(a.low, b.low), min(a.high, b.high))
    assert spread("max(A B)") == Band(max(a.low, b.low), max(a.high, b.high))
    assert spread("min(A B)", min_ply="99") is None


def test_only_renormalised_probabilities_are_allowed_for_their_rounding():
    p = np.array([0.5, 0.5 - 1e-12, 0.499])
    assert is_confident(p, {"probabilities": "stated"}).tolist() == [True, False, False]
    assert is_confident(p, {"probabilities": "renormalised"}).tolist() == [True, True, False]


def test_the_intervals_of_several_quantities_are_drawn_together(calculator):
    quantities = [parse_quantity("r1", of, {}, "lo") for of in ("A", "B", "A vs B")]
    assert len(calculator.resample(quantities)) == 3
