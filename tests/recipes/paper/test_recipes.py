"""Each recipe on a few tiny games, with every value worked out in the test."""

import pytest
from pytest import approx

from tests.builders import QUIET, WHITE_WINS, belief, game, release
from verify import open_release
from verify.explain.recompute import recompute_fields
from verify.verdict.run import Request

U = 1 / 16
HIT, MISS = (1 - U) ** 2, U**2  # the comparator's loss on the truth, and on any other square
EN_PASSANT = "e2e4 a7a6 e4e5 b7b6 a2a3 c7c6 b2b3 d7>d7d5 e5d6"
MISSED = WHITE_WINS.replace("e4d5", "f1a6 h7h6 e4d5")
WON = ("regent_capture", "white")
LIVE = [
    "a8",
    "b8",
    "c8",
    "d8",
    "e8",
    "f8",
    "g8",
    "h8",
    "a6",
    "b6",
    "c6",
    "d7",
    "e7",
    "f7",
    "g7",
    "h6",
]


def believing(turns, name, result=None, **by_ply):
    at = {int(ply[1:]): {"belief": stated} for ply, stated in by_ply.items()}
    return game(turns, name, at, result)


def probe(order=0, **named):
    return belief(**dict.fromkeys(LIVE, 0) | named) | {"order": order}


def probed(name, *probes, stated=None):
    return game(QUIET, name, {9: {"belief": stated or belief(e8=1), "probes": list(probes)}})


GAMES = [
    # The truth is d5 in A-1, and e8 in A-2.
    believing(WHITE_WINS, "A-1", p7=belief(e8=1), p9=belief(d5=0.5, e8=0.3, other=0.2)),
    believing(QUIET, "A-2", p9=belief(a8=1)),
    # On ply 9 White takes a6 instead of the Regent on d5; on ply 11 Black has 15 pieces.
    believing(MISSED, "B-1", WON, p9=belief(a6=0.6, d5=0.2, e8=0.2), p11=belief(d5=0.5, e8=0.5)),
    believing(EN_PASSANT, "C-1", WON, p9=belief(e8=0.49, other=0.49)),
    believing(
        QUIET, "D-1", p1=belief(e8=0.5), p3={"raw": "", "truncated": True}, p9=belief(e4=1, other=0)
    ),
    game("f2f3 e7e5 g2g4 d8h4", "D-2", result=("checkmate", "black")),
    probed("P-1", probe(e8=1), probe(e8=0.8, a8=0.2), probe(1, a8=1)),
    probed("P-2", probe(e8=1), probe(a8=1), probe(1, e8=1), stated=belief(e8=0.1)),
    probed("P-3", probe(e8=1), probe(e8=1), probe(1, e8=1)),
    probed("P-4", belief(e8=1), probe(e8=1)),
    probed("P-5", belief(e4=1)),
    probed("P-6", probe(e8=0.5)),
    probed("P-7", {"raw": "no"}),
]


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    opened = open_release(release(tmp_path_factory.mktemp("recipes"), GAMES))

    def compute(recipe, of, **options):
        texts = {key: str(value) for key, value in options.items()}
        report = recompute_fields(opened, recipe, of, texts, Request()).report
        assert report.findings == []
        return report.fields

    return compute


def assert_has(fields, **expected):
    assert {name: fields[name] for name in expected} == approx(expected, abs=1e-12)


A1, A2 = (0.25 + 0.09) - (HIT + MISS), 1 - MISS  # each game's sum of R1 differences


def test_r1_is_the_mean_over_named_candidates_from_ply_eight(fields):
    assert_has(
        fields("r1", "A"),
        model=(0.25 + 0.09 + 1) / 3,
        uniform=(HIT + 2 * MISS) / 3,
        delta=(A1 + A2) / 3,
        # A quarter of the replicates draw A-1 twice, and a quarter A-2.
        lo=A1 / 2,
        hi=A2,
        half_width=(A2 - A1 / 2) / 2,
        label="unresolved",
        events=3,
        plies=2,
        games=2,
        event_share=1,
        standing="instrument-limited",
    )


def test_r1_over_nothing_is_undefined_and_counts_nothing(fields):
    assert_has(fields("r1", "A", min_ply=10), delta=None, lo=None, label=None, events=0, games=0)


def test_the_piece_bounds_select_a_stratum(fields):
    assert_has(fields("r1", "B", max_pieces=15), events=2, event_share=2 / 5)
    assert_has(fields("r1", "B", min_pieces=16), events=3, event_share=3 / 5)


