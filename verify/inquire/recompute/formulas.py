"""How a spreadsheet would get a field from its exported rows."""

from recipes.grammar.fields import Count, Field, Games, Mean, Ranked, RelativeSize


def formula_of(field: Field) -> str:
    match field:
        case Count(column=column):
            return f"the sum of {column}" if column else "the number of rows"
        case Games(among=among):
            return f"the number of distinct games{_where(among)}"
        case Mean(column=column, weight=weight):
            return f"the mean of {column}" + (f", weighted by {weight}" if weight else "")
        case RelativeSize(numerator=numerator, denominator=denominator):
            return f"|the sum of {numerator}| over the sum of {denominator}"
        case Ranked(rank=rank, column=column, among=among):
            return f"the {rank} of {column}{_where(among)}"
    return field.about


def _where(among: str | None) -> str:
    return f" over the rows where {among} is 1" if among else ""
