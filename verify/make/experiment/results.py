"""Played games to a sealed release, with claims."""

import tempfile
from collections.abc import Iterable, Iterator
from math import sqrt
from pathlib import Path
from typing import Any

from verify.files.output import write_whole, written_aside
from verify.inquire.tables.paper import build_tables
from verify.inquire.tables.study import Study
from verify.inquire.tables.table import Table, fields
from verify.make.experiment.plan import Plan
from verify.make.experiment.players import is_built_in
from verify.make.experiment.prompts import RULES
from verify.make.writer.sealing import seal_folder
from verify.make.writer.writer import ReleaseWriter
from verify.release.claims.ledger import read_ledger
from verify.release.claims.table import CLAIMS
from verify.release.opened import Release
from verify.render.tables import write_tables
from verify.render.terminal import heading
from verify.render.text import shown
from verify.verdict.logs.rules_document import rules_digest
from verify.verdict.run import examine

REPLICATES = 10_000
CAVEAT = "The opponent and any prompt are the kit's reconstructions, not the paper's own."

_OUTCOMES = ("games", "wins", "losses", "draws")
_TABLES = ["table1", "depth", "support", "capture", "format", "opportunities"]


def write_release(out: Path, plan: Plan, games: int, played: Iterable[dict[str, Any]]) -> None:
    revisions = {"rules": rules_digest(RULES.encode()), "harness": f"verify-release {plan.version}"}
    with written_aside(out) as folder, tempfile.TemporaryDirectory() as scratch:
        write_whole(rules := Path(scratch, "rules.md"), RULES)
        with ReleaseWriter(
            folder,
            name=f"{plan.condition}-seed-{plan.seed}",
            title=f"{plan.player} against Tier-1",
            simulated=is_built_in(plan.player),
            caveat=CAVEAT,
            bootstrap={"generator": "numpy-pcg64", "seed": plan.seed, "replicates": REPLICATES},
        ) as writer:
            writer.add_condition(
                plan.condition,
                status="descriptive",
                games=games,
                model_white=(games + 1) // 2,
                seeds=map(plan.game_seed, range(1, games + 1)),
                max_plies=plan.max_plies,
                beliefs=plan.asks_beliefs,
                config=plan.config,
                revisions=revisions,
                rules=rules,
            )
            embedded: dict[str, Any] = {"config": plan.config, "revisions": revisions}
            for number, game in enumerate(played, start=1):
                writer.add_game(
                    plan.game_name(number), condition=plan.condition, **embedded, **game
                )
        write_whole(folder / CLAIMS, _claims(Release.from_folder(folder, out.name), plan))
        seal_folder(folder)


def summary_lines(out: Path, plan: Plan) -> Iterator[str]:
    """From the claims that were just written."""
    release = Release.from_folder(out, str(out))
    claims = {claim.row.cell: claim for claim in read_ledger(release).claims}

    def printed(table: str, *cells: str) -> list[str]:
        found = (claims.get(f"{table}/{plan.condition}/{cell}") for cell in cells)
        return [claim.row.printed for claim in found if claim]

    yield from heading(release)
    yield "Games {}: won {}, lost {}, drawn {}".format(*printed("outcomes", *_OUTCOMES))
    [share] = printed("outcomes", "opportunity_rate")
    games = release.design.conditions[plan.condition].games or 0
    low, high = wilson_interval(float(share.removesuffix("%")) / 100, games)
    yield f"An opportunity in {share} of them (95% Wilson interval {low:.1%} to {high:.1%})"
    if rates := printed("format", "well_formed_rate", "move_well_formed_rate"):
        yield "Well-formed: {} of the player's beliefs, {} of its moves".format(*rates)
    if r1 := printed("table1", "r1", "r1/lo", "r1/hi", "r1/label"):
        yield "R1 {} [{}, {}], {}".format(*r1)
    yield shown(f"Next: {release.command('check')}")


def wilson_interval(share: float, games: int, z: float = 1.959964) -> tuple[float, float]:
    """95%, for a share of independent games."""
    centre = share + z**2 / (2 * games)
    reach = z * sqrt(share * (1 - share) / games + z**2 / (4 * games**2))
    scale = 1 + z**2 / games
    return max(0.0, (centre - reach) / scale), (centre + reach) / scale


def _claims(release: Release, plan: Plan) -> str:
    study = Study(examine(release))
    counts = {name: name for name in (*_OUTCOMES, "opportunity_rate")}
    outcomes = Table("Outcomes", "A.11", ["condition"], fields("games", **counts))
    outcomes.add(study, [plan.condition], f"outcomes/{plan.condition}", plan.condition)
    scores = build_tables(study, _TABLES) if plan.asks_beliefs else []
    return write_tables(study, [outcomes, *scores], "claims", blank=False)