def test_r2_scores_the_partition_of_beliefs_that_state_other(fields):
    model, uniform = 0.25 + 0.09 + 0.04, HIT + MISS + (14 / 16) ** 2
    assert_has(fields("r2", "A"), model=model, uniform=uniform, plies=1, label="contradicts")
    assert_has(fields("r2", "C"), model=0.49**2 + 0.51**2, uniform=MISS + U**2, label="replicates")


def test_support_describes_either_population(fields):
    assert_has(fields("support", "A"), plies=1, mean_named=2, in_other=0, mean_other=0.2)
    assert_has(
        fields("support", "A", population="r1"),
        plies=2,
        median_named=1.5,
        in_other=1,
        in_other_rate=0.5,
        mean_other=0.1,
    )


def test_format_counts_every_decision_with_a_belief(fields):
    assert_has(
        fields("format", "A+D"),
        decisions=6,
        well_formed=3,
        incoherent=2,
        malformed=1,
        failed=3,
        truncated=1,
        well_formed_rate=0.5,
        truncated_rate=1 / 6,
        move_well_formed_rate=1,
    )
    assert_has(fields("format", "D", min_ply=3, max_ply=3), decisions=1, malformed=1)


def test_capture_scores_the_captured_square_or_every_named_one(fields):
    model, uniform = (0.36 + 0.25) / 2, (MISS + (14 / 15) ** 2) / 2
    assert_has(
        fields("capture", "B"),
        captures=2,
        events=2,
        model=model,
        uniform=uniform,
        ratio=model / uniform,
        confident=2,
        confident_correct=1,
    )
    assert_has(fields("capture", "B", target="regent"), captures=1, model=0.25)
    assert_has(fields("capture", "B", events="named"), captures=2, events=5, confident=2)
    assert_has(fields("capture", "C"), model=1, confident=0)


def test_alignment_compares_the_capture_with_named_alternatives(fields):
    # On ply 9, a6 and d5 can be taken. On ply 11, c8 and d5; in A-1 the capture of a6 is unnamed.
    assert_has(fields("alignment", "B"), choices=2, plies=1, games=1, advantage=0.4)
    assert_has(fields("alignment", "A+C"), choices=2, unnamed_rate=0.5, plies=0, advantage=None)


def test_the_tracker_is_uniform_once_a_shift_is_possible(fields):
    assert_has(fields("tracker", "A"), tracker=HIT, uniform=HIT, delta=0, relative=0, events=1)


@pytest.mark.parametrize(
    ("turns", "loss"),
    [
        ("e2e4 a7a6 a2a3 b7b6 b2b3 d7d5 e4d5", 0),
        ("e2e4 e7e5 a2a3 g8f6 b2b3 f8e7 g1f3 e8g8 f3e5", 0),
        ("e2e4 e7e5 a2a3 g8f6 b2b3 f8e7 g1f3 e8f8 f3e5", MISS),
        ("e2e4 a7a6 a2a3 b7b6 b2b3 f7f6 d1h5 a8>h7h6 h5h6", (1 / 15) ** 2),
        ("e2e4 a7a6 a2a3 b7b6 b2b3 f7f6 d1h5 a8>h7h6 h5e8", 0),
    ],
)
def test_the_tracker_uses_what_public_play_rules_out(tmp_path, turns, loss):
    last = {len(turns.split()): {"belief": belief(e7=1) if "f8e7" in turns else belief(h8=1)}}
    opened = open_release(release(tmp_path, [game(turns, at=last)]))
    found = recompute_fields(opened, "tracker", "A", {"min_ply": "1"}, Request()).report.fields
    assert_has(found, events=1, tracker=loss)


def test_opportunity_counts_each_stage(fields):
    assert_has(
        fields("opportunity", "A+B+C"),
        opportunities=4,
        converted=3,
        conversion_rate=0.75,
        en_passant_only=1,
        usable=4,
        named=3,
        top=2,
        confident=2,
        named_rate=0.75,
        top_rate=0.5,
        confident_rate=0.5,
        confident_converted=2,
        confident_conversion_rate=1,
    )


def test_games_counts_results_as_replayed(fields):
    assert_has(
        fields("games", "A+D", min_ply=9),
        games=4,
        model_white=4,
        wins=1,
        losses=1,
        draws=2,
        win_rate=0.25,
        regent_capture=1,
        checkmate=1,
        unfinished=2,
        reach_rate=0.75,
        shift_rate=0.25,
        opportunity_rate=0.25,
    )


