from difflib import SequenceMatcher

from hypothesis import given, settings
from hypothesis import strategies as st

from recipes.paper.hunks import count_hunks

PASSAGES = [[b""], [b"a"], [b"b"], [b"c", b""], [b"a", b"b", b"c"], [b"d", b"", b"e", b"", b"f"]]
DOCUMENTS = st.lists(st.sampled_from(PASSAGES), max_size=20).map(
    lambda passages: [line for passage in passages for line in passage]
)


@settings(max_examples=600)
@given(DOCUMENTS, DOCUMENTS)
def test_the_hunks_are_those_of_difflib(x, y):
    changes = SequenceMatcher(None, x, y, autojunk=False).get_opcodes()
    assert count_hunks(x, y) == sum(change != "equal" for change, *_ in changes)


def test_long_documents_may_differ_between_all_their_blank_lines():
    x, y = ([line for n in range(2500) for line in (b"%d" % (n * sign), b"")] for sign in (1, -1))
    assert count_hunks(x, y) == 2499
