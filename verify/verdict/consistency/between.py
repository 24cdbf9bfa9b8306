"""Relations that reach across conditions, populations or recipes, or to the declared games."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import permutations
from math import ceil, inf

from recipes.grammar.fields import Attenuation, Games, Quotient
from recipes.grammar.options import SCORING_READINGS
from recipes.quantity import Of, Quantity
from verify.verdict.consistency.page import Page, Statement, in_recipe
from verify.verdict.consistency.ranges import Range, exactly
from verify.verdict.consistency.within import adds_up, at_most, equals

_NARROWER_CHOICE = {"target": "regent", "population": "r2", "en_passant": "ignored"}


def pool(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities():
        if quantity.kind == "count" and len(names := quantity.of.conditions) > 1:
            members = [page.printed_or_declared(quantity.of_pool((name,))) for name in names]
            text = "a pool's count is the sum of its conditions'"
            yield adds_up(text, page.printed(quantity), members)


def contrast(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities("vs"):
        if quantity.of.form != "vs" or quantity.is_resampled or quantity.kind == "word":
            continue
        own, sides = page.printed(quantity), [quantity.of_pool(each) for each in quantity.of.pools]
        if isinstance(field := quantity.declared, Quotient):
            deltas = [page.printed(side.at(field.of)) for side in sides]
            yield equals("ratio is X's delta over Y's", Range.__truediv__, [own, *deltas])
        elif isinstance(field, Attenuation):
            both = quantity, quantity.without(field.without)
            deltas = [page.printed(each.at(field.of)) for each in both]
            text = "attenuation = 1 − the stratum's delta / the whole delta"
            yield equals(text, lambda part, all_: exactly(1) - part / all_, [own, *deltas])
        else:
            terms = [own, *map(page.printed, sides)]
            yield equals("a contrast is X's value minus Y's", Range.__sub__, terms)


def extreme(page: Page) -> Iterator[Statement]:
    def is_extreme(form: str, all_printed: bool, value: Range, *members: Range) -> bool:
        pick = min if form == "min" else max
        low, high = pick(each.low for each in members), pick(each.high for each in members)
        if not all_printed:  # A member that is not printed may lie further out.
            low, high = (-inf, high) if form == "min" else (low, inf)
        return value.may_equal(Range(low, high))

    for quantity in page.quantities("min", "max"):
        form, pools = quantity.of
        if form == "pool":
            continue
        members = [
            page.printed_or_declared(quantity.of_pool(each)) for each in dict.fromkeys(pools)
        ]
        yield Statement(
            f"{form} is the {'least' if form == 'min' else 'greatest'} of its members",
            partial(is_extreme, form, all(members)),
            [page.printed(quantity), *([each for each in members if each] or [[]])],
        )
        if form == "min":
            greatest = page.printed(quantity._replace(of=Of("max", pools)))
            yield at_most("min ≤ max", page.printed(quantity), greatest)


def subset(page: Page) -> Iterator[Statement]:
    alike: dict[object, list[tuple[Quantity, list[float]]]] = defaultdict(list)
    for quantity in page.quantities():
        if quantity.kind == "count":
            fixed, narrowness = _population(quantity)
            alike[fixed].append((quantity, narrowness))
    for group in alike.values():
        for (narrow, inner), (wide, outer) in permutations(group, 2):
            is_within = all(x >= y for x, y in zip(inner, outer, strict=True))
            yield at_most(
                "a count is at most the same count over a wider population",
                page.printed(narrow) if is_within else [],
                page.printed(wide),
            )


def _population(quantity: Quantity) -> tuple[object, list[float]]:
    """What must be equal in two nested populations, and numbers that grow as one narrows."""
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


def across(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities():
        own, kind = page.printed(quantity), (quantity.recipe.name, quantity.field)
        if kind == ("support", "mean_named"):
            events = page.printed(in_recipe(quantity, "r1", "events"))
            terms = [events, own, page.printed(quantity, "plies")]
            if quantity.options["population"] == "r1":
                yield equals("mean_named × plies = r1's events", Range.__mul__, terms)
            else:
                yield Statement("mean_named × plies ≤ r1's events", _covers_product, terms)
        elif kind == ("feasibility", "states"):
            states = page.printed(in_recipe(quantity, "stability", "states"))
            yield Statement("both count the same states", Range.may_equal, [own, states])
        elif kind == ("capture", "confident_correct"):
            converted = in_recipe(quantity, "opportunity", "confident_converted")
            more = page.printed(converted.with_options(en_passant="capture"))
            yield at_most("confident_correct ≤ confident_converted", own, more)


def size(page: Page) -> Iterator[Statement]:
    for quantity in page.quantities():
        own, games, options = page.printed(quantity), page.declared(quantity), quantity.options
        named = quantity.recipe.name, quantity.field
        takes_regent = named == ("capture", "captures") and options["target"] == "regent"
        if named == ("games", "games"):
            yield Statement("games is the declared number", Range.may_equal, [own, games])
        elif isinstance(quantity.declared, Games):
            yield at_most("games ≤ the declared games", own, games)
        elif takes_regent or named == ("opportunity", "converted"):
            yield at_most("a game has one capture of the Regent at most", own, games)
            readings = tuple(each for each in quantity.settings if each[0] in SCORING_READINGS)
            wins = page.printed(
                in_recipe(quantity._replace(settings=readings), "games", "win_rate")
            )
            text = "each capture of the Regent is a win"
            yield Statement(text, _at_most_product, [wins, own, games])
        elif options.get("max_ply") is not None and named[1] == quantity.recipe.count_of(None):
            turns = max(0, ceil((options["max_ply"] - options["min_ply"] + 1) / 2))
            text = f"the model has at most {turns:,} turns a game in that band of plies"
            yield Statement(text, partial(_at_most_product, exactly(turns)), [own, games])


def _covers_product(most: Range, x: Range, y: Range) -> bool:
    return (x * y).may_be_at_most(most)


def _at_most_product(x: Range, count: Range, y: Range) -> bool:
    return count.may_be_at_most(x * y)