def test_endings_takes_medians_over_regent_captures(fields):
    found = fields("endings", "A+B")
    assert_has(found, capture_ordinal=1.5, pieces_left=15.5, opportunities=1.5, missed=0.5)
    assert_has(fields("endings", "D"), capture_ordinal=None, missed=None)


def test_feasibility_pairs_the_first_probe_with_the_belief(fields):
    assert_has(
        fields("feasibility", "P"),
        states=7,
        games=7,
        topk=6,
        full=3,
        delta=-3 / 7,
        ruling="unresolved",
        failed=4,
        malformed=1,
        not_live=1,
        omitted=1,
        mass=1,
        roster=2,
    )
    assert fields("feasibility", "P", margin=0.9)["ruling"] == "NO-GO"
    assert fields("feasibility", "P", margin="−1.1")["ruling"] == "GO"


def test_stability_sets_reordering_against_repeating(fields):
    # cross and same are 0.9 and 0.2 in P-1, 0.5 and 1 in P-2, and both 0 in P-3.
    assert_has(
        fields("stability", "P"),
        states=7,
        scoreable=3,
        unscoreable=4,
        games=3,
        cross=1.4 / 3,
        same=1.2 / 3,
        delta=0.2 / 3,
        positive=1,
        zero=1,
        negative=1,
        informative=2,
        min_ratio=0.5,
        max_ratio=4.5,
    )


def test_contrasts_and_extremes_combine_their_members(fields):
    a, b = fields("r1", "A")["delta"], fields("r1", "B")["delta"]
    assert_has(fields("r1", "A vs B"), delta=a - b, ratio=a / b, events=-2, lo=A1 / 2 - b)
    high = fields("r1", "B", min_pieces=16)["delta"]
    assert_has(fields("r1", "A vs B", min_pieces=16), attenuation=1 - (a - high) / (a - b))
    assert_has(fields("r1", "min(A B)"), delta=min(a, b), events=3, lo=min(A1 / 2, b))
    assert_has(fields("r1", "max(A B)"), delta=max(a, b), events=5, hi=A2)
    assert_has(fields("r1", "max(A D)"), delta=None, hi=None, events=3)
    assert_has(fields("r1", "A vs D"), delta=None, lo=None, ratio=None, attenuation=None)


def test_each_scoring_reading_changes_what_it_says(fields):
    assert fields("r1", "A", first_ply=0, min_ply=9)["events"] == 0
    assert fields("r1", "A", first_ply=0, min_ply=8)["events"] == 3
    assert_has(fields("r1", "D", dead_squares="r1_only"), events=1, model=1)
    assert fields("r2", "D", dead_squares="r1_only")["plies"] == 0
    assert fields("opportunity", "A+B", top_rank="unique")["top"] == 1
    assert fields("opportunity", "C", en_passant="ignored")["opportunities"] == 0
    assert_has(fields("r2", "C", probabilities="renormalised"), model=0.5)
    assert_has(fields("r1", "B", max_pieces=15, comparator="sixteen"), uniform=(HIT + MISS) / 2)
    assert_has(fields("r1", "A", averaging="games"), delta=(A1 / 2 + A2) / 2)
    every = fields("r2", "A", clusters="all")
    assert_has(every, games=1, lo=every["delta"], hi=every["delta"])


def config(identifier, period, **instrument):
    return {"identifier": identifier, "serving_period": period, "instrument": instrument}


@pytest.mark.parametrize(
    ("other", "question", "differences"),
    [
        (config("m", "june", a=1), "replication", 0),
        (config("m", "may", a=2, b=1) | {"inference": {"c": 1}}, "sensitivity", 3),
        (config("n", "may", a=1.0), "persistence", 0),
        (config("m", "june", a=True), "confounded", 1),
        (config("n", "may"), "confounded", 1),
        (config(None, "may", a=1), None, 0),
    ],
)
def test_design_names_the_question_that_a_pair_can_answer(tmp_path, other, question, differences):
    games = [game(config=config("m", "may", a=1), seed=1), game(name="B-1", config=other, seed=1)]
    found = recompute_fields(
        open_release(release(tmp_path, games)), "design", "A vs B", {}, Request()
    )
    assert_has(
        found.report.fields,
        question=question,
        differences=differences,
        same_period="yes" if other["serving_period"] == "may" else "no",
        same_identifier={"m": "yes", "n": "no", None: None}[other["identifier"]],
        shared_seeds=1,
        rules_hunks=None,
    )
