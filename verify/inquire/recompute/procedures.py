"""Traces of the recipes that score a pool again: the games dropped, and the four readings."""

from recipes.calculator import Calculator
from recipes.quantity import Quantity
from recipes.robustness import all_readings, fragility
from verify.inquire.recompute.evidence import Combination, Influence, part_of, trace
from verify.inquire.robustness import ask


def trace_procedure(
    quantity: Quantity, calculator: Calculator
) -> list[Influence] | list[Combination]:
    pools = [quantity.of_pool(pool) for pool in quantity.of.pools]
    if quantity.recipe is fragility.RECIPE:
        return [game for pool in pools for game in _dropped(pool, calculator)]
    return [each for pool in pools for each in _four_readings(pool, calculator)]


def _dropped(pool: Quantity, calculator: Calculator) -> list[Influence]:
    """In the order in which they go, each with its own contribution to the endpoint's delta."""
    delta = ask(pool, pool.options["endpoint"], "delta")
    part = part_of(delta, calculator)
    found = fragility.search(part.rows, pool.options, calculator.bootstrap)
    influences = {(each.condition, each.game): each for each in trace(delta, calculator)}
    return [influences[part.games[index]] for index in found.games] if found else []


def _four_readings(pool: Quantity, calculator: Calculator) -> list[Combination]:
    def scored(readings: dict[str, str]) -> Combination:
        fields = ("delta", "lo", "hi", "label")
        asked = (ask(pool, pool.options["endpoint"], field, **readings) for field in fields)
        first_ply, dead_squares = readings["first_ply"], readings["dead_squares"]
        return Combination(str(pool.of), first_ply, dead_squares, *map(calculator.value, asked))

    return [scored(readings) for readings in all_readings.combinations(pool.options)]
