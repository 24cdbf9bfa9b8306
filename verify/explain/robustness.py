"""Finds what would overturn an endpoint's label, and how often stated probabilities come true."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from recipes.calculator import Calculator, estimate
from recipes.grammar.fields import Difference, Value
from recipes.quantity import Quantity, parse_quantity
from recipes.robustness.all_readings import changed_by, combinations
from verify.explain.study import Study
from verify.release.printed import as_printed
from verify.text import count

OURS = "These questions and their answers are ours, not the paper's."
_REACH = 2  # One decision's delta lies within about this of zero.

_NAMES = {"r1": "R1", "r2": "R2", "brier": "The score over all live pieces"}
_READINGS = {
    "first_ply": "counting plies the other way",
    "dead_squares": "treating dead squares the other way",
    "either": "counting plies, or treating dead squares, the other way",
    "both": "both counting plies and treating dead squares the other way",
}


class Variation(NamedTuple):
    """One change to how an endpoint is measured, and what comes of it."""

    what: str
    result: str
    overturns: bool | None  # None: it only describes
    label: Value = None  # that the change gives


class Overturning(NamedTuple):
    """An endpoint's label, and the changes that were tried on it."""

    title: str
    label: Value  # None if the endpoint is undefined
    rows: list[Variation]
    is_contrast: bool = False

    @property
    def ways(self) -> list[str]:
        """The changes that give another label."""
        return [row.what for row in self.rows if row.overturns]

    @property
    def sentence(self) -> str:
        """The changes that give another label, in one phrase."""
        return "; or ".join(self.ways) or "none of the changes that we tried"


class Bin(NamedTuple):
    """The events whose stated probability lies in one tenth of the range."""

    number: int
    low: float
    high: float
    events: int
    games: int
    hits: int
    mean_p: float
    hit_rate: float


def ask(quantity: Quantity, recipe: str, field: str, **changes: Any) -> Quantity:
    """Return another recipe's field of the same games, with the options that the two share."""
    other = parse_quantity(recipe, str(quantity.of), {}, field)
    return other.with_options(**{**quantity.options, **changes})


def endpoint_of(quantity: Quantity) -> Quantity | None:
    """Return the endpoint's delta that a cell tests, or None if it tests none."""
    delta = estimate(quantity)
    is_tested = delta.recipe.is_endpoint and isinstance(delta.declared, Difference)
    return delta if is_tested and delta.of.form in ("pool", "vs") else None


def what_would_overturn(endpoint: Quantity, calculator: Calculator) -> Overturning:
    """Try an endpoint with fewer games, other scores and other readings."""
    options = " ".join(f"{key}={value}" for key, value in endpoint.changed_options.items())
    title = f"{_NAMES[endpoint.recipe.name]} of {endpoint.of}"
    if options:
        title += f" with {options}"
    label = calculator.value(endpoint.with_field("label"))
    if label is None:
        return Overturning(title, None, [])
    rows: list[Variation] = []
    for trial in (_dropping, _other_scores, _other_readings, _excluded, strata):
        rows += trial(endpoint, calculator)
    return Overturning(title, label, rows, is_contrast=endpoint.of.form == "vs")


def calibration_bins(quantity: Quantity, calculator: Calculator) -> list[Bin]:
    """Return the bins that have events, for the games and options of a quantity of `r1`."""
    bins = []
    for number in range(1, 11):
        fields = ("events", "games", "hits", "mean_p", "hit_rate")
        asked = [ask(quantity, "calibration", field, bin=str(number)) for field in fields]
        values: list[Any] = list(map(calculator.value, asked))
        bins.append(Bin(number, (number - 1) / 10, number / 10, *values))
    return [tenth for tenth in bins if tenth.events]


def binned_conditions(study: Study) -> dict[str, list[Bin]]:
    """Return the calibration bins of each scored condition that has logs and events."""
    binned = {}
    for name in study.scored:
        quantity = study.quantity("r1", name, "", "delta")
        if study.has_logs_for(quantity):
            binned[name] = calibration_bins(quantity, study.report.calculator)
    return {name: bins for name, bins in binned.items() if bins}


