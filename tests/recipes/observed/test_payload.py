import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recipes.observed.responses import EXACT_JSON, MAX_DEPTH, find_payload, search_payload

ONE = '{"candidates": [1]}'
TWO = '{"candidates": [2]}'


def by_definition(raw):
    payload, position = None, 0
    while (position := raw.find("{", position)) >= 0:
        try:
            found, position = EXACT_JSON.raw_decode(raw, position)
        except ValueError:
            position += 1
        else:
            payload = found if "candidates" in found else payload
    return payload


@pytest.mark.parametrize(
    ("raw", "candidates"),
    [
        (f"Here:\n```json\n{ONE}\n```", [1]),
        (f"{ONE} or rather {TWO}", [2]),
        (f'{ONE} {{"move": "e2e4"}}', [1]),
        (f"{{answer: {ONE}}}", [1]),
        (f'{{"answer": {ONE}', [1]),
        (f"[{ONE}]", [1]),
        (f"{ONE} or {TWO[:-1]}", [1]),
        (f"cut inside an emoji \ud83d {ONE}", [1]),
        ('{"note": "\\ud83d", "candidates": [1]}', [1]),
        ('{"candidates": [' + "9" * 5000 + "]}", [float("inf")]),
    ],
)
def test_the_last_object_with_candidates_is_the_payload(raw, candidates):
    assert find_payload(raw)["candidates"] == candidates


@pytest.mark.parametrize(
    "raw",
    [
        "",
        "The king.",
        f'{{"answer": {ONE}}}',
        '{"candidates": [NaN]}',
        '{"candidates": [1],}',
        "{}",
    ],
)
def test_some_responses_have_no_payload(raw):
    assert find_payload(raw) is None


@pytest.mark.slow
@pytest.mark.parametrize("piece", ["{", '{"a":', '{"x', '{"a":[', '{"{"'])
def test_a_mebibyte_of_unclosed_braces_is_searched_to_its_end(piece):
    assert find_payload(piece * ((1 << 20) // len(piece)) + "\n" + ONE) == {"candidates": [1]}


def test_an_object_past_the_limit_of_depth_is_passed_over():
    def nested(depth):
        return f'{ONE} {{"candidates": {"[" * (depth - 1)}{"]" * (depth - 1)}}}'

    assert find_payload(nested(MAX_DEPTH)) != json.loads(ONE)
    assert find_payload(nested(MAX_DEPTH + 1)) == json.loads(ONE)


PIECES = [
    *'{}[]:,"\\ \n',
    '{"candidates":',
    '{"a":',
    '"a"',
    "1",
    "-0.5e3",
    "01",
    "null",
    "NaN",
    ONE,
]


@pytest.mark.slow
@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_the_linear_search_equals_its_definition(raw):
    assert find_payload(raw) == by_definition(raw)
    assert find_payload(f"{TWO} {raw}") == by_definition(f"{TWO} {raw}")


NESTED = st.sampled_from([1, MAX_DEPTH - 1, MAX_DEPTH, 300, 1100]).map(lambda n: "[" * n + "]" * n)
INTEGERS = st.sampled_from([2**63, 2**64, -(2**63), 10**30, 10**350]).flatmap(
    lambda edge: st.integers(edge - 2, edge + 2).map(str)
)
FLOATS = st.from_regex(r"-?[0-9]\.[0-9]{1,25}e-?[0-9]{1,3}", fullmatch=True)


@pytest.mark.slow
@settings(max_examples=300)
@given(NESTED | INTEGERS | FLOATS | st.text().map(json.dumps), st.sampled_from(["", "So: ", "{"]))
def test_the_shortcut_for_one_object_gives_what_the_search_gives(value, before):
    raw = f'{before}{{"candidates": {value}}}'
    assert repr(find_payload(raw)) == repr(search_payload(raw, "candidates"))


def test_empty_objects_and_lists_of_numbers_are_json_in_a_longer_response():
    raw = '{ {"candidates": [1, 2], "a": {}} {"candidates": [3], 4}'
    assert find_payload(raw)["candidates"] == [1, 2]
