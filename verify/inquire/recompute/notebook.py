"""Decisions and events as lists of flat records, which `pandas.DataFrame` takes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from recipes.grammar.recipe import RowRecipe
from recipes.observed.corpus import Corpus
from recipes.observed.decisions import NO_CAPTURE
from recipes.observed.responses import NO_BELIEF, Belief
from replay.board import SQUARE_NAMES
from verify.inquire.recompute.chosen import unclaimed_quantity
from verify.inquire.recompute.evidence import part_of
from verify.release.opened import Release
from verify.terms.errors import VerifyError
from verify.verdict.examination import Examination, examine


def list_decisions(release: Release, of: str | None, allow_findings: bool) -> list[dict[str, Any]]:
    conditions = _conditions(release, of)
    logs = _examined(release, conditions, allow_findings).logs
    dead_squares = release.design.reading("dead_squares")
    return [
        {"condition": name, **row}
        for name in conditions
        for row in _decisions(logs.conditions[name].corpus, dead_squares)
    ]


def list_events(
    release: Release, recipe: str, of: str | None, options: Mapping[str, str], allow_findings: bool
) -> list[dict[str, Any]]:
    conditions = _conditions(release, of)
    quantity = unclaimed_quantity(release, recipe, "+".join(conditions), options)
    if not isinstance(quantity.recipe, RowRecipe):
        raise VerifyError(f"The recipe {recipe} has no rows.")
    part = part_of(quantity, _examined(release, conditions, allow_findings).calculator)
    return [dict(zip(part.headings, row, strict=True)) for row in part.records()]


def _conditions(release: Release, of: str | None) -> Sequence[str]:
    if of is None:
        designs = release.design.conditions
        return [name for name, each in designs.items() if each.logs] or list(designs)
    return unclaimed_quantity(release, "games", of, {}).of.conditions


def _examined(release: Release, conditions: Sequence[str], allow_findings: bool) -> Examination:
    """Rows carry no verdict, so faulty logs must not pass into a notebook unnoticed."""
    examination = examine(release, conditions)
    for name in conditions:
        if name not in examination.logs.conditions:
            raise VerifyError(examination.logs.lacking[name])
    if examination.findings and not allow_findings:
        raise VerifyError(
            f"{examination.describe_findings()} "
            "With allow_findings=True you get the rows of the games that replay."
        )
    return examination


def _decisions(corpus: Corpus, dead_squares: str) -> Iterator[dict[str, Any]]:
    columns = {name: column.tolist() for name, column in corpus.decisions.items()}
    stated = zip(corpus.candidates["square"].tolist(), corpus.candidates["p"].tolist(), strict=True)
    for index, game in enumerate(corpus.game_of_decision.tolist()):
        own = {name: column[index] for name, column in columns.items()}
        named = dict(next(stated) for _ in range(own["named"]))
        status = (
            None if own["belief"] == NO_BELIEF else Belief(own["belief"], {}).status(dead_squares)
        )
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
