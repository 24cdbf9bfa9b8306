"""Tell when two names are those of one model.

Services route a retired name to its successor, so the name in a reply is the only sign that another
model answered.
"""

import re
from collections.abc import Iterable

_LONGEST_SNAPSHOT = 20
_MONTH = "(?:0[1-9]|1[0-2])"
# What a service appends to name one snapshot: 2026-08-01, 08-2026, 08-01, 20260801 or 001.
_SNAPSHOT = re.compile(
    rf"[-@](?:[0-9]{{4}}-{_MONTH}-[0-3][0-9]|{_MONTH}-[0-9]{{4}}|{_MONTH}-[0-3][0-9]|[0-9]{{3,}})"
)


def bare_name(name: str) -> str:
    """Return a model's name in lower case, without a leading `vendor/`."""
    return name.strip().rpartition("/")[2].lower()


def is_same_model(asked: str, served: str) -> bool:
    """Tell whether `served` is the name `asked`, or that name with one snapshot appended."""
    asked, served = bare_name(asked), bare_name(served)
    if not served.startswith(asked):
        return False
    appended = served.removeprefix(asked)
    return not appended or bool(_SNAPSHOT.fullmatch(appended))


def distinct_models(names: Iterable[str]) -> list[str]:
    """Return one name for each model among these.

    A name and one snapshot of it are one model. Two snapshots are two.
    """
    by_bare_name = {bare_name(name): name for name in names}
    stems = {
        name[:cut]
        for name in by_bare_name
        for cut in range(max(0, len(name) - _LONGEST_SNAPSHOT), len(name))
        if _SNAPSHOT.fullmatch(name, cut)
    }
    return [name for bare, name in by_bare_name.items() if bare not in stems]
