"""Traces and sensitivities in the terminal, and the rows behind a cell as CSV."""

from collections.abc import Iterator, Sequence

from recipes.grammar.intervals import Label
from recipes.quantity import Quantity, in_words
from verify.files.spreadsheet import write_csv
from verify.inquire.recompute.evidence import Influence, Part, traced
from verify.inquire.recompute.formulas import formula_of
from verify.inquire.recompute.sensitivity import Variant
from verify.release.opened import Release
from verify.render.cells import describe_options
from verify.render.text import bold, columns
from verify.terms.phrases import number


def trace_lines(
    title: str, quantity: Quantity, games: Sequence[Influence], release: Release, most: int | None
) -> Iterator[str]:
    yield ""
    field = traced(quantity).field
    yield f"{bold(title)}: each game's contribution, which is {field} minus {field} without it"
    rows = [
        (
            each.game,
            each.rows,
            "all of it" if each.contribution is None else f"{each.contribution:+.4g}",
            number(each.without),
            release.command("replay", each.game, *(["--ply", each.ply] if each.ply else [])),
        )
        for each in games[:most]
    ]
    yield from columns([("game", "rows", "contribution", "without", "see it"), *rows], "  ")
    if len(games) > len(rows):
        yield f"  … and {len(games) - len(rows):,} more; -v lists them all."


def sensitivity_lines(title: str, quantity: Quantity, variants: Sequence[Variant]) -> Iterator[str]:
    yield ""
    yield f"{bold(title)}: under other cutoffs and readings"
    has_interval = any(each.lo is not None for each in variants)
    header = ("change", quantity.field, *(("95% interval", "label") if has_interval else ()), "")
    label = quantity.find(Label) or quantity
    rows = []
    for each in variants:
        interval = (
            "" if each.lo is None else f"[{number(each.lo)}, {number(each.hi)}]",
            in_words(label, each.label),
        )
        remarks = [
            "the label changes" if each.label != variants[0].label else "",
            "the paper rules it out" if each.ruled_out else "",
        ]
        remark, value = "; ".join(filter(None, remarks)), number(in_words(quantity, each.value))
        rows.append((each.change or "none", value, *(interval if has_interval else ()), remark))
    yield from columns([header, *rows], "  ")


def events_csv(parts: Sequence[Part], is_provisional: bool) -> str:
    """`of` and `options` tell the parts apart. A part that several fields share stands once."""

    def rows() -> Iterator[Sequence[object]]:
        yield ["of", "options", *parts[0].headings, *(["provisional"] if is_provisional else [])]
        for part in {each.quantity.with_field(""): each for each in parts}.values():
            label = str(part.quantity.of), describe_options(part.quantity)
            yield from ([*label, *row, *([1] if is_provisional else [])] for row in part.records())

    return write_csv(rows())


def events_lines(file: str, parts: Sequence[Part]) -> Iterator[str]:
    yield ""
    yield f"The rows are in {bold(file)}. From them:"
    for quantity in dict.fromkeys(part.quantity for part in parts):
        formula = formula_of(quantity.declared)
        options = describe_options(quantity)
        yield f"  {quantity.field} of {quantity.of}{options and ' with ' + options} is {formula}"
