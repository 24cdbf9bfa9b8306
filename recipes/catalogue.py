"""Every recipe, by the name that a claim uses."""

from recipes.grammar.recipe import Recipe
from recipes.paper import (
    alignment,
    capture,
    design,
    endings,
    feasibility,
    format,
    games,
    opportunity,
    r1,
    r2,
    stability,
    support,
    tracker,
)

RECIPES: dict[str, Recipe] = {
    recipe.name: recipe
    for recipe in (
        r1.RECIPE,
        r2.RECIPE,
        support.RECIPE,
        format.RECIPE,
        capture.RECIPE,
        alignment.RECIPE,
        tracker.RECIPE,
        opportunity.RECIPE,
        games.RECIPE,
        endings.RECIPE,
        feasibility.RECIPE,
        stability.RECIPE,
        design.RECIPE,
    )
}
