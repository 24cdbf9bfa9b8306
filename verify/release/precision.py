"""How the paper prints each kind of value."""

from recipes.grammar.fields import Rate, Value
from recipes.quantity import Quantity


def as_printed(quantity: Quantity, value: Value) -> str:
    """At the paper's precision."""
    if value is None or isinstance(value, str):
        return value or "undefined"
    if quantity.kind == "count":
        return f"{value:,}"
    if isinstance(quantity.declared, Rate):
        return f"{100 * value:+.1f}pp" if quantity.of.form == "vs" else f"{value:.1%}"
    return quantity.declared.form.format(value)
