"""The command `simulate`. Each finished game is kept at once, so that a stopped run resumes."""

import json
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from recipes.grammar.options import near_key
from replay.game import Ending
from verify.experiment.output import CAVEAT, LONGEST_CONDITION_NAME, Experiment, write_release
from verify.experiment.partial import clear, earlier_plan, game_files, locked
from verify.experiment.players import is_built_in, load_player, own_player
from verify.experiment.summary import outcome_lines
from verify.files import Unreadable, read_text
from verify.findings import VerifyError
from verify.play.match import play_game
from verify.play.plan import PLAN, ConditionSetup, Fixture
from verify.play.questions import RULES
from verify.release.design import COORDINATES, OPPONENTS, TIER1
from verify.release.validation import InvalidJson, decode_exactly, leaves
from verify.text import count, some
from verify.workers import Progress, map_in_order, no_progress, usable_cores
from verify.writing import require_vacant, write_whole

_REPLICATES = 10_000
_GAME_KEYS = {"seed", "model_color", "plies", *Ending._fields}
_PLAYER_FILES = "player_files"  # a further key of a kept game
_PLAYER_CHANGED = "The player's code was changed between games, so two players made them."
_TABLES = ["table1", "depth", "support", "capture", "format", "opportunities"]


class Simulation(NamedTuple):
    """The arguments of `simulate` that a game depends on. OUT.partial keeps them as plan.json."""

    player: str
    seed: int
    condition: str
    max_plies: int
    config: dict[str, Any]
    opponent: str = TIER1

    @property
    def asks_beliefs(self) -> bool:
        """Whether the player states beliefs."""
        return self.player != "tier1"

    def setup(self, games: int) -> ConditionSetup:
        """Return what the release declares of its one condition."""
        return ConditionSetup(
            fixtures=[Fixture(self.condition, number + 1, self.seed) for number in range(games)],
            status="descriptive",
            max_plies=self.max_plies,
            beliefs=self.asks_beliefs,
            config=self.config,
            rules=RULES,
            opponent=self.opponent,
        )


class _KeptGame(NamedTuple):
    """A finished game in OUT.partial."""

    game: dict[str, Any]  # as the writer takes it
    player_files: dict[str, str]  # the digest of each of the user's files that played it


def read_config(file: Path | None, player: str, opponent: str) -> dict[str, Any]:
    """Return the coordinates that every game embeds. Any opponent but Tier-1 is among them."""
    config = _read_coordinates(file, player)
    instrument = config.get("instrument", {})
    stated = instrument.get("opponent") if isinstance(instrument, dict) else None
    if stated in OPPONENTS and stated != opponent:
        raise VerifyError(
            f"{file} names the opponent {stated}, but the games would be against {opponent}. Give "
            f"--opponent {stated}, or remove `opponent` from the file."
        )
    if opponent == TIER1:
        return config
    if not isinstance(instrument, dict):
        raise VerifyError(f"`instrument` in {file} must be an object, to hold the opponent.")
    return config | {"instrument": instrument | {"opponent": opponent}}


def simulate(
    out: Path,
    simulation: Simulation,
    games: int,
    jobs: int | None = None,
    progress: Progress = no_progress,
    force: bool = False,
) -> list[str]:
    """Play or resume the games, write their release, and return the lines of its summary.

    With `force`, it resumes even if the player's code has changed.
    """
    if len(simulation.condition) > LONGEST_CONDITION_NAME:
        raise VerifyError(f"--condition takes at most {LONGEST_CONDITION_NAME} characters.")
    require_vacant(out)
    load_player(simulation.player)
    # A user's player may call a service that limits its rate.
    jobs = jobs or (usable_cores() if is_built_in(simulation.player) else 1)
    setup = simulation.setup(games)
    with locked(out) as aside:
        _keep_arguments(aside, simulation)
        if not force and not is_built_in(simulation.player):
            _require_same_player(aside, simulation.player, setup)
        _play_missing(aside, simulation, setup, jobs, progress)
        study = write_release(out, _experiment(aside, simulation, setup))
        kept = game_files(aside)
    if len(kept) == games:  # Further games are of a longer run, which may yet be finished.
        clear(aside, kept)
    return list(outcome_lines(study, simulation.condition))


