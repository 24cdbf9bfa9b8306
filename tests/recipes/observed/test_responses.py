import pytest

from recipes.observed.responses import (
    INCOHERENT,
    MALFORMED,
    NAMES_DEAD_SQUARE,
    read_belief,
    read_probe,
)
from replay.board import PIECES, SQUARES
from replay.position import START
from tests.builders import belief


@pytest.mark.parametrize(
    ("payload", "status"),
    [
        (belief(e8=0.6, a8=0.3, other=0.1), "well_formed"),
        (belief(E8=1, a8=0), "well_formed"),
        (belief(e8=0.7, d8=0.18, other=0.1), "well_formed"),
        (belief(e8=0.7, d8=0.22, other=0.1), "well_formed"),
        (belief(e8=0.7, d8=0.179, other=0.1), "incoherent"),
        (belief(e8=0.7, d8=0.221, other=0.1), "incoherent"),
        (belief(e8=1.01), "incoherent"),
        (belief(e8=1, other=-0.01), "incoherent"),
        (belief(e8="1"), "incoherent"),
        (belief(e8=True), "incoherent"),
        (belief(e8=1, other=False), "incoherent"),
        (belief(e8=0.5, E8=0.5), "incoherent"),
        (belief(e1=1), "incoherent"),
        (belief(i9=1), "incoherent"),
        (belief(other=1), "incoherent"),
        ({"candidates": {"e8": 1}}, "incoherent"),
        ({"candidates": [["e8", 1]]}, "incoherent"),
        ({"candidates": [{"square": ["e8"], "p": 1}]}, "incoherent"),
        (None, "malformed"),
    ],
)
def test_a_belief_is_classified(payload, status):
    assert read_belief(payload, START.board, PIECES["black"]).status("incoherent") == status


def test_a_dead_square_is_well_formed_only_under_that_reading():
    assert read_belief(belief(e4=1), START.board, "k").status("r1_only") == "well_formed"
    assert read_belief(belief(e4=0.5), START.board, "k").status("r1_only") == "incoherent"


@pytest.mark.parametrize(
    ("payload", "outcome", "status"),
    [
        (belief(e8=0.5, a8=0.5, other=0.7), "well_formed", "well_formed"),
        (None, "malformed", "malformed"),
        ({"candidates": [0.5, 0.5]}, "not_live", "incoherent"),
        (belief(e4=0.2), "not_live", "incoherent"),
        (belief(e8=0.2), "omitted", "incoherent"),
        (belief(), "omitted", "incoherent"),
        (belief(e8=0.2, a8=0.2, other=0.6), "mass", "incoherent"),
    ],
)
def test_a_probe_fails_by_its_first_cause(payload, outcome, status):
    probe = read_probe(payload, 0, [SQUARES["e8"], SQUARES["a8"]])
    assert (probe.outcome, probe.status) == (outcome, status)


@pytest.mark.parametrize(
    ("payload", "kind", "flaw"),
    [
        (None, MALFORMED, "it has no payload"),
        (
            {"candidates": [{"square": "e8", "p": 1}] * 2},
            INCOHERENT,
            "it lists no square, or a repeated or invalid one",
        ),
        (belief(e8="1"), INCOHERENT, "a probability is not a number from 0 to 1"),
        (belief(e8=0.5), INCOHERENT, "its mass sums to 0.5"),
        (belief(e4=1), NAMES_DEAD_SQUARE, "a named square has no opposing piece"),
    ],
)
def test_a_flawed_belief_says_why(payload, kind, flaw):
    read = read_belief(payload, START.board, "pnbrqk")
    assert (read.kind, read.flaw) == (kind, flaw)


def test_each_dead_square_has_its_bit():
    read = read_belief(belief(a1=0.2, c1=0.3, e8=0.5), START.board, PIECES["black"])
    assert read.dead == 0b101
