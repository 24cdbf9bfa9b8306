"""All that `compare` prints."""

from collections.abc import Iterator, Mapping

from recipes.grammar.fields import Value
from verify.inquire.tables.comparison import SAME_GAMES, Comparison, Side
from verify.release.precision import as_printed
from verify.render.summary import SIMULATED, describe_setting
from verify.render.text import bold, columns
from verify.terms.phrases import count, shown

_QUESTIONS = {
    "replication": "replication: whether the result recurs under the same identifier and settings.",
    "sensitivity": "sensitivity: whether it depends on the settings that differ, taken together.",
    "persistence": "persistence: whether it holds under another identifier and the same settings.",
    "confounded": "none of the paper's three, since too much differs at once (confounded).",
    SAME_GAMES: "none. This is no replication, since the same games stand on both sides.",
    None: "unknown, since a side has no `identifier` in its configuration.",
}
_ROWS = [
    ("R1's events", "r1", "events"),
    ("R1's games", "r1", "games"),
    ("mean named", "support", "mean_named"),
    ("truth in OTHER", "support", "in_other_rate"),
    ("well-formed", "format", "well_formed_rate"),
]


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    sides = comparison.sides
    yield from columns(
        [
            ("", *(side.name for side in sides)),
            ("values", *map(_origin, sides)),
            *((name.upper(), *(_endpoint(side, name) for side in sides)) for name in ("r1", "r2")),
            *((title, *(_value(side, *what) for side in sides)) for title, *what in _ROWS),
        ]
    )
    yield ""
    yield from columns([("coordinate", "", *(side.name for side in sides)), *_settings(comparison)])
    yield ""
    question = comparison.question
    yield f"{bold('Question:')} {_QUESTIONS[question if isinstance(question, str) else None]}"
    if comparison.shared_games:
        yield (
            f"The sides share {count(comparison.shared_games, 'game')}, so they are not "
            "independent, as the contrast's interval takes them to be."
        )
    if comparison.contrast:
        for name, values in comparison.contrast.items():
            title = bold(f"{name.upper()}, first minus second:")
            yield f"{title} {_estimate(values) or 'undefined'}"
    else:
        yield "The contrast's interval needs whole logs on both sides."
    yield from map(shown, _caveats(comparison))


def _origin(side: Side) -> str:
    if side.is_printed:
        return "as printed, unchecked"
    simulated = ", simulated" if side.study.release.design.simulated else ""
    return f"from the logs{simulated}" if side.has_logs else "none: the logs are broken"


def _absent(side: Side) -> str:
    return "not printed" if side.is_printed else "undefined" if side.has_logs else ""


def _value(side: Side, recipe: str, field: str) -> str:
    value = side.values[recipe][field]
    if side.is_printed and value is not None:
        return side.study.claims[side.quantity(recipe, field).without_idle_readings()].row.printed
    return _absent(side) if value is None else as_printed(side.quantity(recipe, field), value)


def _estimate(values: Mapping[str, Value]) -> str:
    bounds = "" if None in (values["lo"], values["hi"]) else " [{lo:+.4f}, {hi:+.4f}]"
    return "" if values["delta"] is None else ("{delta:+.4f}" + bounds).format(**values)


def _endpoint(side: Side, recipe: str) -> str:
    values = side.values[recipe]
    label = values["label"] or ""
    if label and not side.study.designs[side.condition].confers_label:
        label = f"({label}; its status confers no label)"
    return f"{_estimate(values)} {label}".strip() or _absent(side)


def _settings(comparison: Comparison) -> Iterator[tuple[str, ...]]:
    configs = [side.study.config(side.condition) for side in comparison.sides]
    for coordinate, keys in comparison.differences.items():
        groups = [config.get(coordinate) for config in configs]
        is_group = any(isinstance(group, dict) for group in groups)
        plain = [_setting(group) for group in groups if not is_group] or ["", ""]
        yield coordinate.replace("_", " "), "differs" if keys else "same", *plain
        for key in filter(None, keys):
            own = (group.get(key) if isinstance(group, dict) else None for group in groups)
            yield f"  {key}", "", *map(_setting, own)


def _setting(value: object) -> str:
    return "; ".join(describe_setting(value)) or "not given"


def _caveats(comparison: Comparison) -> Iterator[str]:
    sides = comparison.sides
    designs = [side.study.release.design for side in sides]
    yield ""
    if any(side.is_printed for side in sides):
        yield (
            "The kit's opponent and prompt are reconstructions: the paper gives no weights or "
            "wording. The kit's games differ from its own in ways that no coordinate shows."
        )
    for side, design in zip(sides, designs, strict=True):
        if design.simulated:
            yield f"{side.name}: {SIMULATED}"
        if design.readings:
            yield f"{side.name} declares readings; both sides are scored under the default ones."
    yield "R1 depends on how many squares a model names. This comparison gives no verdict."