def _read_coordinates(file: Path | None, player: str) -> dict[str, Any]:
    """Read the file of `--config`. With none, the player's name is the only coordinate."""
    if file is None:
        return {"identifier": f"simulated-{player}" if is_built_in(player) else player}
    try:
        config = decode_exactly(read_text(file))
        leaves(config)
        if not isinstance(config, dict):
            raise InvalidJson(f"It must be a JSON object, with {', '.join(COORDINATES)}.")
    except (Unreadable, InvalidJson) as error:
        raise VerifyError(f"{file} cannot be used. {error}") from None
    for key in sorted(config.keys() - set(COORDINATES)):
        hint = near_key(key, COORDINATES) or "instrument or inference"
        raise VerifyError(f"{file} has the unknown key {key!r}. Does it belong under {hint}?")
    return config


def _keep_arguments(aside: Path, simulation: Simulation) -> None:
    """Write the arguments to plan.json, or raise if a stopped run had others."""
    arguments = simulation._asdict()
    earlier = {"opponent": TIER1} | (earlier_plan(aside) or arguments)
    changed = [key for key, value in arguments.items() if earlier.get(key) != value]
    if changed:
        raise VerifyError(
            f"{aside} holds games of a run with another {some(changed)}. Give the same "
            "arguments to go on with it, or remove that folder to start again."
        )
    write_whole(aside / PLAN, json.dumps(arguments))


def _require_same_player(aside: Path, player: str, setup: ConditionSetup) -> None:
    """Raise if a file of the user's own player has changed since it played the kept games."""
    changed = own_player(player).changed_files(_versions_played(aside, setup))
    if changed:
        raise VerifyError(
            f"The player {player} has changed since it played the games in {aside}. Restore "
            f"{some(changed)}, or remove that folder to start again. With --force the run goes "
            "on, and the release's caveat says that the player changed."
        )


def _versions_played(aside: Path, setup: ConditionSetup) -> dict[str, set[str]]:
    """Return each of the player's files, with the digests that it had in the kept games."""
    versions = defaultdict(set)
    for fixture in setup.fixtures:
        if _file_of(aside, fixture).exists():
            for name, digest in _read_game(aside, fixture).player_files.items():
                versions[name].add(digest)
    return versions


def _play_missing(
    aside: Path, simulation: Simulation, setup: ConditionSetup, jobs: int, progress: Progress
) -> None:
    games = len(setup.fixtures)
    missing = [fixture for fixture in setup.fixtures if not _file_of(aside, fixture).exists()]
    try:
        finished = map_in_order(partial(_play_and_keep, simulation, aside), missing, jobs)
        for done, _ in enumerate(finished, start=games - len(missing) + 1):
            progress("Playing games", done, games)
    except VerifyError as error:
        kept = sum(_file_of(aside, fixture).exists() for fixture in setup.fixtures)
        raise VerifyError(
            f"{error} ({aside.name} keeps {count(kept, 'finished game')}. Run the same command to "
            "go on.)"
        ) from None


def _file_of(aside: Path, fixture: Fixture) -> Path:
    return aside / f"{fixture.number}.json"


def _play_and_keep(simulation: Simulation, aside: Path, fixture: Fixture) -> None:
    try:
        factory = load_player(simulation.player)
        played = play_game(
            factory,
            fixture.color,
            fixture.seed,
            simulation.max_plies,
            simulation.asks_beliefs,
            simulation.opponent,
        )
    except VerifyError as error:
        raise VerifyError(f"In game {fixture.name}, {error}") from None
    if not is_built_in(simulation.player):  # A player may import a module in mid-game.
        played[_PLAYER_FILES] = own_player(simulation.player).file_digests()
    write_whole(_file_of(aside, fixture), json.dumps(played))


def _read_game(aside: Path, fixture: Fixture) -> _KeptGame:
    file = _file_of(aside, fixture)
    with suppress(ValueError, TypeError, RecursionError):
        game = dict(json.loads(file.read_bytes()))
        player_files = dict(game.pop(_PLAYER_FILES, {}))
        if game.keys() == _GAME_KEYS:
            return _KeptGame(game, player_files)
    raise VerifyError(f"{file} is damaged. Remove it, and that game will be played again.")


def _experiment(aside: Path, simulation: Simulation, setup: ConditionSetup) -> Experiment:
    versions = {} if is_built_in(simulation.player) else _versions_played(aside, setup)
    is_mixed = any(len(digests) > 1 for digests in versions.values())
    return Experiment(
        name=f"{simulation.condition}-seed-{simulation.seed}",
        players=simulation.player,
        simulated=is_built_in(simulation.player),
        bootstrap={"seed": simulation.seed, "replicates": _REPLICATES},
        conditions={simulation.condition: setup},
        game_of=lambda fixture: _read_game(aside, fixture).game,
        tables=_TABLES if simulation.asks_beliefs else [],
        caveat=f"{CAVEAT} {_PLAYER_CHANGED}" if is_mixed else CAVEAT,
    )
