"""The model is White, and both sides rock their knights unless a test says otherwise."""

import json
from collections import Counter
from math import comb, log10

import pytest

import verify
from tests.builders import belief, codes, game, release, said
from verify.verdict.opponent import Chance, Conduct, audit_opponent

TIER1 = {"opponent": "tier1"}
ROCKING = ("g1f3 g8f6", "f3g1 f6g8")
# A pawn's move now and then keeps any position from repeating.
PAWNS = [f"{file}2{file}3 {file}7{file}6" for file in "abcdh"]
ONWARD = str.maketrans("2376", "3465")


def rocking(moves, shifts=None, name="A-1", **keys):
    """`shifts` maps a move of Black's to the square that it crowns."""
    turns, knights, pawns = [], 0, iter(PAWNS + [each.translate(ONWARD) for each in PAWNS])
    for move in range(1, moves + 1):
        is_pawns = move % 4 == 0
        white, black = (next(pawns) if is_pawns else ROCKING[knights % 2]).split()
        knights += not is_pawns
        shift = (shifts or {}).get(move)
        turns += [white, f"{shift}>{black}" if shift else black]
    return game(" ".join(turns), name, **keys)


def check(folder, games, declared=TIER1, **keys):
    return verify.check(release(folder, games, declared=declared), **keys)


def audit(report):
    return report.to_json()["opponents"]["A"]


@pytest.mark.parametrize(
    ("moves", "shifts", "ply"), [(12, {}, None), (13, {13: "a8"}, None), (14, {}, 26)]
)
def test_the_first_shift_is_due_by_move_13(tmp_path, moves, shifts, ply):
    report = check(tmp_path, [rocking(moves, shifts)])
    assert [(f.code, f.game, f.ply, f.message) for f in report.findings] == bool(ply) * [
        (
            "opponent-policy",
            "A-1",
            ply,
            "The opponent has not shifted by its move 13. Tier-1 does by move 12.",
        )
    ]
    assert report.cells[0].verdict == "match"


@pytest.mark.parametrize(
    ("turns", "threats", "ply"),
    [
        ("e2e4 a7a6 a2a3 b7b6 b2b3 d7d6 f1b5 c7c6", 0, None),  # on move 4, which is fresh
        ("e2e4 a7a6 a2a3 b7b6 b2b3 d7d6 c2c3 h7h6 f1b5 c7c6", 1, 10),
        ("e2e4 a7a6 a2a3 b7b6 b2b3 d7d6 c2c3 h7h6 f1b5 a8>c7c6", 1, None),
    ],
)
def test_a_threatened_regent_shifts(tmp_path, turns, threats, ply):
    report = check(tmp_path, [game(turns)])
    assert audit(report)["threats"] == threats
    assert [(f.ply, f.message) for f in report.findings] == bool(ply) * [
        (ply, "The opponent's Regent can be taken, so Tier-1 would shift.")
    ]


def test_only_a_declared_or_requested_opponent_is_checked(tmp_path, cli):
    idle = [rocking(14, at={1: {"belief": belief(e8=1)}}), rocking(15, name="B-1")]
    report = check(tmp_path, idle, {"opponent": "stockfish"})
    assert (report.findings, report.to_json()["opponents"]) == ([], {"A": None, "B": None})
    assert report.to_json()["basis"]["opponent_not_checked"] == ["A"]
    assert "skip opponent" in " ".join(cli("check", tmp_path).out.split())
    asked = json.loads(cli("check", tmp_path, "--opponent", "tier1", "--json").out)
    assert [(f["code"], f["condition"]) for f in asked["findings"]] == [("opponent-policy", "A")]
    assert (asked["opponents"]["B"], asked["basis"]["opponent_not_checked"]) == (None, [])


@pytest.mark.parametrize(
    ("declared", "meant"),
    [
        *((name, "tier1") for name in ("teir1", "Teir-1", "tir1", "tier.1", "Tear 1")),
        *((name, "tier1-hard") for name in ("tier1-hrad", "teir_1_hard", "tier1-hrd")),
    ],
)
def test_a_misspelt_opponent_is_a_gap(tmp_path, declared, meant):
    report = check(tmp_path, [rocking(14)], {"opponent": declared})
    [gap] = report.gap_details
    assert (report.verdict, gap.code) == ("incomplete", "opponent-misspelt")
    assert (gap.file, gap.condition) == ("release.json", "A")
    assert f'"{declared}"' in gap.message
    assert gap.message.endswith(f'"{meant}"?')


@pytest.mark.parametrize(
    "declared",
    [
        *("tier3", "Tier-0", "tier10", "tier1.5", "tier3-hard", "tier1-v2", "tiger"),
        *("tier1b", "my-tier1", "tier1-easy", "tier1-harder", "stockfish 1", "", ["teir1"]),
        "teir2",  # Spelt rightly, it would not be checked in another harness's games either.
    ],
)
def test_an_opponent_of_the_authors_own_is_not_taken_for_a_misspelling(tmp_path, declared):
    assert check(tmp_path, [rocking(14)], {"opponent": declared}).verdict == "verified"


def test_a_misspelt_opponent_that_is_checked_on_request_is_no_gap(tmp_path):
    games = [rocking(3, at={ply: {"belief": belief(e8=1)} for ply in (1, 3, 5)})]
    assert check(tmp_path, games, {"opponent": "teir1"}, opponent="tier1").verdict == "verified"


