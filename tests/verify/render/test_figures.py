"""The figures: what they draw, and what they say of it."""

from itertools import pairwise

import matplotlib.style
import pytest
from matplotlib.text import Text

from tests.builders import game, release
from tests.verify.render.studies import scored_game, scored_release, study_of
from verify.render import figures
from verify.render.plotting import COMPUTED, PRINTED, short_names

pytestmark = pytest.mark.slow


def texts(artist):
    return [text.get_text() for text in artist.findobj(Text)]


def marks(axes, color):
    return [tuple(line.get_xdata()) for line in axes.lines if line.get_color() == color]


def test_figure_3_draws_the_recipes_values_beside_the_printed_ones(example):
    [axes] = figures.endpoints(example).axes
    lo, hi, delta = (
        example.computed(example.quantity("r1", "A", "", f)) for f in ("lo", "hi", "delta")
    )
    assert {(lo, hi), (delta,)} <= set(marks(axes, COMPUTED))
    assert {(0.0226, 0.0375), (0.0301,)} <= set(marks(axes, PRINTED))
    assert len(marks(axes, COMPUTED)) == 2 * 11
    assert len(axes.texts) == 2 * 8


def test_figure_4_draws_the_recipes_values(example):
    stages, conversion = figures.opportunity_stages(example).axes
    fields = ("named_rate", "top_rate", "confident_rate", "confident_conversion_rate")
    *shares, converted = (
        example.computed(example.quantity("opportunity", "A", "", f)) for f in fields
    )
    assert shares in [list(line.get_ydata()) for line in stages.lines]
    assert [converted] in [list(line.get_xdata()) for line in conversion.lines]


def test_the_paper_is_drawn_from_its_printed_numbers_and_says_so():
    paper = study_of("paper")
    assert figures.calibration(paper) is None
    for draw in (figures.protocols, figures.endpoints, figures.opportunity_stages):
        figure = draw(paper)
        assert not any(marks(axes, COMPUTED) for axes in figure.axes)
        assert "as printed" in [text.get_text() for text in figure.findobj(Text)]
    assert (-0.7157, -0.6032) in marks(figures.protocols(paper).axes[1], PRINTED)


@pytest.mark.parametrize(
    ("form", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_figures_are_written_in_each_format_and_never_into_the_release(tmp_path, cli, form, start):
    folder = scored_release(tmp_path / "r")
    ran = cli("figures", folder, "--out", tmp_path / "out", "--format", form)
    assert ran.code == 0
    assert "Not drawn, for lack of values: Figure 1" in ran.out
    assert (tmp_path / f"out/figure3.{form}").read_bytes().startswith(start)
    assert cli("figures", folder, "--out", folder, "--format", form).code == 2


def test_each_panel_of_figure_4_has_its_own_n(example):
    stages, conversion = figures.opportunity_stages(example).axes
    usable, confident = (
        example.computed(example.quantity("opportunity", "A", "", f))
        for f in ("usable", "confident")
    )
    assert usable != confident
    assert f"A, n = {usable}" in texts(stages)
    row = [label.get_text() for label in conversion.get_yticklabels()].index("A")
    beside = [text.get_text() for text in conversion.texts if text.get_position()[1] == row]
    assert beside == [f"n = {confident}"]


def test_figure_4_has_a_key_and_draws_a_range_that_ends_at_a_bound(example):
    stages, _ = figures.opportunity_stages(study_of("paper")).axes
    ends = [(bar.get_y(), bar.get_y() + bar.get_height()) for bar in stages.patches]
    assert pytest.approx((0.979, 1)) in ends
    assert "97.9–100%" in texts(stages)
    [key] = figures.opportunity_stages(example).legends
    assert {"from the logs", "transport", "exploratory"} <= set(texts(key))


@pytest.mark.parametrize("size", ["0.0000012", "0.00012", "0.0012", "0.012"])
def test_the_ticks_of_figure_3_never_touch(tmp_path, size):
    name = "a-model-with-a-long-name-and-settings"
    claims = f"r,r1,{name},,delta,0\nlo,r1,{name},,lo,-{size}\nhi,r1,{name},,hi,{size}\n"
    unpublished = {"beliefs": True, "logs": []}
    folder = release(tmp_path, [game(name=f"{name}-1")], claims, unpublished)
    with matplotlib.style.context(figures.STYLE):
        figure = figures.endpoints(study_of(folder))
        figure.draw_without_rendering()
        boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert len(boxes) > 2
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_the_calibration_plot_draws_each_bin_with_its_events_and_is_called_ours(tmp_path):
    study = study_of(scored_release(tmp_path))
    [axes] = figures.calibration(study).axes
    [points] = [line.get_xydata().tolist() for line in axes.lines if line.get_color() == COMPUTED]
    assert points == [[0.3, 0.0], [0.6, 1.0]]
    assert [(text.get_text(), round(text.get_position()[0], 2)) for text in axes.texts] == [
        ("1", 0.35),
        ("1", 0.65),
    ]
    drawn = {file.name: file.content.decode() for file in figures.draw_figures(study, "svg")}
    assert "ours" in drawn["calibration.svg"]
    assert "ours" not in drawn["figure3.svg"].replace("colours", "")


@pytest.mark.parametrize(
    "form",
    [
        "gemini-3.1-flash-lite-preview-{}",
        "{}" + "x" * 90,
        "x" * 90 + "{}",
        "x" * 40 + "{}" + "x" * 40,
    ],
)
def test_long_names_can_be_told_apart(form):
    short = short_names(form.format(size) for size in ("4k", "16k", "64k"))
    assert len(set(short.values())) == 3
    assert max(map(len, short.values())) < 50


def test_every_figure_tells_long_names_apart(tmp_path):
    games = [scored_game(name=f"gemini-3.1-flash-lite-preview-{end}-1") for end in "ab"]
    study = study_of(scored_release(tmp_path, games, claims=""))
    for draw in (figures.endpoints, figures.opportunity_stages, figures.calibration):
        assert {"preview-a", "preview-b"} <= {text[-9:] for text in texts(draw(study))}


def test_a_releases_name_stays_text(tmp_path):
    study = study_of(scored_release(tmp_path, name="<img src=x> --> $x^$"))
    assert not any(b"<img" in file.content for file in figures.draw_figures(study, "svg"))


def test_an_invalid_claim_is_named_in_a_warning(tmp_path, cli):
    folder = scored_release(tmp_path / "r", claims="good,r1,A,,delta,+0.1\nbad,r1,A,,delat,+0.1\n")
    ran = cli("figures", folder, "--out", tmp_path / "out")
    assert ran.code == 0
    [warning] = ran.err.splitlines()
    assert "claims.csv:3" in warning
    assert "delat" in warning
