"""All that `recompute` prints, and the CSV of rows that `--events` writes."""

from collections.abc import Iterator, Sequence

from recipes.grammar.fields import Label, Value
from recipes.quantity import Quantity
from verify.explain.recompute import Inquiry, Recomputed
from verify.explain.robustness import ask
from verify.explain.trace import (
    Combination,
    Influence,
    OtherReading,
    Part,
    formula_of,
    is_from_procedure,
    traced,
)
from verify.release.design import READINGS
from verify.release.opened import Release
from verify.render import terminal
from verify.render.cells import cell_lines, describe_options, describe_scope, field_lines
from verify.render.layout import (
    columns,
    first_that_fits,
    labelled,
    line_width,
    more_line,
    paragraphs,
    wrap,
)
from verify.render.sentences import reading_sentence, value_in_words
from verify.render.terminal import Detail
from verify.text import number
from verify.writing import write_csv

ONE_CELL_ROWS = 16
_GAMES_A_CELL = 5  # in the traces of several cells


def recomputed_lines(done: Recomputed, inquiry: Inquiry, verbose: bool) -> list[str]:
    """Return the values, what was asked about them, and the verdict on their logs.

    One passing cell is shortened until it fits `ONE_CELL_ROWS`, besides what options add.
    """
    asked = paragraphs(*_inquiry_blocks(done.report.release, inquiry, verbose))
    if verbose or len(done.report.cells) != 1 or done.report.verdict != "verified":
        return _recomputed(done, asked, Detail.ALL if verbose else Detail.MESSAGES)
    versions = (
        _recomputed(done, asked, detail) for detail in (Detail.MESSAGES, Detail.KINDS, Detail.CODES)
    )
    return first_that_fits(versions, ONE_CELL_ROWS + (len(asked) + 1 if asked else 0))


def events_csv(parts: Sequence[Part], is_provisional: bool) -> str:
    """Return the rows behind some cells. The columns `of` and `options` tell the parts apart."""
    mark_heading, mark = (["provisional"], [1]) if is_provisional else ([], [])

    def rows() -> Iterator[Sequence[object]]:
        yield ["of", "options", *parts[0].headings, *mark_heading]
        distinct = {part.quantity.with_field(""): part for part in parts}  # Fields share rows.
        for part in distinct.values():
            of, options = str(part.quantity.of), describe_options(part.quantity)
            for record in part.records():
                yield [of, options, *record, *mark]

    return write_csv(rows())


def _recomputed(done: Recomputed, asked: list[str], detail: Detail) -> list[str]:
    report, verbose = done.report, detail == Detail.ALL
    opening = terminal.title_lines(report.release, None if verbose else line_width())
    if done.quantity:
        values = list(field_lines(report, done.quantity, done.provisional_fields or {}))
        if done.quantity.is_ours:
            values += wrap("This is a test of robustness. It is ours, not the paper's.")
    else:
        values = cell_lines(report, has_definitions=detail > Detail.CODES)
    scope = wrap("Only the logs behind these numbers were read.") if report.cells else []
    return paragraphs(
        opening + ([] if verbose else terminal.assumption_lines(report)),
        values,
        asked,
        terminal.basis_lines(report) if verbose else (),
        terminal.remark_lines(report, detail),
        terminal.problem_lines(report, verbose),
        scope + terminal.closing_lines(report),
    )


def _inquiry_blocks(release: Release, inquiry: Inquiry, verbose: bool) -> Iterator[Iterator[str]]:
    most = None if verbose or len(inquiry.traces) == 1 else _GAMES_A_CELL
    for name, quantity in inquiry.subjects.items():
        title = name + (" (provisional):" if name in inquiry.provisional else ":")
        if name in inquiry.sensitivities:
            yield _sensitivity_lines(title, quantity, inquiry.sensitivities[name])
        if name in inquiry.traces:
            yield _trace_lines(title, quantity, inquiry.traces[name], release, most)
    if inquiry.events_file:
        yield _events_lines(str(inquiry.events_file), inquiry.parts)


def _trace_lines(
    title: str,
    quantity: Quantity,
    steps: Sequence[Influence | Combination],
    release: Release,
    most: int | None,
) -> Iterator[str]:
    games = [step for step in steps if isinstance(step, Influence)]
    readings = [step for step in steps if isinstance(step, Combination)]
    if readings:
        yield from labelled(title, "the score under each combination of readings, its own first")
        yield from _combination_lines(quantity, readings)
    elif not is_from_procedure(quantity):
        field = traced(quantity).field
        yield from labelled(
            title, f"each game's contribution, which is {field} minus {field} without it"
        )
        yield from _game_lines(games, release, most)
    elif games:
        yield from labelled(title, "the games dropped, in order, and each one's contribution")
        yield from _game_lines(games, release, None)
    else:
        yield from labelled(title, "no games were found whose loss changes the result.")


def _combination_lines(quantity: Quantity, readings: Sequence[Combination]) -> list[str]:
    label = ask(quantity.of_pool(quantity.of.pools[0]), quantity.options["endpoint"], "label")
    rows = [
        (of, first_ply, dead_squares, number(delta), _interval(lo, hi), value_in_words(label, word))
        for of, first_ply, dead_squares, delta, lo, hi, word in readings
    ]
    header = ("of", "first_ply", "dead_squares", "delta", "95% interval", "result")
    return columns([header, *rows], "  ")


def _interval(lo: Value, hi: Value) -> str:
    return "" if lo is None else f"[{number(lo)}, {number(hi)}]"


def _game_lines(games: Sequence[Influence], release: Release, most: int | None) -> Iterator[str]:
    rows = [
        (
            game.game,
            game.rows,
            "all of it" if game.contribution is None else f"{game.contribution:+.4g}",
            number(game.without),
            release.command("replay", game.game, *(["--ply", game.ply] if game.ply else [])),
        )
        for game in games[:most]
    ]
    yield from columns([("game", "rows", "contribution", "without", "see it"), *rows], "  ")
    yield from more_line(len(games) - len(rows))


def _sensitivity_lines(
    title: str, quantity: Quantity, variants: Sequence[OtherReading]
) -> Iterator[str]:
    yield from labelled(title, "under other cutoffs and readings")
    has_interval = any(variant.lo is not None for variant in variants)
    header = ("change", quantity.field, *(("95% interval", "result") if has_interval else ()), "")
    label = quantity.find(Label) or quantity
    rows = []
    for variant in variants:
        row = [variant.change or "none", number(value_in_words(quantity, variant.value))]
        if has_interval:
            row += [
                _interval(variant.lo, variant.hi),
                str(value_in_words(label, variant.label) or ""),
            ]
        remarks = [
            "the result changes" if variant.label != variants[0].label else "",
            "the paper rules it out" if variant.ruled_out else "",
        ]
        rows.append([*row, "; ".join(filter(None, remarks))])
    yield from columns([header, *rows], "  ")
    for variant in variants:
        if variant.change and variant.change.partition("=")[0] in READINGS:
            yield from wrap(reading_sentence(variant.change), "  ", "    ")


def _events_lines(file: str, parts: Sequence[Part]) -> Iterator[str]:
    yield from wrap(f"The rows are in {file}. From them:", paths=[file])
    for quantity in dict.fromkeys(part.quantity for part in parts):
        subject = f"{quantity.field} of {describe_scope(quantity)}"
        yield from wrap(f"{subject} is {formula_of(quantity.declared)}", "  ", "    ")
