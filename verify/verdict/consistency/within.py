"""Relations among the fields of one recipe, taken of the same games with the same options."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product
from math import inf

from recipes.grammar.fields import TIE, Difference, Rate, Ratio
from recipes.grammar.intervals import Decided, HalfWidth, Lower, Upper
from recipes.grammar.recipe import PairRecipe
from recipes.quantity import Of, Quantity
from verify.release.claims.printed import plain_word
from verify.verdict.consistency.page import Page, Statement, Term
from verify.verdict.consistency.ranges import ANY_COUNT, Range, exactly, total

# A mean that is a whole number over this count
WHOLE = {("support", "mean_named"): "plies", ("feasibility", "delta"): "states"}


def same(page: Page) -> Iterator[Statement]:
    def equal(x: Range | str, y: Range | str) -> bool:
        if isinstance(x, Range) and isinstance(y, Range):
            return x.may_equal(y)
        return plain_word(str(x)) == plain_word(str(y))

    for terms in page.terms_by_quantity():
        for first, second in combinations(terms, 2):
            yield Statement("they print the same quantity", equal, [[first], [second]])


def interval(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities("vs"):
        own = page.printed(quantity)
        if isinstance(quantity.declared, Difference):
            lo, hi = _bounds(page, quantity)
            yield at_most("lo ≤ delta", lo, own)
            yield at_most("delta ≤ hi", own, hi)
        elif isinstance(quantity.declared, HalfWidth):
            terms = [own, *_bounds(page, quantity)]
            yield equals("half_width = (hi − lo) / 2", lambda lo, hi: (hi - lo) / exactly(2), terms)


def _bounds(page: Page, quantity: Quantity) -> list[list[Term]]:
    return [page.printed(each) if each else [] for each in map(quantity.find, (Lower, Upper))]


def label(page: Page) -> Iterator[Statement]:
    def follows(field: Decided, quantity: Quantity, word: str, lo: Range, hi: Range) -> bool:
        corners = product((lo.low, lo.high), (hi.low, hi.high))
        given = (str(field.from_bounds(*each, quantity.options)) for each in corners)
        return plain_word(word) in map(plain_word, given)

    for quantity in page.quantities("vs"):
        if isinstance(field := quantity.declared, Decided):
            yield Statement(
                f"the {quantity.field} is what lo and hi give",
                partial(follows, field, quantity),
                [page.printed(quantity), *_bounds(page, quantity)],
            )


def formula(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities():
        for text, inputs, compute in _formulas(quantity):
            terms = [page.printed(quantity, each) for each in (quantity.field, *inputs)]
            yield equals(f"{quantity.field} = {text}", compute, terms)
    for quantity in page.quantities("min", "max"):
        if (quantity.recipe.name, quantity.field) == ("endings", "capture_ordinal"):
            form, pools = quantity.of
            opposite = Of("max" if form == "min" else "min" if form == "max" else form, pools)
            left = page.printed(quantity._replace(of=opposite), "pieces_left")
            text = "capture_ordinal + pieces_left = 17"
            yield equals(text, exactly(17).__sub__, [page.printed(quantity), left])


def _formulas(quantity: Quantity) -> Iterator[tuple[str, tuple[str, ...], Callable[..., Range]]]:
    """Each in words, with its inputs."""
    field, recipe = quantity.declared, quantity.recipe
    if isinstance(field, Ratio):
        yield field.about, (field.numerator, field.denominator), Range.__truediv__
    if isinstance(field, Difference):
        yield field.about, field.terms, Range.__sub__
        first, second = map(recipe.fields.get, field.terms)
        if isinstance(first, Rate) and isinstance(second, Rate):
            x, y, base = map(recipe.count_of, (first.column, second.column, field.weight))
            if x and y and base:
                yield f"({x} − {y}) / {base}", (x, y, base), lambda x, y, base: (x - y) / base


def rate(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities():
        field, declared, count_of = quantity.field, quantity.declared, quantity.recipe.count_of
        if not isinstance(declared, Rate) or not (base := count_of(declared.weight)):
            continue
        count = count_of(declared.column)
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
        if base := WHOLE.get((quantity.recipe.name, quantity.field)):
            yield Statement(
                f"{quantity.field} × {base} is a whole number",
                lambda mean, size: (mean * size).may_be_whole(),
                [page.printed(quantity), page.printed(quantity, base)],
            )


def sums(page: Page) -> Iterator[Statement]:
    for group in dict.fromkeys(each.with_field("") for each in page.quantities("vs")):
        if group.of.form == "pool" or isinstance(group.recipe, PairRecipe):
            for field, parts in group.recipe.sums:
                yield adds_up(
                    f"{field} = {' + '.join(parts)}",
                    page.printed_or_declared(group, field),
                    [page.printed(group, part) for part in parts],
                )


def order(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities("min", "max"):
        pairs = (pair for chain in quantity.recipe.chains for pair in combinations(chain, 2))
        for less, more in dict.fromkeys(pairs):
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
