"""What `compare` prints of two conditions, and `diff` of two versions of a release."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from recipes.grammar.fields import TIE, Value
from verify.explain.comparison import SAME_GAMES, ComparedSide, Comparison
from verify.explain.contrasts import QUESTIONS
from verify.explain.diff import CheckedVersion, ReleaseChanges
from verify.release.printed import as_printed
from verify.render.layout import bold, columns, labelled, more_line, paragraphs, wrap
from verify.render.scores import R1_CAPTION
from verify.render.sentences import (
    JUDGEMENT_WORDS,
    SIMULATED,
    describe_setting,
    interval_text,
    label_words,
)
from verify.text import count, number, quote, some
from verify.verdict.conclusions import Judgement

TextRow = tuple[str, ...]

_SAME_GAMES = "None. The same games are on both sides, so this is no replication."
_BELIEF_ROWS = [
    ("R1's events", "r1", "events"),
    ("R1's games", "r1", "games"),
    ("squares named", "support", "mean_named"),
    ("truth not named", "support", "in_other_rate"),
    ("well-formed", "format", "well_formed_rate"),
]
_RESULT_FIELDS = ("games", "wins", "draws", "losses", "score_rate", "forfeits")
_ABSENT = ("absent", "")
_CHANGES_SHOWN = 10  # of each kind, without -v


def comparison_lines(comparison: Comparison) -> list[str]:
    """Return all that `compare` prints: results, settings, and the question that they answer."""
    sides = comparison.sides
    names = [side.name for side in sides]
    are_scored = any(side.study.designs[side.condition].beliefs for side in sides)
    values = _score_rows(sides) if are_scored else _result_rows(sides)
    return paragraphs(
        columns([("", *names), ("values", *map(_origin, sides)), *values]),
        columns([("setting", "", *names), *_settings(comparison)]),
        [*_question_lines(comparison), *(_contrast_lines(comparison) if are_scored else ())],
        (line for caveat in _caveats(sides, are_scored) for line in wrap(caveat)),
    )


def difference_lines(difference: ReleaseChanges, verbose: bool) -> list[str]:
    """Return all that `diff` prints."""
    old, new = difference.old, difference.new
    opening = columns([("", "release", "fingerprint", "check"), _row("old", old), _row("new", new)])
    simulated = [
        side for side, version in (("Old", old), ("New", new)) if version.release.design.simulated
    ]
    if simulated:
        opening += wrap(SIMULATED if len(simulated) == 2 else f"{simulated[0]}: {SIMULATED}")
    most = None if verbose else _CHANGES_SHOWN
    sections = [
        columns([header, *rows[:most]]) + more_line(len(rows) - len(rows[:most]))
        for header, rows in _changes(difference)
        if rows
    ]
    remarks = [line for remark in _remarks(difference) for line in wrap(remark)]
    return paragraphs(opening, *sections, [*remarks, _summary(difference)])


def _score_rows(sides: Sequence[ComparedSide]) -> Iterator[TextRow]:
    for recipe in ("r1", "r2"):
        yield recipe.upper(), *(_estimate(side.values[recipe]) or _absent(side) for side in sides)
        directions = [_direction(side, recipe) for side in sides]
        if any(directions):
            yield "", *directions
    for title, recipe, field in _BELIEF_ROWS:
        yield title, *(_value(side, recipe, field) for side in sides)


def _result_rows(sides: Sequence[ComparedSide]) -> Iterator[TextRow]:
    for field in _RESULT_FIELDS:
        yield field.removesuffix("_rate"), *(_value(side, "games", field) for side in sides)


def _question_lines(comparison: Comparison) -> Iterator[str]:
    question = comparison.question
    yield from labelled("Question:", _SAME_GAMES if question == SAME_GAMES else QUESTIONS[question])
    if comparison.shared_games:
        yield from wrap(
            f"The sides share {count(comparison.shared_games, 'game')}, so they are not "
            "independent. An interval for their difference assumes that they are."
        )


def _contrast_lines(comparison: Comparison) -> Iterator[str]:
    if not comparison.contrast:
        yield from wrap("An interval for the difference needs complete logs on both sides.")
        return
    for name, values in comparison.contrast.items():
        text, low, high = _estimate(values) or "undefined", values["lo"], values["hi"]
        if isinstance(low, float) and isinstance(high, float):
            text += f", {_side_of_zero(low, high)}"
        yield from labelled(f"{name.upper()}, first minus second:", text)


def _side_of_zero(low: float, high: float) -> str:
    if low > TIE:
        return "higher"
    return "lower" if high < -TIE else "unclear"


def _origin(side: ComparedSide) -> str:
    if side.is_printed:
        return "as printed, not checked"
    simulated = ", simulated" if side.study.release.design.simulated else ""
    return f"from the logs{simulated}" if side.has_logs else "none: the logs are broken"


def _absent(side: ComparedSide) -> str:
    if side.is_printed:
        return "not printed"
    return "undefined" if side.has_logs else ""


def _value(side: ComparedSide, recipe: str, field: str) -> str:
    quantity = side.quantity(recipe, field)
    if side.is_printed:
        claim = side.study.claims.get(quantity.without_idle_readings())
        return claim.row.printed if claim else _absent(side)
    value = side.study.computed(quantity)
    return _absent(side) if value is None else as_printed(quantity, value)


def _estimate(values: Mapping[str, Value]) -> str:
    if values["delta"] is None:
        return ""
    return f"{values['delta']:+.4f} {interval_text(values['lo'], values['hi'])}".rstrip()


def _direction(side: ComparedSide, recipe: str) -> str:
    """Say what the interval shows, with the paper's label if the condition may have one."""
    label = side.values[recipe]["label"]
    if label and side.study.designs[side.condition].confers_label:
        return f"{label_words(label)} ({label})"
    return label_words(label)


