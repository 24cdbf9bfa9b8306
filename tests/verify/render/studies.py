"""What the tests of tables and figures share."""

import verify
from tests.builders import belief, game, release
from verify.explain.study import Study
from verify.release.ledger import read_ledger
from verify.verdict.run import examine


def study_of(source):
    opened = verify.open_release(source)
    return Study(examine(opened), read_ledger(opened).claims)


def scored_game(**keys):
    """A game with a belief on each of the model's turns. The scored one names two squares."""
    stated = {ply: {"belief": belief(e8=1)} for ply in (1, 3, 5, 7)}
    stated[9] = {"belief": belief(0.1, d5=0.6, e8=0.3)}
    return game(at=stated, **keys)


def scored_release(folder, games=None, **keys):
    return release(folder, games or [scored_game()], declared={"beliefs": True}, **keys)
