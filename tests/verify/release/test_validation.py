"""What is said of a logged game whose keys or shape are wrong."""

import json

import pytest

from tests.builders import game
from verify.release.validation import InvalidJson, all_faults, foreign_keys, parse_with_slips


def parse(logged):
    return parse_with_slips(json.dumps(logged).encode(), "A")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"Shift": "e2"}, '"Shift" in a ply was ignored. Did you mean "shift"?'),
        ({"belief": {"Raw": ""}}, '"Raw" in a belief was ignored. Did you mean "raw"?'),
        ({"probes": [{"ordre": 1}]}, '"ordre" in a probe was ignored. Did you mean "order"?'),
    ],
)
def test_a_misspelt_key_is_found_in_any_part_of_a_game(keys, message):
    _, ignored = parse(game(at={1: keys}))
    assert [key.message for key in ignored] == [message]


@pytest.mark.parametrize("key", ["config", "revisions"])
def test_settings_that_are_nested_too_deeply_are_refused(key):
    nested = json.loads('{"a":' * 101 + "1" + "}" * 101)
    with pytest.raises(InvalidJson, match="limit of 100 levels"):
        parse(game(**{key: nested}))


def test_a_seed_past_64_bits_keeps_every_digit():
    assert parse(game(seed=2**64 + 1))[0]["seed"] == 2**64 + 1


def test_a_game_that_does_not_fit_the_schema_is_refused_with_the_place():
    with pytest.raises(InvalidJson, match=r'^plies\[0\]\.ply is "1", but must be of type integer'):
        parse(game(at={1: {"ply": "1"}}))


@pytest.mark.parametrize(
    ("document", "faults"),
    [
        ({}, ['has no "games".']),
        ({"games": 1, "sede": 1}, ['has the unknown key "sede". Did you mean seed?']),
    ],
)
def test_a_missing_or_unknown_key_is_named(document, faults):
    shape = {
        "properties": {"games": {}, "seed": {}},
        "required": ["games"],
        "additionalProperties": False,
    }
    found = [sentence for _, sentence in all_faults(document, shape)]
    assert found == [f"The top level {fault}" for fault in faults]


def test_keys_are_foreign_only_in_a_belief_that_has_nothing_to_read():
    assert foreign_keys({"guess": "e8", "truncated": False}) == ["guess"]
    assert foreign_keys({"guess": "e8", "raw": ""}) == []
