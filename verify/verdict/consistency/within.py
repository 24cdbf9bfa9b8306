"""Relations among the fields of one recipe, taken of the same games with the same options."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product
from math import inf

from recipes.grammar.fields import TIE, classify
from recipes.observed.responses import PROBE_FAILURES
from recipes.quantity import Of
from replay.rules import TERMINATIONS
from verify.release.claims.printed import plain_word
from verify.verdict.consistency.page import Page, Statement, Term
from verify.verdict.consistency.ranges import ANY_COUNT, Range, exactly, total

# field → its formula in words, its inputs, and the formula
FORMULAS: list[tuple[str, str, tuple[str, ...], Callable[..., Range]]] = [
    ("delta", "model − uniform", ("model", "uniform"), Range.__sub__),
    ("delta", "tracker − uniform", ("tracker", "uniform"), Range.__sub__),
    ("delta", "cross − same", ("cross", "same"), Range.__sub__),
    ("delta", "full_rate − topk_rate", ("full_rate", "topk_rate"), Range.__sub__),
    ("delta", "(full − topk) / states", ("full", "topk", "states"), lambda f, t, s: (f - t) / s),
    ("ratio", "model / uniform", ("model", "uniform"), Range.__truediv__),
]

# rate → its count, if a field holds that, and its base
RATES = {
    "in_other_rate": ("in_other", "plies"),
    "well_formed_rate": ("well_formed", "decisions"),
    "truncated_rate": ("truncated", "decisions"),
    "move_well_formed_rate": (None, "decisions"),
    "unnamed_rate": (None, "choices"),
    "conversion_rate": ("converted", "opportunities"),
    "named_rate": ("named", "usable"),
    "top_rate": ("top", "usable"),
    "confident_rate": ("confident", "usable"),
    "confident_conversion_rate": ("confident_converted", "confident"),
    "win_rate": ("wins", "games"),
    "reach_rate": (None, "games"),
    "shift_rate": (None, "games"),
    "opportunity_rate": (None, "games"),
    "topk_rate": ("topk", "states"),
    "full_rate": ("full", "states"),
    "scoreable_rate": ("scoreable", "states"),
}

# recipe → each total with its parts
SUMS: dict[str, list[tuple[str, tuple[str, ...]]]] = {
    "format": [
        ("decisions", ("well_formed", "incoherent", "malformed")),
        ("decisions", ("well_formed", "failed")),
        ("failed", ("incoherent", "malformed")),
    ],
    "feasibility": [
        ("failed", PROBE_FAILURES),
        ("roster", ("not_live", "omitted")),
        ("states", ("full", "failed")),
    ],
    "games": [("games", ("wins", "losses", "draws")), ("games", TERMINATIONS)],
    "stability": [
        ("states", ("scoreable", "unscoreable")),
        ("scoreable", ("positive", "zero", "negative")),
    ],
    "design": [("differences", ("instrument_differences", "inference_differences"))],
}

# Each field is at most every later one.
CHAINS = [
    ("games", "plies", "events"),
    ("plies", "choices"),
    ("games", "states"),
    ("confident_correct", "confident", "captures"),
    ("confident_converted", "confident", "named", "usable", "opportunities"),
    ("confident_converted", "converted", "opportunities"),
    ("confident_rate", "named_rate"),
    ("top_rate", "named_rate"),
    ("missed", "opportunities"),
    ("informative", "scoreable"),
    ("min_ratio", "max_ratio"),
]


def same(page: Page) -> Iterator[Statement]:
    def equal(x: Range | str, y: Range | str) -> bool:
        if isinstance(x, Range) and isinstance(y, Range):
            return x.may_equal(y)
        return plain_word(str(x)) == plain_word(str(y))

    for quantity in page.quantities("vs", "min", "max"):
        for first, second in combinations(page.printed(quantity), 2):
            yield Statement("they print the same quantity", equal, [[first], [second]])


def interval(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities("vs"):
        at = partial(page.printed, quantity)
        if quantity.field == "delta":
            yield at_most("lo ≤ delta", at("lo"), at("delta"))
            yield at_most("delta ≤ hi", at("delta"), at("hi"))
        elif quantity.field == "half_width":
            terms = [at("half_width"), at("lo"), at("hi")]
            yield equals("half_width = (hi − lo) / 2", lambda lo, hi: (hi - lo) / exactly(2), terms)


def label(page: Page) -> Iterator[Statement]:
    def follows(field: str, margin: float, word: str, lo: Range, hi: Range) -> bool:
        corners = product((lo.low, lo.high), (hi.low, hi.high))
        return any(classify(field, *each, margin).lower() == plain_word(word) for each in corners)

    for quantity in page.quantities("vs"):
        if (field := quantity.field) in ("label", "ruling"):
            yield Statement(
                f"the {field} is what lo and hi give",
                partial(follows, field, quantity.options.get("margin", 0.0)),
                [page.printed(quantity, each) for each in (field, "lo", "hi")],
            )


def formula(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities():
        for field, text, inputs, compute in FORMULAS:
            if field == quantity.field:
                terms = [page.printed(quantity, each) for each in (field, *inputs)]
                yield equals(f"{field} = {text}", compute, terms)
    for quantity in page.quantities("min", "max"):
        if quantity.field == "capture_ordinal":
            form, pools = quantity.of
            opposite = Of("max" if form == "min" else "min" if form == "max" else form, pools)
            left = page.printed(quantity._replace(of=opposite), "pieces_left")
            text = "capture_ordinal + pieces_left = 17"
            yield equals(text, exactly(17).__sub__, [page.printed(quantity), left])


def rate(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities():
        if (field := quantity.field) not in RATES:
            continue
        count, base = RATES[field]
        rates, bases = page.printed(quantity), page.printed_or_declared(quantity, base)
        counts = page.printed(quantity, count) if count else []
        if counts and bases:
            yield equals(f"{field} = {count} / {base}", Range.__truediv__, [rates, counts, bases])
        elif bases:
            yield Statement(f"{field} is a whole number over {base}", _some_count, [rates, bases])
        else:
            yield Statement(f"{field} is {count} over a whole number", _some_base, [rates, counts])


def _some_count(rate: Range, base: Range) -> bool:
    possible = rate & Range(0, 1)
    counts = possible / (exactly(1) / base)  # as a division, so that a base of 0 is skipped
    return possible.may_be_at_most(possible) and counts.may_be_whole()


def _some_base(rate: Range, count: Range) -> bool:
    count &= ANY_COUNT
    if count.low == 0 and rate.may_equal(exactly(0)):
        return True
    positive = rate & Range(TIE**2, 1)
    if positive.low > positive.high:
        return False
    return ((count / positive) & Range(1, inf)).may_be_whole()


def whole(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities():
        kind = quantity.recipe.name, quantity.field
        if base := {("support", "mean_named"): "plies", ("feasibility", "delta"): "states"}.get(
            kind
        ):
            yield Statement(
                f"{quantity.field} × {base} is a whole number",
                lambda mean, size: (mean * size).may_be_whole(),
                [page.printed(quantity), page.printed(quantity, base)],
            )


def sums(page: Page) -> Iterator[Statement]:
    for group in dict.fromkeys(each.with_field("") for each in page.quantities("vs")):
        if group.of.form == "pool" or group.recipe.name == "design":
            for field, parts in SUMS.get(group.recipe.name, []):
                yield adds_up(
                    f"{field} = {' + '.join(parts)}",
                    page.printed_or_declared(group, field),
                    [page.printed(group, part) for part in parts],
                )


def order(page: Page) -> Iterator[Statement]:
    pairs = dict.fromkeys(pair for chain in CHAINS for pair in combinations(chain, 2))
    for quantity in page.quantities("min", "max"):
        for less, more in pairs:
            if less == quantity.field:
                yield at_most(
                    f"{less} ≤ {more}", page.printed(quantity), page.printed(quantity, more)
                )


def at_most(text: str, less: list[Term], more: list[Term]) -> Statement:
    return Statement(text, Range.may_be_at_most, [less, more])


def equals(text: str, compute: Callable[..., Range], terms: list[list[Term]]) -> Statement:
    """The first term is what `compute` makes of the others."""
    return Statement(text, lambda result, *inputs: result.may_equal(compute(*inputs)), terms)


def adds_up(text: str, totals: list[Term], parts: list[list[Term]]) -> Statement:
    """Where only some parts are printed, their sum is at most the total."""
    if all(parts):
        return equals(text, lambda *each: total(each), [totals, *parts])
    printed = [part for part in parts if part] or [[]]
    return Statement(text, lambda all_, *some: total(some).may_be_at_most(all_), [totals, *printed])
