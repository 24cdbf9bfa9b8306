"""The recipe `design`, on pairs of conditions."""

from recipes.observed.corpus import Condition, Corpus
from recipes.paper.design import compare, compare_configs


def test_differences_in_both_groups_add_up():
    x, y = ({"identifier": "m", "instrument": {"a": n}, "inference": {"b": n}} for n in (1, 2))
    assert compare_configs(x, y)["question"] == "sensitivity"


def test_hunks_need_both_rules_documents_and_count_each_run_once():
    def hunks(x, y):
        sides = (Condition(Corpus.joined([]), rules_lines=lines) for lines in (x, y))
        return compare(*sides)["rules_hunks"]

    assert hunks([b"a", b"b", b"c", b"d"], [b"x", b"y", b"c", b"z"]) == 2
    assert hunks([b"a"], None) is hunks(None, [b"a"]) is None
