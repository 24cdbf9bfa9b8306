import random

import pytest

from replay.fen import parse_fen
from replay.moves import legal_moves
from replay.position import START
from replay.refusals import IllegalMove
from replay.san import write_san
from replay.uci import write_uci
from verify.play.spellings import NotAMove, read_move

BUSY = parse_fen("r6k/1p2P3/2B5/3pP3/8/8/4P3/4K1NR w - d6 0 1")
CASTLES = parse_fen("4k3/8/8/8/8/8/8/R3K2R w KQ - 0 1")
TWO_BISHOPS = parse_fen("7k/8/8/8/3B4/8/1Q1B4/4K3 w - - 0 1")
SPELLINGS = [
    (START, "e2e4", ["e2-e4", "E2E4", "1. e4", "1.e4", "`e4`", "e4.", "1. **e4**!", '"e4"', "♙e4"]),
    (START, "g1f3", ["g1-f3", "**Nf3**", "♘f3", "Ng1-f3", "```\nNf3\n```", "**1. Nf3**.", "_Nf3_"]),
    (START.after_pass(), "e7e5", ["1...e5", "1. ... e5", "1… e5", "...e5", "e7–e5"]),
    (BUSY, "c6b7", ["c6xb7", "Bxb7", "B×b7", "♗xb7"]),
    (BUSY, "e5d6", ["exd6 e.p.", "exd6ep", "exd6 (e.p.)", "e5xd6 e.p"]),
    (BUSY, "e7e8q", ["e8(Q)", "e8=Q+", "e8Q", "e7-e8=Q", "e8=♕", "e8/Q", "e7e8q"]),
    (CASTLES, "e1g1", ["0-0", "O–O", "o-o", "12. 0-0", "e1-g1", "O-O."]),
    (CASTLES, "e1c1", ["0-0-0", "O—O—O+"]),
    (TWO_BISHOPS, "d2c3", ["B2c3"]),
    (TWO_BISHOPS, "b2c3", ["b2c3", "B2C3"]),
]


@pytest.mark.parametrize(("position", "uci", "texts"), SPELLINGS)
def test_each_spelling_gives_its_move(position, uci, texts):
    read = {text: write_uci(read_move(text, position, "king")) for text in texts}
    assert read == dict.fromkeys(texts, uci)


@pytest.mark.parametrize("text", ["0000", "--", "`0000`", "7. --"])
def test_a_pass_is_none(text):
    assert read_move(text, START, "king") is None


@pytest.mark.parametrize("text", ["e2-e5", "**Nf6**", "0-0", "1. e5", "e8(Q)", "g1xg3"])
def test_a_spelling_that_fits_no_legal_move_is_illegal(text):
    with pytest.raises(IllegalMove):
        read_move(text, START, "king")


@pytest.mark.parametrize(
    "text",
    ["", "e4 e5", "1. e4 e5", "**e4****e5**", "e4/d4", "e4, d4", "I play e4", "resign", "." * 9999],
)
def test_two_moves_or_prose_are_never_guessed_at(text):
    with pytest.raises(NotAMove):
        read_move(text, START, "king")


def test_a_move_is_read_from_at_most_64_characters():
    assert write_uci(read_move("e4" + "!" * 62, START, "king")) == "e2e4"
    with pytest.raises(NotAMove):
        read_move("e4" + "!" * 63, START, "king")


def test_san_and_uci_read_back_along_a_random_game():
    draws, position = random.Random(1), START
    for _ in range(200):
        move = draws.choice(sorted(legal_moves(position, "regent")))
        for text in (write_uci(move), write_san(position, move, "regent")):
            assert read_move(text, position, "regent") == move
        position = position.after(move)