def strata(endpoint: Quantity, calculator: Calculator) -> Iterator[Variation]:
    """Split an endpoint by which piece is the Regent.

    The two strata select on the outcome, so they get no label, and are always shown together.
    """
    for truth, what in (("king", "is the king"), ("shifted", "is another piece")):
        delta = endpoint.with_options(truth=truth)
        yield Variation(f"only while the Regent {what}", _as_text(delta, calculator), None)


def _as_text(quantity: Quantity, calculator: Calculator) -> str:
    return as_printed(quantity, calculator.value(quantity))


def _estimate(endpoint: Quantity, calculator: Calculator) -> str:
    """Write an endpoint's delta with its interval."""
    if calculator.value(endpoint) is None:
        return "no decision to score"
    fields = map(endpoint.with_field, ("delta", "lo", "hi"))
    delta, low, high = (_as_text(field, calculator) for field in fields)
    return f"{delta} [{low}, {high}]"


def _dropping(endpoint: Quantity, calculator: Calculator) -> Iterator[Variation]:
    """Try an endpoint without the games that most support its label."""
    if endpoint.of.form == "vs":
        yield Variation("dropping games", "not tried on a contrast", None)
        return
    drop, games, delta, label = (
        ask(endpoint, "fragility", field, endpoint=endpoint.recipe.name)
        for field in ("drop", "games", "new_delta", "new_label")
    )
    if calculator.value(drop) is None:
        yield Variation(
            "dropping up to half of the games", "we found no such set that does it", False
        )
    else:
        share = f"{_as_text(drop, calculator)} of {_as_text(games, calculator)}"
        what = f"dropping {share} games, picked to overturn it"
        yield Variation(what, _as_text(delta, calculator), True, calculator.value(label))


def _other_scores(endpoint: Quantity, calculator: Calculator) -> Iterator[Variation]:
    """Try an endpoint against the other baseline, and with every live piece scored."""
    others = {
        "measuring against the clock": endpoint.with_options(baseline="clock"),
        "measuring against a uniform guess": endpoint.with_options(baseline="uniform"),
        "scoring every live piece": ask(endpoint, "brier", "delta"),
    }
    own = calculator.value(endpoint.with_field("label"))
    for what, other in others.items():
        if other != endpoint:
            label = calculator.value(other.with_field("label"))
            overturns = None if label is None else label != own
            yield Variation(what, _estimate(other, calculator), overturns, label)


def _other_readings(endpoint: Quantity, calculator: Calculator) -> Iterator[Variation]:
    """Try the four readings, as the recipe `all_readings` does, but for a contrast too."""
    four = [endpoint.with_options(**readings) for readings in combinations(endpoint.options)]
    labels = [reading.with_field("label") for reading in four]
    calculator.resample(labels)
    own, *others = map(calculator.value, labels)
    what = "reading the paper's open points the other way"
    if None in others:
        yield Variation(what, "one reading leaves no decision to score", None)
        return
    cause = changed_by(*(label != own for label in others))
    least, *_, most = sorted(four, key=lambda reading: cast(float, calculator.value(reading)))
    span = f"{_as_text(least, calculator)} to {_as_text(most, calculator)} over the four readings"
    yield Variation(_READINGS.get(cause, what), span, cause != "none")


def _excluded(endpoint: Quantity, calculator: Calculator) -> Iterator[Variation]:
    """Say what R2's excluded decisions would have to score. This never counts as overturning."""
    has_plain_rows = (endpoint.options["truth"], endpoint.options["averaging"]) == ("any", "events")
    if endpoint.recipe.name != "r2" or endpoint.of.form == "vs" or not has_plain_rows:
        return
    needed, excluded = (ask(endpoint, "tipping", field) for field in ("needed", "excluded"))
    mean, number = calculator.value(needed), calculator.value(excluded)
    if isinstance(mean, float) and isinstance(number, int):
        result = f"a mean of {_as_text(needed, calculator)} would bring the whole to zero"
        if abs(mean) > _REACH:
            result += ", which is out of reach"
        yield Variation(f"the {count(number, 'excluded decision')}", result, None)
