"""The relations that must hold among printed numbers, such as "lo ≤ delta".

A relation is a function that yields statements. `RELATIONS`, at the end, names them all. Those down
to `_order` stay within one recipe, one pool of games and one set of options.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations, product
from math import ceil, inf

from recipes.grammar.fields import (
    TIE,
    Attenuation,
    Decided,
    Difference,
    Games,
    HalfWidth,
    Lower,
    PairRecipe,
    Quotient,
    Rate,
    Ratio,
    Upper,
)
from recipes.grammar.options import SCORING_READINGS
from recipes.quantity import Of, Quantity
from verify.release.printed import plain_word
from verify.text import some
from verify.verdict.ranges import (
    ANY_COUNT,
    PrintedNumbers,
    PrintedValue,
    Range,
    Statement,
    Working,
    exactly,
    in_recipe,
    total,
)

# Each of these means is a whole number over the count that is named here.
_WHOLE = {("support", "mean_named"): "plies", ("feasibility", "delta"): "states"}
# The value of each of these options that selects fewer rows.
_NARROWER_CHOICE = {"target": "regent", "population": "r2", "en_passant": "ignored"}


def _same(numbers: PrintedNumbers) -> Iterator[Statement]:
    """Two cells of one quantity print the same value."""

    def equal(x: Range | str, y: Range | str) -> bool:
        if isinstance(x, Range) and isinstance(y, Range):
            return x.may_equal(y)
        return plain_word(str(x)) == plain_word(str(y))

    for terms in numbers.terms_by_quantity():
        for first, second in combinations(terms, 2):
            yield Statement("one quantity has one value", equal, [[first], [second]])


def _interval(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A difference lies within its interval, and the half-width is half of that interval."""
    for quantity in numbers.quantities("vs"):
        own = numbers.printed(quantity)
        if isinstance(quantity.declared, Difference):
            lo, hi = _bounds(numbers, quantity)
            yield _at_most("lo ≤ delta", lo, own)
            yield _at_most("delta ≤ hi", own, hi)
        elif isinstance(quantity.declared, HalfWidth):
            terms = [own, *_bounds(numbers, quantity)]
            yield _equals(
                "half_width = (hi − lo) / 2", lambda lo, hi: (hi - lo) / exactly(2), terms
            )


def _bounds(numbers: PrintedNumbers, quantity: Quantity) -> list[list[PrintedValue]]:
    bounds = quantity.find(Lower), quantity.find(Upper)
    return [numbers.printed(bound) if bound else [] for bound in bounds]


