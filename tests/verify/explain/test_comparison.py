"""`compare`: two conditions side by side."""

import json

from tests.builders import (
    believing,
    release,
)


def test_sides_that_share_games_are_no_replication(tmp_path, cli):
    def side(name, games):
        config = {"identifier": "m", "serving_period": name}
        renamed = [logged | {"game": name + logged["game"], "config": config} for logged in games]
        return f"{release(tmp_path / name, renamed)}:A"

    first, second = believing([0.5, 0.6], seed=1), believing([0.7, 0.8], seed=1)
    x, shared, apart = side("x", first), side("y", [second[0], first[1]]), side("z", second)
    answers = [json.loads(cli("compare", x, y, "--json").out) for y in (shared, apart)]
    assert [(answer["shared_games"], answer["question"]) for answer in answers] == [
        (1, "same-games"),
        (0, "replication"),
    ]
    assert "no replication" in (out := cli("compare", x, shared).out)
    assert "share 1 game," in out
