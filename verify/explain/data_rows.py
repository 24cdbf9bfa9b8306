"""A release's decisions and events with no verdict, as flat records for `pandas.DataFrame`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from recipes.grammar.fields import RowRecipe
from recipes.observed.corpus import NO_CAPTURE, Corpus
from recipes.observed.responses import NO_BELIEF, Belief
from replay.board import SQUARE_NAMES
from verify.explain.recompute import unclaimed_quantity
from verify.explain.trace import part_of
from verify.findings import VerifyError, describe_log_findings
from verify.release.opened import Release
from verify.verdict.report import Report
from verify.verdict.run import examine


def list_decisions(release: Release, of: str | None, allow_findings: bool) -> list[dict[str, Any]]:
    """Return a record for each of the model's moves, in the conditions `of` or in all."""
    conditions = _conditions(release, of)
    logs = _examined(release, conditions, allow_findings).logs
    dead_squares = release.design.reading("dead_squares")
    records = []
    for name in conditions:
        for row in _decisions(logs.conditions[name].corpus, dead_squares):
            records.append({"condition": name, **row})
    return records


def list_events(
    release: Release, recipe: str, of: str | None, options: Mapping[str, str], allow_findings: bool
) -> list[dict[str, Any]]:
    """Return a record for each row that a recipe scores, in the conditions `of` or in all."""
    conditions = _conditions(release, of)
    quantity = unclaimed_quantity(release, recipe, "+".join(conditions), options)
    if not isinstance(quantity.recipe, RowRecipe):
        raise VerifyError(f"The recipe {recipe} has no rows to list.")
    part = part_of(quantity, _examined(release, conditions, allow_findings).calculator)
    return [dict(zip(part.headings, row, strict=True)) for row in part.records()]


def _conditions(release: Release, of: str | None) -> Sequence[str]:
    """Return the conditions that `of` names. Without it, return those that have logs, if any do."""
    if of is None:
        designs = release.design.conditions
        return [name for name, design in designs.items() if design.logs] or list(designs)
    return unclaimed_quantity(release, "games", of, {}).of.conditions


def _examined(release: Release, conditions: Sequence[str], allow_findings: bool) -> Report:
    """Replay some conditions, and refuse faulty logs unless findings are allowed.

    Rows carry no verdict, so faulty logs would otherwise pass into a notebook unnoticed.
    """
    report = examine(release, conditions)
    for name in conditions:
        if name not in report.logs.conditions:
            raise VerifyError(report.logs.lacking[name])
    if report.log_findings and not allow_findings:
        raise VerifyError(
            f"{describe_log_findings(report.log_findings)} "
            "With allow_findings=True you get the rows of the games that replay."
        )
    return report


def _decisions(corpus: Corpus, dead_squares: str) -> Iterator[dict[str, Any]]:
    columns = {name: column.tolist() for name, column in corpus.decisions.items()}
    stated = zip(corpus.candidates["square"].tolist(), corpus.candidates["p"].tolist(), strict=True)
    for index, game in enumerate(corpus.game_of_decision.tolist()):
        own = {name: column[index] for name, column in columns.items()}
        named = dict(next(stated) for _ in range(own["named"]))
        status = None
        if own["belief"] != NO_BELIEF:
            status = Belief(own["belief"], {}).status(dead_squares)
        is_usable = status == "well_formed"
        yield {
            "game": corpus.names[game],
            "model_color": "white" if corpus.games["model_white"][game] else "black",
            "ply": own["ply"],
            "pieces": own["pieces"],
            "truth": SQUARE_NAMES[own["truth"]],
            "captured": None if own["captured"] == NO_CAPTURE else SQUARE_NAMES[own["captured"]],
            "opportunity": own["any_chance"],
            "move_well_formed": own["move_well_formed"],
            "status": status,
            "truncated": own["truncated"],
            "named": len(named) if is_usable else None,
            "p_truth": named.get(own["truth"], 0.0) if is_usable else None,
            "other": own["other"] if is_usable and own["states_other"] else None,
        }