def _label(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A label or ruling is the one that the printed bounds give."""

    def follows(field: Decided, quantity: Quantity, word: str, lo: Range, hi: Range) -> bool:
        corners = product((lo.low, lo.high), (hi.low, hi.high))
        given = (str(field.from_bounds(*corner, quantity.options)) for corner in corners)
        return plain_word(word) in map(plain_word, given)

    for quantity in numbers.quantities("vs"):
        field = quantity.declared
        if isinstance(field, Decided):
            yield Statement(
                f"the {quantity.field} is what lo and hi give",
                partial(follows, field, quantity),
                [numbers.printed(quantity), *_bounds(numbers, quantity)],
            )


def _formula(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A field that is computed from other fields agrees with them."""
    for quantity in numbers.quantities():
        for text, inputs, compute in _formulas(quantity):
            terms = [numbers.printed(quantity, name) for name in (quantity.field, *inputs)]
            yield _field_equals(quantity, text, inputs, compute, terms)
    for quantity in numbers.quantities("min", "max"):
        if (quantity.recipe.name, quantity.field) == ("endings", "capture_ordinal"):
            form, pools = quantity.of
            # The earliest capture leaves the most pieces.
            opposite = quantity.of
            if form != "pool":
                opposite = Of("max" if form == "min" else "min", pools)
            left = numbers.printed(quantity._replace(of=opposite), "pieces_left")
            text = "capture_ordinal + pieces_left = 17"
            yield _equals(
                text, lambda pieces: exactly(17) - pieces, [numbers.printed(quantity), left]
            )


def _formulas(quantity: Quantity) -> Iterator[tuple[str, tuple[str, ...], Callable[..., Range]]]:
    """Yield each formula for a field: its words, its inputs, and the function to compute it."""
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


def _rate(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A rate is its count over its base. Where one of those is not printed, some number fits."""
    for quantity in numbers.quantities():
        field, declared, count_of = quantity.field, quantity.declared, quantity.recipe.count_of
        if not isinstance(declared, Rate):
            continue
        count, base = count_of(declared.column), count_of(declared.weight)
        if not base:
            continue
        rates, bases = numbers.printed(quantity), numbers.printed_or_declared(quantity, base)
        counts = numbers.printed(quantity, count) if count else []
        if counts and bases:
            terms = [rates, counts, bases]
            yield _field_equals(
                quantity, f"{count} / {base}", (str(count), base), Range.__truediv__, terms
            )
        elif bases:
            yield Statement(f"{field} is a whole number over {base}", _some_count, [rates, bases])
        else:
            yield Statement(f"{field} is {count} over a whole number", _some_base, [rates, counts])


def _some_count(rate: Range, base: Range) -> bool:
    """Tell whether some whole count over this base gives the rate."""
    possible = rate & Range(0, 1)
    counts = possible / (exactly(1) / base)  # It divides, so that a base of 0 is skipped.
    is_from_0_to_1 = possible.may_be_at_most(possible)  # An empty range has its ends reversed.
    return is_from_0_to_1 and counts.may_be_whole()


def _some_base(rate: Range, count: Range) -> bool:
    """Tell whether this count over some whole base gives the rate."""
    count &= ANY_COUNT
    if count.low == 0 and rate.may_equal(exactly(0)):
        return True
    positive = rate & Range(TIE**2, 1)
    if positive.low > positive.high:
        return False
    return ((count / positive) & Range(1, inf)).may_be_whole()


def _whole(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A mean of whole numbers, times how many there are, is a whole number."""
    for quantity in numbers.quantities():
        base = _WHOLE.get((quantity.recipe.name, quantity.field))
        if base:
            yield Statement(
                f"{quantity.field} × {base} is a whole number",
                lambda mean, size: (mean * size).may_be_whole(),
                [numbers.printed(quantity), numbers.printed(quantity, base)],
            )


def _sums(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A count is the sum of the parts that its recipe declares."""
    groups = dict.fromkeys(quantity.with_field("") for quantity in numbers.quantities("vs"))
    for group in groups:
        if group.of.form == "pool" or isinstance(group.recipe, PairRecipe):
            for field, parts in group.recipe.sums_under(numbers.variants(group)):
                totals = numbers.printed_or_declared(group, field)
                terms = [numbers.printed(group, part) for part in parts]
                formula = " + ".join(parts)
                subject = f"For {group.of}, {formula}"
                yield _adds_up(f"{field} = {formula}", subject, totals, terms)


def _order(numbers: PrintedNumbers) -> Iterator[Statement]:
    """Fields that a recipe declares as a chain do not decrease along it."""
    for quantity in numbers.quantities("min", "max"):
        pairs = (pair for chain in quantity.recipe.chains for pair in combinations(chain, 2))
        for less, more in dict.fromkeys(pairs):
            if less == quantity.field:
                yield _at_most(
                    f"{less} ≤ {more}", numbers.printed(quantity), numbers.printed(quantity, more)
                )


def _pool(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A pool's count is the sum of its conditions' counts."""
    for quantity in numbers.quantities():
        names = quantity.of.conditions
        if quantity.kind == "count" and len(names) > 1:
            members = [numbers.printed_or_declared(quantity.of_pool((name,))) for name in names]
            text = "a pool's count is the sum of its conditions'"
            subject = f"The sum over {some(names)}"
            yield _adds_up(text, subject, numbers.printed(quantity), members)


def _contrast(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A contrast's value follows from the values of its two sides."""
    for quantity in numbers.quantities("vs"):
        if quantity.of.form != "vs" or quantity.is_resampled or quantity.kind == "word":
            continue
        own, field = numbers.printed(quantity), quantity.declared
        sides = [quantity.of_pool(pool) for pool in quantity.of.pools]
        first, second = (side.of for side in sides)
        if isinstance(field, Quotient):
            deltas = [numbers.printed(side.at(field.of)) for side in sides]
            working = Working(f"{first} over {second}", "{} / {}", Range.__truediv__)
            yield _worked("a ratio is one side's delta over the other's", working, [own, *deltas])
        elif isinstance(field, Attenuation):
            both = quantity, quantity.without(field.without)
            deltas = [numbers.printed(stratum.at(field.of)) for stratum in both]
            text = "attenuation = 1 − the stratum's delta / the whole delta"
            yield _equals(text, lambda part, whole: exactly(1) - part / whole, [own, *deltas])
        else:
            working = Working(f"{first} minus {second}", "{} − {}", Range.__sub__)
            terms = [own, *map(numbers.printed, sides)]
            yield _worked("a contrast is one side's value minus the other's", working, terms)


def _extreme(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A `min(…)` is the least of its members, and a `max(…)` is the greatest."""

    def is_extreme(form: str, all_printed: bool, value: Range, *members: Range) -> bool:
        pick = min if form == "min" else max
        low = pick(member.low for member in members)
        high = pick(member.high for member in members)
        if not all_printed:  # A member that is not printed may lie further out.
            low, high = (-inf, high) if form == "min" else (low, inf)
        return value.may_equal(Range(low, high))

    for quantity in numbers.quantities("min", "max"):
        form, pools = quantity.of
        if form == "pool":
            continue
        members = [
            numbers.printed_or_declared(quantity.of_pool(pool)) for pool in dict.fromkeys(pools)
        ]
        yield Statement(
            f"{form} is the {'least' if form == 'min' else 'greatest'} of its members",
            partial(is_extreme, form, all(members)),
            [numbers.printed(quantity), *_only_printed(members)],
        )
        if form == "min":
            greatest = numbers.printed(quantity._replace(of=Of("max", pools)))
            yield _at_most("min ≤ max", numbers.printed(quantity), greatest)


def _subset(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A count is at most the same count over a wider population."""
    alike: dict[object, list[tuple[Quantity, list[float]]]] = defaultdict(list)
    for quantity in numbers.quantities():
        if quantity.kind == "count":
            fixed, narrowness = _population(quantity)
            alike[fixed].append((quantity, narrowness))
    for group in alike.values():
        for (narrow, inner), (wide, outer) in permutations(group, 2):
            is_within = all(x >= y for x, y in zip(inner, outer, strict=True))
            yield _at_most(
                "a count is at most the same count over a wider population",
                numbers.printed(narrow) if is_within else [],
                numbers.printed(wide),
            )


def _population(quantity: Quantity) -> tuple[object, list[float]]:
    """Return what two nested populations must share, and numbers that grow as one narrows."""
    recipe = quantity.recipe.name
    fixed: list[object] = ["r1" if recipe == "r2" else recipe, quantity.of, quantity.field]
    narrowness: list[float] = [recipe == "r2"]
    for key, value in quantity.settings:
        if key in ("min_ply", "min_pieces"):
            narrowness.append(value)
        elif key in ("max_ply", "max_pieces"):
            narrowness.append(-inf if value is None else -value)
        elif key in _NARROWER_CHOICE and (key != "en_passant" or recipe == "opportunity"):
            narrowness.append(value == _NARROWER_CHOICE[key])
        else:
            fixed.append(value)
    return tuple(fixed), narrowness


def _across(numbers: PrintedNumbers) -> Iterator[Statement]:
    """Recipes that count the same rows agree with each other."""
    for quantity in numbers.quantities():
        own, named = numbers.printed(quantity), (quantity.recipe.name, quantity.field)
        if named == ("support", "mean_named"):
            events = numbers.printed(in_recipe(quantity, "r1", "events"))
            terms = [events, own, numbers.printed(quantity, "plies")]
            if quantity.options["population"] == "r1":
                yield _equals("mean_named × plies = r1's events", Range.__mul__, terms)
            else:
                yield Statement("mean_named × plies ≤ r1's events", _covers_product, terms)
        elif named == ("feasibility", "states"):
            states = numbers.printed(in_recipe(quantity, "stability", "states"))
            yield Statement(
                "feasibility and stability count the same states", Range.may_equal, [own, states]
            )
        elif named == ("capture", "confident_correct"):
            converted = in_recipe(quantity, "opportunity", "confident_converted")
            more = numbers.printed(converted.with_options(en_passant="capture"))
            yield _at_most("confident_correct ≤ confident_converted", own, more)


def _size(numbers: PrintedNumbers) -> Iterator[Statement]:
    """A count fits the number of games that release.json declares."""
    for quantity in numbers.quantities():
        own, games = numbers.printed(quantity), numbers.declared(quantity)
        options = quantity.options
        named = quantity.recipe.name, quantity.field
        takes_regent = named == ("capture", "captures") and options["target"] == "regent"
        has_last_ply = options.get("max_ply") is not None
        if named == ("games", "games"):
            yield Statement("games is the declared number", Range.may_equal, [own, games])
        elif isinstance(quantity.declared, Games):
            yield _at_most("games ≤ the declared games", own, games)
        elif takes_regent or named == ("opportunity", "converted"):
            yield _at_most("a game has one capture of the Regent at most", own, games)
            readings = [setting for setting in quantity.settings if setting[0] in SCORING_READINGS]
            unrestricted = quantity._replace(settings=tuple(readings))
            wins = numbers.printed(in_recipe(unrestricted, "games", "win_rate"))
            text = "each capture of the Regent is a win"
            yield Statement(text, _at_most_product, [wins, own, games])
        elif has_last_ply and quantity.field == quantity.recipe.count_of(None):
            turns = max(0, ceil((options["max_ply"] - options["min_ply"] + 1) / 2))
            text = f"the model has at most {turns:,} turns a game in that band of plies"
            yield Statement(text, partial(_at_most_product, exactly(turns)), [own, games])


def _covers_product(most: Range, x: Range, y: Range) -> bool:
    return (x * y).may_be_at_most(most)


def _at_most_product(x: Range, count: Range, y: Range) -> bool:
    return count.may_be_at_most(x * y)


def _at_most(text: str, less: list[PrintedValue], more: list[PrintedValue]) -> Statement:
    return Statement(text, Range.may_be_at_most, [less, more])


def _equals(text: str, compute: Callable[..., Range], terms: list[list[PrintedValue]]) -> Statement:
    """State that the first term is what `compute` makes of the others."""
    return Statement(text, lambda result, *inputs: result.may_equal(compute(*inputs)), terms)


def _worked(text: str, working: Working, terms: list[list[PrintedValue]]) -> Statement:
    """As `_equals`, with arithmetic that the message can show."""
    return _equals(text, working.compute, terms)._replace(working=working)


def _field_equals(
    quantity: Quantity,
    formula: str,
    inputs: Sequence[str],
    compute: Callable[..., Range],
    terms: list[list[PrintedValue]],
) -> Statement:
    """State that a field is a formula of other fields, whose names are `inputs` in order."""
    template = re.sub(rf"\b({'|'.join(inputs)})\b", "{}", formula)
    working = Working(f"For {quantity.of}, {formula}", template, compute)
    return _worked(f"{quantity.field} = {formula}", working, terms)


def _adds_up(
    text: str, subject: str, totals: list[PrintedValue], parts: list[list[PrintedValue]]
) -> Statement:
    """State that parts sum to a total. If only some are printed, their sum is at most it."""
    if all(parts):
        working = Working(subject, " + ".join(["{}"] * len(parts)), lambda *values: total(values))
        return _worked(text, working, [totals, *parts])
    printed = _only_printed(parts)
    return Statement(
        text, lambda whole, *values: total(values).may_be_at_most(whole), [totals, *printed]
    )


def _only_printed(terms: list[list[PrintedValue]]) -> list[list[PrintedValue]]:
    """Drop the unprinted terms. If none is printed, one stays, so that there is no instance."""
    return [values for values in terms if values] or [[]]


RELATIONS = {
    "same": _same,
    "interval": _interval,
    "label": _label,
    "formula": _formula,
    "rate": _rate,
    "whole": _whole,
    "sum": _sums,
    "pool": _pool,
    "order": _order,
    "contrast": _contrast,
    "extreme": _extreme,
    "subset": _subset,
    "across": _across,
    "size": _size,
}
