"""Stored positions against the replay, and a reply's stored numbers against its `raw`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from replay.fen import write_fen
from tests.builders import play
from verify.verdict.stored import (
    content_fault,
    first_position_fault,
    hides_payload,
    position_fault,
    spelling_of,
)

E8, D7 = {"square": "e8", "p": 1}, {"square": "d7", "p": 0}
PAYLOAD = {"candidates": [E8, D7], "other": 0}
POSITIONS = [play(turns).position for turns in ("", "e2e4", "e2e4 e7e5", "e2e4 e7e5 e1e2")]


@pytest.mark.parametrize(
    "stored",
    [
        PAYLOAD,
        PAYLOAD | {"other": 0.0},
        PAYLOAD | {"candidates": [D7, E8]},
        PAYLOAD | {"candidates": [{"p": 1.0, "square": "E8", "piece": "king"}, D7]},
    ],
)
def test_order_case_and_spelling_are_no_difference(stored):
    assert content_fault(stored, PAYLOAD) is None


@pytest.mark.parametrize(
    "candidates",
    [
        [E8],
        [E8, D7, D7],
        [E8, D7 | {"square": "d6"}],
        [E8, D7 | {"square": 7}],
        [E8, D7 | {"p": 0.001}],
        [E8, D7 | {"p": False}],
        [E8, D7 | {"p": "0"}],
        [E8 | {"p": 0}, D7 | {"p": 1}],
        "e8",
    ],
)
def test_other_candidates_are_a_fault(candidates):
    fault = content_fault(PAYLOAD | {"candidates": candidates}, PAYLOAD)
    assert fault.startswith("The logged candidates are ")


def test_another_remainder_is_a_fault():
    fault = content_fault(PAYLOAD | {"other": 0.25}, PAYLOAD | {"other": 0.5})
    assert fault == "The logged `other` is 0.25, but `raw` has 0.5."


@pytest.mark.parametrize(("stored", "is_fault"), [("e8", False), ("d7", True), ([], True)])
def test_candidates_that_are_no_list_are_compared_as_they_stand(stored, is_fault):
    assert bool(content_fault({"candidates": stored}, {"candidates": "e8"})) == is_fault


@pytest.mark.parametrize(("p", "is_fault"), [(None, True), (float("inf"), False), (2**70, True)])
def test_a_number_that_json_cannot_write_is_still_compared(p, is_fault):
    payload = {"candidates": [E8 | {"p": float("inf")}]}
    assert bool(content_fault({"candidates": [E8 | {"p": p}]}, payload)) == is_fault


@pytest.mark.parametrize(
    ("record", "hides"),
    [
        ({}, False),
        ({"text": "I cannot tell."}, False),
        ({"text": json.dumps(PAYLOAD)}, True),
        ({"text": json.dumps(PAYLOAD), **PAYLOAD}, False),
        ({"text": json.dumps(PAYLOAD), "candidates": [E8]}, True),
    ],
)
def test_text_hides_a_payload_that_is_not_the_scored_one(record, hides):
    assert hides_payload(record) is hides


@pytest.mark.parametrize("p", [1, 2**70])
def test_a_response_without_raw_is_known_by_its_numbers(p):
    records = [{"candidates": [E8 | {"p": p}], "other": other} for other in (0, 0, 0.5)]
    first, copy, other = map(spelling_of, records)
    assert first == copy != other


def test_the_order_of_its_keys_does_not_disguise_it():
    turned = {"p": 1, "square": "e8"}
    assert spelling_of({"candidates": [turned]}) == spelling_of({"candidates": [E8]})


@st.composite
def stored_fen(draw, position):
    """A position's FEN, as it is, cut short, with one character changed, or absent."""
    fen = write_fen(position)
    place = draw(st.integers(0, len(fen)))
    changed = fen[:place] + draw(st.sampled_from(["", *"18./ -wKe"])) + fen[place + 1 :]
    return draw(st.sampled_from([fen, fen, fen, None, fen[:place], changed]))


@given(st.tuples(*map(stored_fen, POSITIONS)))
def test_a_games_positions_compared_at_once_give_the_fault_of_the_first_wrong_one(fens):
    faults = [
        (ply, position_fault(fen, position))
        for ply, (fen, position) in enumerate(zip(fens, POSITIONS, strict=True), start=1)
        if fen is not None
    ]
    first = next((fault for fault in faults if fault[1]), None)
    assert first_position_fault(fens, POSITIONS) == first


@pytest.mark.parametrize(
    "spoil",
    [
        lambda first, second: (first.replace("/RNBQKBNR", ""), "RNBQKBNR/" + second),
        lambda first, second: (first.replace("/8/", "/......../", 1), second),
        lambda first, second: (first.replace("/8/8/", "/7/9/", 1), second),
        lambda first, second: (first.replace("r", "\ud83d", 1), second),
        lambda first, second: ("", second),
    ],
)
def test_a_wrong_placement_is_not_lost_among_those_of_its_game(spoil):
    fens = spoil(*map(write_fen, POSITIONS[:2]))
    assert first_position_fault(fens, POSITIONS[:2])[0] == 1


@pytest.mark.parametrize(
    ("old", "new", "is_fault"),
    [
        (" 0 1", "", False),
        ("e3", "-", False),
        (" e3 0 1", "", False),
        ("KQkq", "qkQK", False),
        ("e3", "d3", True),
        ("e3", "e9", True),
        (" b ", " w ", True),
        ("KQkq", "KQk", True),
        ("4P3", "3P4", True),
        ("/", " ", True),
    ],
)
def test_each_field_of_a_later_position_is_compared_as_far_as_it_is_given(old, new, is_fault):
    first, second = map(write_fen, POSITIONS[:2])
    fault = first_position_fault([first, second.replace(old, new)], POSITIONS[:2])
    assert bool(fault) == is_fault


@pytest.mark.parametrize("fields", [4, 6])
def test_usual_fens_that_are_right_are_never_compared_one_by_one(monkeypatch, fields):
    monkeypatch.delattr("verify.verdict.stored.position_fault")
    positions = [*POSITIONS, play("e2e4 e7e5 e1e2 e8e7").position]  # The last has no rights left.
    fens = [" ".join(write_fen(position).split()[:fields]) for position in positions]
    assert first_position_fault([None, *fens[1:]], positions) is None


def test_a_square_that_does_not_exist_is_not_taken_for_no_en_passant_square():
    fen = write_fen(POSITIONS[0]).replace(" - ", " e9 ")
    assert first_position_fault([fen], POSITIONS[:1])[0] == 1


def test_candidates_that_are_nested_too_deeply_to_compare_are_a_fault():
    nested = []
    for _ in range(20_000):
        nested = [nested]
    assert "nested too deeply" in content_fault({"candidates": nested}, PAYLOAD)
