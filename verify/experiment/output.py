"""Writes the games of `run` or `simulate` as a sealed release, with claims."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from verify.author.seal import SIMULATED_MARK, seal_folder
from verify.author.writer import ReleaseWriter
from verify.experiment.partial import partial_of
from verify.explain.study import Study
from verify.explain.table_parts import Table, fields, write_claims
from verify.explain.tables import build_tables
from verify.findings import VerifyError
from verify.play.opponents import OPPONENT_CLASSES
from verify.play.plan import PLAN, ConditionSetup, Fixture, Plan
from verify.release.claims import CLAIMS
from verify.release.design import rules_digest
from verify.release.opened import Release
from verify.text import some
from verify.verdict.run import examine
from verify.version import VERSION
from verify.writing import write_whole, written_aside

CAVEAT = "The opponent and any prompt are the kit's reconstructions, not the paper's own."
LONGEST_CONDITION_NAME = 100  # It is part of the names of files.

_OUTCOMES = ("games", "wins", "losses", "draws", "opportunity_rate")


class Experiment(NamedTuple):
    """All that goes into the release of a study that has been played."""

    name: str
    players: str  # for the title
    simulated: bool
    bootstrap: Mapping[str, int]
    conditions: Mapping[str, ConditionSetup]
    game_of: Callable[[Fixture], dict[str, Any]]  # called once for each game, in order
    tables: Sequence[str]  # claimed beside the outcomes
    caveat: str = CAVEAT
    plan: Plan | None = None  # of `run`
    version: str = VERSION  # of the kit whose reading of replies the games follow


def write_release(out: Path, experiment: Experiment) -> Study:
    """Write the release whole or not at all, and return its values for the summary."""
    out = out.resolve()
    setups = experiment.conditions.values()
    opponents = dict.fromkeys(OPPONENT_CLASSES[setup.opponent].title for setup in setups)
    with written_aside(out) as folder:
        with ReleaseWriter(
            folder,
            name=experiment.name,
            title=f"{experiment.players} against {some(opponents)}",
            simulated=experiment.simulated,
            caveat=experiment.caveat,
            bootstrap={"generator": "numpy-pcg64", **experiment.bootstrap},
        ) as writer:
            if experiment.plan:
                writer.add_file(PLAN, experiment.plan.frozen_bytes)
            for name in experiment.conditions:
                _write_condition(writer, name, experiment)
        report = examine(Release.from_folder(folder, out.name))
        if report.logs.lacking:
            raise VerifyError(
                f"The games are kept in {partial_of(out).name}, but no release can hold them. "
                f"{report.logs.findings[0].message}"
            )
        study = Study(report)
        write_whole(folder / CLAIMS, _claims(study, experiment.tables))
        seal_folder(folder)
    return study


def _write_condition(writer: ReleaseWriter, name: str, experiment: Experiment) -> None:
    setup = experiment.conditions[name]
    revisions: dict[str, Any] = {
        "rules": rules_digest(setup.rules.encode()),
        "harness": f"verify-release {experiment.version}",
    }
    if experiment.plan:
        revisions["plan"] = experiment.plan.digest
    if experiment.simulated:
        revisions |= SIMULATED_MARK
    embedded: dict[str, Any] = {"config": setup.config, "revisions": revisions}
    with tempfile.TemporaryDirectory() as scratch:
        rules = Path(scratch, "rules.md")
        write_whole(rules, setup.rules)
        writer.add_condition(
            name,
            status=setup.status,
            games=len(setup.fixtures),
            model_white=sum(fixture.color == "white" for fixture in setup.fixtures),
            seeds=[fixture.seed for fixture in setup.fixtures],
            max_plies=setup.max_plies,
            beliefs=setup.beliefs,
            opponent=setup.opponent,
            served_as=setup.served_as,
            rules=rules,
            **embedded,
        )
    for fixture in setup.fixtures:
        writer.add_game(fixture.name, condition=name, **embedded, **experiment.game_of(fixture))


def _claims(study: Study, tables: Sequence[str]) -> str:
    columns = fields("games", **{name: name for name in _OUTCOMES})
    outcomes = Table("Outcomes", "A.11", ["condition"], columns)
    for name in study.designs:
        outcomes.add(study, [name], f"outcomes/{name}", name)
    scores = build_tables(study, tables) if tables else []
    return write_claims(study, [outcomes, *scores], blank=False)
