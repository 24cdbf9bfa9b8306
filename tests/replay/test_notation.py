import pytest

from replay.fen import parse_fen, write_fen
from replay.position import START, Move
from replay.refusals import IllegalMove
from replay.san import is_san, parse_san, write_san
from replay.uci import parse_uci, write_uci

PINNED_KNIGHT = "4r2k/8/8/8/8/8/4N3/1N2K3 w - -"
THREE_QUEENS = "7k/8/8/8/Q7/8/8/Q2Q3K w - -"


def test_the_start_is_the_standard_one():
    assert write_fen(START) == "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"


def test_a_fen_survives_reading_and_writing():
    fen = "8/8/8/8/3pP3/8/8/R3K3 b - e3 7 12"
    assert write_fen(parse_fen(fen), 7, 12) == fen


@pytest.mark.parametrize(
    "text", ["", "8/8/8 w - -", "9/8/8/8/8/8/8/8 w - -", "8/8/8/8/8/8/8/7 w - -"]
)
def test_what_is_no_fen_is_refused_and_quoted(text):
    with pytest.raises(ValueError, match=repr(text)):
        parse_fen(text)


def test_uci_is_read_in_any_letter_case():
    assert parse_uci("A7b8Q") == Move(48, 57, "q")
    assert write_uci(Move(48, 57, "q")) == "a7b8q"


@pytest.mark.parametrize("text", ["e2e9", "e2-e4", "e7e8k", "e2e4 ", "Nf3"])
def test_what_is_no_uci_is_refused(text):
    with pytest.raises(ValueError, match="not a move in UCI"):
        parse_uci(text)


@pytest.mark.parametrize(
    ("fen", "mode", "uci", "san"),
    [
        (PINNED_KNIGHT, "king", "b1c3", "Nc3"),
        (PINNED_KNIGHT, "regent", "b1c3", "Nbc3"),
        (THREE_QUEENS, "king", "a1d4", "Qa1d4+"),
        (THREE_QUEENS, "king", "a4a2", "Q4a2+"),
        ("1n5k/P7/8/8/8/8/8/7K w - -", "king", "a7b8q", "axb8=Q+"),
        ("7k/8/8/3pP3/8/8/8/7K w - d6", "king", "e5d6", "exd6"),
        ("r3k3/8/8/8/8/8/8/7K b q -", "king", "e8c8", "O-O-O"),
        ("k7/8/8/8/8/8/8/4K2R w K -", "king", "e1g1", "O-O"),
        ("8/8/8/8/8/4k3/8/4K3 w - -", "regent", "e1e2", "Ke2+"),
    ],
)
def test_san_tells_apart_only_the_moves_of_the_mode(fen, mode, uci, san):
    assert write_san(parse_fen(fen), parse_uci(uci), mode) == san
    assert parse_san(parse_fen(fen), san, mode) == parse_uci(uci)


@pytest.mark.parametrize("text", ["Nf3", "Ngf3", "N1f3", "Ng1-f3", " Nf3!? ", "Nf3#"])
def test_san_may_carry_more_detail_than_is_needed(text):
    assert parse_san(START, text, "king") == parse_uci("g1f3")


def test_only_regent_mode_is_named_in_a_refusal():
    with pytest.raises(IllegalMove, match=r"of White\.$"):
        parse_san(START, "e5", "king")


def test_castling_may_be_written_with_zeros():
    assert parse_san(parse_fen("k7/8/8/8/8/8/8/4K2R w K -"), "0-0", "king") == parse_uci("e1g1")


@pytest.mark.parametrize(
    ("fen", "text", "message"),
    [
        (PINNED_KNIGHT, "Nc3", "'Nc3' fits more than one legal move of White in Regent Mode."),
        ("7k/8/8/3p4/4P3/8/8/7K w - -", "d5", "'d5' fits no legal move of White in Regent Mode."),
        ("7k/P7/8/8/8/8/8/7K w - -", "a8", "'a8' fits no legal move of White in Regent Mode."),
    ],
)
def test_san_must_fit_exactly_one_move(fen, text, message):
    with pytest.raises(IllegalMove) as refusal:
        parse_san(parse_fen(fen), text, "regent")
    assert str(refusal.value) == message


def test_san_is_known_by_its_form():
    assert all(map(is_san, ["Nf3+", " e8=Q#", "O-O", "0-0-0", "o-o!"]))
    assert not any(map(is_san, ["+Nf3", "e9", "O-O-O-O", "Nf3X"]))
