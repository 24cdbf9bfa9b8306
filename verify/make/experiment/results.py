"""Played games to a sealed release, with claims."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from verify.files.output import write_whole, written_aside
from verify.inquire.tables.claims import write_claims
from verify.inquire.tables.paper import build_tables
from verify.inquire.tables.study import Study
from verify.inquire.tables.table import Table, fields
from verify.make.experiment.plan import Plan
from verify.make.experiment.players import is_built_in
from verify.make.experiment.prompts import RULES
from verify.make.writer.sealing import seal_folder
from verify.make.writer.writer import ReleaseWriter
from verify.release.claims.table import CLAIMS
from verify.release.opened import Release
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


def _claims(release: Release, plan: Plan) -> str:
    study = Study(examine(release))
    counts = {name: name for name in (*_OUTCOMES, "opportunity_rate")}
    outcomes = Table("Outcomes", "A.11", ["condition"], fields("games", **counts))
    outcomes.add(study, [plan.condition], f"outcomes/{plan.condition}", plan.condition)
    scores = build_tables(study, _TABLES) if plan.asks_beliefs else []
    return write_claims(study, [outcomes, *scores], blank=False)
