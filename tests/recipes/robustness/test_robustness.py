"""Our own recipes on tiny games, worked by hand. `releases/robustness` has every field."""

import pytest
from pytest import approx

import verify
from recipes.quantity import in_words, parse_quantity
from tests.builders import belief, game, release
from verify.verdict.run import examine

# Black has made four moves and crowned the pawn on d5: the clock puts 8/9 on e8.
KING, OTHER = 8 / 9, 1 / 9 / 15
UNSEEDED = {"replicates": 200}


def games_stating(*beliefs):
    return [game(name=f"A-{n}", at={9: {"belief": each}}) for n, each in enumerate(beliefs, 1)]


@pytest.fixture
def values(tmp_path):
    def compute(beliefs, recipe, fields, **options):
        folder = release(tmp_path, games_stating(*beliefs))
        calculator = examine(verify.open_release(folder)).calculator
        return [calculator.value(parse_quantity(recipe, "A", options, f)) for f in fields.split()]

    return compute


def test_the_clock_favours_the_king_and_gives_a_dead_square_nothing(values):
    stated = [belief(0.1, d5=0.5, e8=0.3, e4=0.1)]
    found = values(stated, "r1", "uniform", baseline="clock", dead_squares="r1_only")
    assert found == approx([((OTHER - 1) ** 2 + KING**2 + 0) / 3])


def test_the_clock_leaves_the_rest_of_its_mass_to_other(values):
    found = values([belief(0.7, e8=0.3)], "r2", "uniform", baseline="clock")
    assert found == approx([KING**2 + (1 - KING - 1) ** 2])


def test_brier_spreads_other_over_the_unnamed_pieces(values):
    found = values([belief(0.6, e8=0.4)], "brier", "model uniform")
    assert found == approx([0.4**2 + 14 * 0.04**2 + 0.96**2, 15 / 16])


def test_tipping_asks_the_excluded_to_cancel_the_scored(values):
    found = values([belief(0, d5=1), belief(d5=1), belief(0, e4=1)], "tipping", "excluded needed")
    assert found == approx([2, (15 / 16) ** 2 * 2 / 2])


def test_one_bin_has_no_resolution(values):
    fields = "reliability resolution uncertainty within"
    found = values([belief(0.3, d5=0.7), belief(0.3, e8=0.7)], "calibration", fields)
    assert found == approx([0.2**2, 0, 0.25, 0])


@pytest.mark.parametrize("recipe", ["fragility", "tipping", "all_readings"])
def test_some_take_no_contrast(tmp_path, recipe):
    games = [game(name="A-1"), game(name="B-1")]
    [finding] = verify.check(release(tmp_path, games, f"x,{recipe},A vs B,,games,1\n")).findings
    assert (finding.code, "takes no contrast" in finding.message) == ("claim-invalid", True)


@pytest.mark.parametrize(
    "bootstrap", [UNSEEDED, {"generator": "numpy-pcg64", "seed": 7, "replicates": 199}]
)
def test_what_rests_on_the_draws_needs_a_seed_and_enough_replicates(tmp_path, bootstrap):
    games = games_stating(*[belief(0.9 - n / 100, a8=0.1 + n / 100) for n in range(10)])
    claims = "changed,all_readings,A,,changed,0\ngames,fragility,A,,games,10\n"
    cells = verify.check(release(tmp_path, games, claims, bootstrap=bootstrap)).cells
    assert [(cell.computed, cell.verdict) for cell in cells] == [(0, "unchecked"), (10, "match")]


def test_without_a_seed_another_value_is_no_mismatch(tmp_path):
    games = games_stating(belief(0, e8=1), belief(0, a8=1))
    folder = release(tmp_path, games, "changed,all_readings,A,,changed,3\n", bootstrap=UNSEEDED)
    assert verify.check(folder).verdict == "incomplete"


@pytest.mark.parametrize(
    ("claims", "relations"),
    [
        ("a,tipping,A,,excluded,2\nb,tipping,A,,excluded,3\n", ["same"]),
        ("a,calibration,A,,events,2\nb,calibration,A,,hits,1\nc,calibration,A,,hit_rate,9%\n", []),
        ("a,brier,A,,lo,0.5\nb,brier,A,,delta,0.1\n", ["interval"]),
        ("a,brier,A,,plies,9\nb,r1,A,,plies,5\n", []),
        ("a,r1,A,truth=king,events,1\nb,support,A,,mean_named,2.0\nc,support,A,,plies,5\n", []),
    ],
)
def test_they_take_part_in_few_relations(tmp_path, claims, relations):
    findings = verify.check(release(tmp_path, claims=claims)).findings
    assert [each.relation for each in findings if each.code == "claim-inconsistent"] == relations


@pytest.mark.parametrize(
    ("recipe", "of", "options", "field", "shown"),
    [
        ("r1", "A+B", {}, "label", "replicates"),
        ("r2", "A", {}, "label", "replicates"),
        ("fragility", "A", {}, "new_label", "replicates"),
        ("fragility", "A", {"endpoint": "brier"}, "new_label", "above zero"),
        ("r1", "A vs B", {}, "label", "above zero"),
        ("tracker", "A", {}, "label", "above zero"),
    ],
)
def test_only_r1_and_r2_of_some_games_replicate(recipe, of, options, field, shown):
    assert in_words(parse_quantity(recipe, of, options, field), "replicates") == shown


def test_a_ruling_keeps_its_words():
    assert in_words(parse_quantity("feasibility", "A", {}, "ruling"), "unresolved") == "unresolved"


@pytest.mark.parametrize(("truth", "plies"), [("any", 3), ("king", 2), ("shifted", 1)])
def test_truth_selects_decisions_by_where_the_crown_is(tmp_path, truth, plies):
    folder = release(tmp_path, [game(at={ply: {"belief": belief(e8=1)} for ply in (1, 3, 9)})])
    quantity = parse_quantity("r1", "A", {"truth": truth, "min_ply": "1"}, "plies")
    assert examine(verify.open_release(folder)).calculator.value(quantity) == plies
