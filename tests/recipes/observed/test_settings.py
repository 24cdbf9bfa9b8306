from recipes.observed.settings import ABSENT, changed_values, differing_keys, is_same


def test_each_changed_value_has_its_path():
    first = {"a": {"b": 1, "c": [1, 2], "d": 1}, "e": 2}
    second = {"a": {"b": True, "c": [1, 3], "d": 1.0}, "e": 2, "f": "new"}
    assert list(changed_values(first, second)) == [
        (("a", "b"), 1, True),
        (("a", "c"), [1, 2], [1, 3]),
        (("f",), None, "new"),
    ]


def test_a_missing_key_equals_a_null_unless_it_is_marked():
    first, second = {"a": {"b": None}}, {"a": {}}
    assert list(changed_values(first, second)) == []
    assert list(changed_values(first, second, ABSENT)) == [(("a", "b"), None, ABSENT)]
    assert list(changed_values(second, first, ABSENT)) == [(("a", "b"), ABSENT, None)]


def test_true_is_not_one_but_one_point_zero_is():
    assert is_same({"a": [1, {"b": 2.0}]}, {"a": [1.0, {"b": 2}]})
    assert not is_same({"a": [1, {"b": True}]}, {"a": [1, {"b": 1}]})
    assert differing_keys({"a": 1, "b": 1, "c": None}, {"b": True, "d": 0}) == ["a", "b", "d"]
    assert differing_keys("native", "compatible") == [""]
