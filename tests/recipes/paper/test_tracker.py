"""The tracker's memory, against a search over every way in which the opponent may have shifted."""

import copy
import random

import pytest

from recipes.catalogue import RECIPES
from recipes.observed.corpus import Corpus, ReplayedGame, observe_decision, observe_outcome
from recipes.observed.responses import WELL_FORMED, Belief
from recipes.paper.tracker import tracker_squares
from recipes.quantity import parse_quantity
from replay.board import SQUARES, is_king_attacked, squares_of
from replay.fen import parse_fen
from replay.game import Ending, Game
from replay.moves import legal_moves
from replay.refusals import IllegalMove
from replay.rules import Rules
from replay.uci import parse_uci
from tests.builders import play, play_on

# White is the model and Black the opponent. Few pieces keep the search small.
CASTLING = "r3k2r/8/8/8/8/8/6PP/1NB3KN w kq -"
CORNERED = "k7/p7/P7/8/8/8/6PP/1Q4K1 w - -"


def branch(game):
    """A copy that can be played on. It forgets repetitions, which no shift affects."""
    other = copy.copy(game)
    other.sides = {color: copy.copy(side) for color, side in game.sides.items()}
    for side in other.sides.values():
        side.clues = copy.copy(side.clues)
    other.mover, other.waiting = other.sides[game.mover.color], other.sides[game.waiting.color]
    other._occurrences = {}
    return other


def take_turn(game, shift, move):
    if shift is not None:
        game.shift(shift)
    if move is None:
        game.play_pass()
    else:
        game.play(move)


def after_turn(worlds, move):
    """The games in which Black's hidden shifts, whatever they were, let play go on past `move`."""
    found = {}
    for world in worlds:
        may_shift = world.mover.color == "black" and world.mover.may_shift
        for shift in [None, *(squares_of(world.position.board, "black") if may_shift else [])]:
            game = branch(world)
            try:
                take_turn(game, shift, move)
            except IllegalMove:
                continue
            if game.ending is None:
                black = game.sides["black"]
                found[black.regent, max(black.shift_from, black.moves)] = game
    return list(found.values())


def choose_turn(generator, game, castles_from):
    """A random turn that often shifts and gives clues. Black keeps a right to castle for a time."""
    position, side, shift = game.position, game.mover, None
    king = position.board.find("k")
    if side.color == "black" and side.may_shift and generator.random() < 0.5:
        others = [square for square in squares_of(position.board, "black") if square != king]
        shift = king if side.mode == "regent" and king >= 0 else generator.choice(others or [king])
    mode = side.mode if shift is None else "king" if shift == king else "regent"

    def appeal(move):
        after = position.after(move)
        if position.is_castling(move):
            return 9 if side.moves >= castles_from else -9
        loses_rights = position.castling and not after.castling
        ends_game = position.captured_square(move) == game.waiting.regent
        takes = position.captured_square(move) is not None
        checks = is_king_attacked(after.board, "black")
        cost = 3 * bool(loses_rights) + 3 * ends_game + 0.2 * takes
        return generator.random() + 0.1 * checks - cost

    return shift, max(legal_moves(position, mode), key=appeal, default=None)


def compare_with_the_search(generator, fen, cooldown):
    """Play one game, and return the plies at which only the memory ruled the king out."""
    game = Game(Rules.from_readings({"cooldown": cooldown}, max_plies=90), parse_fen(fen))
    worlds, castles_from, remembered = [branch(game)], generator.choice([0, 8, 19, 25]), []
    while True:
        shift, move = choose_turn(generator, game, castles_from)
        try:
            take_turn(game, shift, move)
        except IllegalMove:  # It is checkmated, and has not shifted out of it.
            return remembered
        if game.ending is not None:
            return remembered
        worlds = after_turn(worlds, move)
        if game.mover.color == "white":
            board, black = game.position.board, game.waiting
            public = board, "black", black.moves, black.just_castled
            possible = tracker_squares(*public, game.is_waiting_king_ruled_out())
            searched = {world.waiting.regent for world in worlds}
            assert black.regent in searched <= set(possible)
            assert (board.find("k") in possible) == (board.find("k") in searched)
            if possible != tracker_squares(*public):
                remembered.append(game.plies)


@pytest.mark.slow
@pytest.mark.parametrize("cooldown", ["15", "16"])
def test_the_memory_rules_out_the_king_exactly_where_the_search_does(cooldown):
    generator, remembered = random.Random(cooldown), []
    for fen in [CASTLING, CASTLING, CORNERED] * 10:
        remembered += compare_with_the_search(generator, fen, cooldown)
    # Past ply 40, only a castling or a stalemate can have dated the shift.
    assert min(remembered) < 40 < max(remembered)


def test_a_pass_in_stalemate_dates_the_next_shift_as_a_castling_does():
    game = play("h2h3 a8b8 h3h4 b8a8 h4h5 a8b8 g2g3 b8a8", CORNERED.replace("1Q4K1", "3Q2K1"))
    play_on(game, "d1b1 0000 b1e4 a7>a8b8")
    assert not game.is_waiting_king_ruled_out()  # It could have stepped out of check as a king.
    play_on(game, "e4b4 b8b7")
    assert game.is_waiting_king_ruled_out()
    assert game.waiting.clues.change_from == 4 + 15


@pytest.mark.parametrize(("memory", "pieces"), [("no", 15), ("yes", 14)])
def test_the_option_keeps_a_king_out_after_the_check_has_gone(memory, pieces):
    game = play("e2e4 a7a6 a2a3 b7b6 b2b3 f7f5 d1h5 h8>c7c6 h5f5 c6c5")
    move, belief = parse_uci("f5c5"), Belief(WELL_FORMED, {SQUARES["h8"]: 1})
    decision = observe_decision(game, move, belief, (), True, False)
    outcome = observe_outcome(game, Ending("unfinished"), "white", decisions=1)
    corpus = Corpus.from_games([ReplayedGame.of("A-1", outcome, [decision], [belief])])
    options = parse_quantity("tracker", "A", {"memory": memory}, "delta").options
    assert RECIPES["tracker"].select(corpus, options)["p"].tolist() == [1 / pieces]