def _settings(comparison: Comparison) -> Iterator[TextRow]:
    configs = [side.study.config(side.condition) for side in comparison.sides]
    for coordinate, keys in comparison.differences.items():
        groups = [config.get(coordinate) for config in configs]
        has_own_rows = any(isinstance(group, dict) for group in groups)
        plain = ["" if has_own_rows else _setting(group) for group in groups]
        yield coordinate.replace("_", " "), "differs" if keys else "same", *plain
        for key in filter(None, keys):
            own = (group.get(key) if isinstance(group, dict) else None for group in groups)
            yield f"  {key}", "", *map(_setting, own)


def _setting(value: object) -> str:
    return "; ".join(describe_setting(value)) or "not given"


def _caveats(sides: Sequence[ComparedSide], are_scored: bool) -> Iterator[str]:
    if are_scored and any(side.is_printed for side in sides):
        yield (
            "The kit's opponent and prompt are reconstructions, since the paper gives no weights "
            "or wording. The kit's games differ from the paper's in ways that no setting shows."
        )
    for side in sides:
        design = side.study.release.design
        if design.simulated:
            yield f"{side.name}: {SIMULATED}"
        if design.readings:
            yield f"{side.name} declares readings, but both sides are scored under the defaults."
    if are_scored:
        yield f"{R1_CAPTION} It depends on how many squares a model names."
    yield "This comparison gives no verdict."


def _changes(difference: ReleaseChanges) -> Iterator[tuple[TextRow, list[TextRow]]]:
    """Yield a header and rows for the changes of design, games, numbers and conclusions."""
    old, new, games = difference.old, difference.new, difference.games
    rows: list[TextRow] = [
        (change.path, _declared(change.old), _declared(change.new)) for change in difference.design
    ]
    yield ("design", "old", "new"), rows
    rows = [(game, "removed") for game in games.removed]
    rows += [(game, "added") for game in games.added]
    rows += [
        (game, f"from ply {ply}" if ply else "not in its plies") for game, ply in games.changed
    ]
    yield ("game", "change"), rows
    both_sides = ("old: printed", "from logs", "new: printed", "from logs")
    rows = [(name, *_values(old, name), *_values(new, name)) for name in difference.cells]
    yield ("number", *both_sides), rows
    rows = [
        (name, *_judgements(old, name), *_judgements(new, name)) for name in difference.conclusions
    ]
    yield ("conclusion", *both_sides), rows


def _remarks(difference: ReleaseChanges) -> Iterator[str]:
    old, new, games = difference.old, difference.new, difference.games
    redefined = [
        name
        for name in difference.cells
        if name in old.cells
        and name in new.cells
        and old.cells[name].meaning != new.cells[name].meaning
    ]
    if redefined:
        yield f"The definition, or the mark `uncertain`, changed for {some(redefined)}."
    retested = [
        name for name in old.tests if name in new.tests and old.tests[name] != new.tests[name]
    ]
    if retested:
        yield f"The test, or the mark `uncertain`, changed for {some(retested)}."
    if games.reordered:
        yield f"The games of {some(games.reordered)} are in another order."
    if difference.other_files:
        yield f"Other files differ, and are not counted: {some(difference.other_files)}."
    for cause in games.unread:
        yield f"Not read to its end: {cause}"
    uncomputed = _uncomputed(old, new)
    if uncomputed:
        yield f"The logs give no value for {count(uncomputed, 'number')} in either version."


def _judgements(version: CheckedVersion, name: str) -> TextRow:
    judgements = version.conclusions.get(name)
    if judgements is None:
        return _ABSENT
    return tuple(JUDGEMENT_WORDS[cast(Judgement, judgement)] for judgement in judgements)


def _uncomputed(old: CheckedVersion, new: CheckedVersion) -> int:
    """Count the numbers that neither version can compute, where a change would go unseen."""
    shared = old.cells.keys() & new.cells.keys()
    pairs = ((old.cells[name], new.cells[name]) for name in shared)
    return sum(a.is_due and a.computed is None and b.computed is None for a, b in pairs)


def _row(title: str, version: CheckedVersion) -> TextRow:
    findings = f", {count(version.findings, 'error')}" if version.findings else ""
    fingerprint = (version.release.fingerprint or "none")[:12]
    return title, version.release.source, fingerprint, version.verdict + findings


def _declared(value: object) -> str:
    return "absent" if value is None else quote(value)


def _values(version: CheckedVersion, name: str) -> tuple[str, str]:
    values = version.cells.get(name)
    if values is None:
        return _ABSENT
    return values.printed, "none" if values.computed is None else number(values.computed)


def _summary(difference: ReleaseChanges) -> str:
    games = difference.games
    if not difference.has_changes:
        scope = ", as far as the logs could be read" if games.unread else ""
        return f"{bold('No change')} in design, games, numbers or conclusions{scope}."
    sizes = {
        "declaration": len(difference.design),
        "game": len(games.added) + len(games.removed) + len(games.changed),
        "number": len(difference.cells),
        "conclusion": len(difference.conclusions),
    }
    changed = [count(size, noun) for noun, size in sizes.items() if size]
    return f"{bold('Changed:')} {', '.join(changed)}."