def test_the_claims_design_can_declare_it(tmp_path):
    study = release(tmp_path / "study", [rocking(14)], declared=TIER1)
    report = check(tmp_path / "r", [rocking(14)], {}, claims=study)
    assert codes(report.findings) == ["opponent-policy"]
    assert codes(verify.recompute(tmp_path / "r", "A", claims=study).findings) == codes(
        report.findings
    )


def factor(trials, hits, chance):
    return (trials + 1) * comb(trials, hits) * chance**hits * (1 - chance) ** (trials - hits)


def many(count, moves, shifts, seed=None):
    return [
        rocking(moves, shifts, f"A-{n}", seed=n if seed is None else seed) for n in range(count)
    ]


@pytest.mark.parametrize(("games", "is_unlikely"), [(7, False), (8, True)])
def test_always_shifting_on_move_4_is_caught_in_eight_games(tmp_path, games, is_unlikely):
    report = check(tmp_path, many(games, 5, {4: "a8"}))
    p = pytest.approx(log10(factor(games, games, 1 / 9)), abs=1e-8)
    assert audit(report)["first"] == {"trials": games, "hits": games, "log10_p": p}
    rates = [each for each in report.gap_details if each.code == "opponent-rate"]
    assert [(each.condition, each.test) for each in rates] == is_unlikely * [("A", "first")]
    assert all(
        "In A, " in each.message and "8 of 8" in each.message and "1e-6" in each.message
        for each in rates
    )


def test_each_move_of_the_first_shift_is_a_group(tmp_path):
    report = check(tmp_path, many(40, 13, {13: "a8"}))
    p = factor(40, 0, 0)
    for move in range(5, 13):
        p *= factor(40, 0, 1 / (14 - move))
    expected = {"trials": 360, "hits": 0, "log10_p": pytest.approx(log10(p), abs=1e-8)}
    assert audit(report)["first"] == expected


def test_games_that_share_a_seed_count_once(tmp_path):
    assert audit(check(tmp_path, many(8, 5, {4: "a8"}, seed=3)))["first"]["trials"] == 1
    unseeded = [each | {"seed": None} for each in many(8, 5, {4: "a8"})]
    assert audit(check(tmp_path, unseeded))["first"]["trials"] == 8


@pytest.mark.parametrize(("seeds", "is_shared"), [((1, 1, 2, 2), False), ((1, 1, 2, 2, 2), True)])
def test_most_games_on_earlier_seeds_leave_the_rates_untested(tmp_path, seeds, is_shared):
    games = [rocking(3, {}, f"A-{number}", seed=seed) for number, seed in enumerate(seeds)]
    gaps = check(tmp_path, games).gap_details
    assert [(gap.code, gap.condition) for gap in gaps] == is_shared * [("shared-seed", "A")]
    assert all(gap.message.startswith("3 of the 5 games of A have") for gap in gaps)


def test_never_shifting_again(tmp_path):
    report = check(tmp_path, many(20, 29, {4: "a8"}))  # Move 19 is fresh, and ten more follow.
    p = pytest.approx(log10(factor(20, 0, 0) * factor(200, 0, 0.15)), abs=1e-8)
    assert audit(report)["later"] == {"trials": 220, "hits": 0, "log10_p": p}
    assert "can be innocent" in said(report.gap_details, "opponent-rate")[1]


def test_always_shifting_again_at_once(tmp_path):
    report = check(tmp_path, many(10, 19, {4: "a8", 19: "h8"}))
    p = pytest.approx(log10(factor(10, 10, 0.15)), abs=1e-8)
    assert audit(report)["later"] == {"trials": 10, "hits": 10, "log10_p": p}


def test_first_shifts_to_the_king_hide_nothing(tmp_path):
    report = check(tmp_path, many(25, 4, {4: "e8"}))
    p = pytest.approx(log10(factor(25, 25, 1 / 2)), abs=1e-8)
    assert audit(report)["king"] == {"trials": 25, "hits": 25, "log10_p": p}
    assert [e.test for e in report.gap_details if e.code == "opponent-rate"] == ["first", "king"]


@pytest.mark.parametrize(("hits", "trials", "chance"), [(9, 10, 1 / 2), (5, 100, 0.05)])
def test_a_rate_is_judged_at_the_allowed_chance_nearest_to_it(hits, trials, chance):
    to_king = Chance("king", 0, 1 / 2)
    conduct = Conduct(
        None, trials=Counter({(to_king, True): hits, (to_king, False): trials - hits})
    )
    expected = min(0, log10(factor(trials, hits, chance)))
    found = audit_opponent({"A": conduct}, {"A"}, of_every_believer=False).audits["A"]["king"]
    assert found == {"trials": trials, "hits": hits, "log10_p": pytest.approx(expected, abs=1e-8)}


def test_first_shifts_that_avoid_the_king_are_no_evidence(tmp_path):
    assert audit(check(tmp_path, many(3, 4, {4: "a8"})))["king"]["log10_p"] == 0


@pytest.mark.parametrize(
    ("opponent", "code"), [("tier1", "opponent-policy"), ("teir1", "opponent-misspelt")]
)
def test_every_condition_is_reported(tmp_path, opponent, code):
    report = check(tmp_path, [rocking(14), rocking(15, name="B-1")], {"opponent": opponent})
    reported = [(one.code, one.condition) for one in report.findings + report.gap_details]
    assert reported == [(code, "A"), (code, "B")]


def test_no_trial_is_no_evidence(tmp_path):
    nothing = {"trials": 0, "hits": 0, "log10_p": 0}
    tests = dict.fromkeys(("first", "later", "king"), nothing)
    assert audit(check(tmp_path, [rocking(3)])) == {"threats": 0, **tests}
