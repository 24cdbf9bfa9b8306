"""What each contrast of a study holds fixed and what it varies, as in the paper's Figure 2."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from recipes.grammar.fields import Value
from recipes.observed.settings import differing_keys
from recipes.paper.design import compare_configs
from verify.explain.study import Study
from verify.release.design import COORDINATES
from verify.text import as_text, clip, some

QUESTIONS: dict[Value, str] = {
    "replication": "Replication: does the result recur with the same model and settings?",
    "sensitivity": "Sensitivity: does the result depend on these settings, taken together?",
    "persistence": "Persistence: does the result hold for another model with the same settings?",
    "confounded": "None of the paper's three: too much differs at once (confounded).",
    None: "Unknown: a side has no identifier in its settings.",
}


class DesignRow(NamedTuple):
    """One contrast, in words."""

    contrast: str
    question: str
    fixed: str
    varies: str


def design_rows(study: Study) -> list[DesignRow]:
    """Describe the contrasts that answer one of the three questions, then any other claimed one."""
    pairs: list[tuple[str, str]] = []
    for question in ("replication", "sensitivity", "persistence"):
        pairs += study.contrasts(question).values()
    for claim in reversed(study.by_cell.values()):
        if claim.quantity and claim.quantity.of.form == "vs":
            names = claim.quantity.of.conditions
            if len(names) == 2 and set(names) <= study.designs.keys():
                pairs.append((names[0], names[1]))
    distinct: dict[frozenset[str], tuple[str, str]] = {}
    for pair in pairs:
        distinct.setdefault(frozenset(pair), pair)
    return [_row(study, x, y) for x, y in distinct.values()]


def _row(study: Study, x: str, y: str) -> DesignRow:
    """Sort the settings that two conditions declare into those that agree and those that differ."""
    fixed, varies = [], []
    for name, first, second in _settings(study, x, y):
        if first is None and second is None:
            continue
        keys = differing_keys(first, second)
        if not keys:
            fixed.append(f"{name} ({_text(first)})" if isinstance(first, str | int) else name)
        elif isinstance(first, dict) or isinstance(second, dict):
            named = [clip(key, 40) for key in keys if key]
            varies.append(f"{name} ({some(named, 8)})" if named else name)
        elif name == "seeds":
            varies.append(name)
        else:
            varies.append(f"{name} ({_text(first)} vs {_text(second)})")
    question = QUESTIONS[compare_configs(study.config(x), study.config(y))["question"]]
    return DesignRow(
        f"{x} vs {y}",
        question,
        "; ".join(fixed) or "nothing declared",
        "; ".join(varies) or "only the games",
    )


def _settings(study: Study, x: str, y: str) -> Iterator[tuple[str, Any, Any]]:
    """Yield each thing that a condition can declare, with its value on both sides."""
    for key in COORDINATES:
        yield key.replace("_", " "), study.config(x).get(key), study.config(y).get(key)
    first, second = study.designs[x], study.designs[y]
    for name, ours, theirs in (
        ("opponent", first.opponent, second.opponent),
        ("limit on plies", first.max_plies, second.max_plies),
        ("seeds", sorted(first.seeds or ()), sorted(second.seeds or ())),
    ):
        if ours and theirs:  # What one side leaves unsaid is not known to differ.
            yield name, ours, theirs
    if first.status and second.status and first.status != second.status:
        yield "status", first.status, second.status


def _text(value: Any) -> str:
    return "not declared" if value is None else clip(as_text(value), 60)
