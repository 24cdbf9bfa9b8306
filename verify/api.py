"""The public functions of `verify`. docs/reference/api.md says what stays compatible."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from typing import Any

from verify.explain.causes import with_causes
from verify.explain.data_rows import list_decisions, list_events
from verify.explain.game import GameStory, find_game
from verify.explain.recompute import recompute_cells
from verify.findings import VerifyError
from verify.limits import LIMITS
from verify.release.design import OPPONENTS, opponent_name
from verify.release.ledger import Ledger, read_ledger
from verify.release.opened import Release
from verify.sources.access import Access
from verify.sources.opening import open_source
from verify.verdict import run
from verify.verdict.report import Report
from verify.verdict.request import Request

Source = str | PathLike[str]


def open_release(
    source: Source,
    *,
    expect: str | None = None,
    refresh: bool = False,
    offline: bool = False,
    max_size: int = LIMITS.unpacked_bytes,
) -> Release:
    """Open a release, and download it first if need be. Nothing in it is checked yet.

    Args:
        source: A folder, archive, link, DOI, or built-in name such as "smollm2".
        expect: The fingerprint that it must have. Any other is an error in its report.
        refresh: Download it again, even if the cached copy is current.
        offline: Open no connection, and use only the cache.
        max_size: The most bytes to unpack or download.

    Raises:
        VerifyError: The source cannot be reached, or holds no usable release.
    """
    return open_source(fspath(source), Access(refresh, offline, max_size), expect)


def check(
    release: Release | Source,
    *,
    claims: Source | Iterable[Source] = (),
    manuscript: Source | Iterable[Source] = (),
    conclusions: Source | Iterable[Source] = (),
    names: Mapping[str, str] | None = None,
    opponent: str | None = None,
    rerun_opponent: bool = False,
    strict: bool = False,
    allow: str | Iterable[str] = (),
    jobs: int = 1,
) -> Report:
    """Check the files, replay every game and recompute every printed number.

    Args:
        release: An opened release, or anything that `open_release` takes.
        claims: Files or built-in names whose numbers are checked in place of the release's own.
        manuscript: Files of the paper, in which each compared number is looked for.
        conclusions: Files of further conclusions to test.
        names: For each condition of `claims`, the name that the release gives it.
        opponent: Check every condition with beliefs against this opponent's policy.
        rerun_opponent: Demand that every game can be derived again from its seed.
        strict: Let a warning make the verdict `incomplete`.
        allow: Codes of warnings that `strict` lets pass, as for `--allow`.
        jobs: The number of processes to use.

    Returns:
        The report. Test its `verdict`: a failed check raises nothing.

    Raises:
        VerifyError: The check could not start.
    """
    opened = _opened(release)
    if opponent is not None and opponent_name(opponent) not in OPPONENTS:
        raise VerifyError(f"The opponent must be one of {', '.join(OPPONENTS)}, not {opponent!r}.")
    ledger = read_ledger(opened, _listed(claims), _listed(conclusions), names)
    request = Request(
        jobs=max(1, jobs),
        strict=strict,
        allow=frozenset(_listed(allow)),
        opponent=opponent,
        rerun_opponent=rerun_opponent,
    )
    return check_with_causes(opened, ledger, _listed(manuscript), request)


def check_with_causes(
    release: Release, ledger: Ledger, manuscript_files: Sequence[str], request: Request
) -> Report:
    """Run the check, and then look for the causes of what it found. This is not public."""
    manuscripts = []
    if manuscript_files:
        from verify.manuscript.opening import read_manuscripts

        manuscripts = read_manuscripts(manuscript_files)
    report = run.check(release, ledger, manuscripts, request)
    if report.verdict == "verified":
        return report

    request.progress("Looking for causes", 0, None)
    return with_causes(report)


def replay_game(release: Release | Source, game: str) -> GameStory:
    """Replay one game, and return each ply with its position, belief and score.

    Args:
        release: An opened release, or anything that `open_release` takes.
        game: The game's name, such as "A-0001".
    """
    return find_game(_opened(release), game)


def recompute(
    release: Release | Source,
    cells: str | Iterable[str],
    *,
    claims: Source | Iterable[Source] = (),
    options: Mapping[str, object] | None = None,
    names: Mapping[str, str] | None = None,
    strict: bool = False,
    allow: str | Iterable[str] = (),
) -> Report:
    """Recompute some printed numbers, from only the logs that they need.

    Args:
        release: An opened release, or anything that `open_release` takes.
        cells: Names of cells. A prefix such as "table1/A" takes every cell under it.
        claims: Files or built-in names to take the cells from, in place of the release's own.
        options: Options or readings to change, as for `--set`.
        names: For each condition of `claims`, the name that the release gives it.
        strict: Let a warning make the verdict `incomplete`.
        allow: Codes of warnings that `strict` lets pass, as for `--allow`.
    """
    opened = _opened(release)
    ledger = read_ledger(opened, _listed(claims), names=names)
    request = Request(strict=strict, allow=frozenset(_listed(allow)))
    return recompute_cells(opened, ledger, _listed(cells), _texts(options), request).report


def decisions(
    release: Release | Source, of: str | None = None, *, allow_findings: bool = False
) -> list[dict[str, Any]]:
    """Return a flat record for each of the model's moves, as `pandas.DataFrame` takes them.

    Args:
        release: An opened release, or anything that `open_release` takes.
        of: A condition, or a pool such as "A+B". By default, all conditions with logs.
        allow_findings: If the logs have errors, return the games that replay instead of raising.
    """
    return list_decisions(_opened(release), of, allow_findings)


def events(
    release: Release | Source,
    of: str | None = None,
    *,
    recipe: str = "r1",
    options: Mapping[str, object] | None = None,
    allow_findings: bool = False,
) -> list[dict[str, Any]]:
    """Return a flat record for each row that a recipe scores, as `recompute --events` writes them.

    Args:
        release: An opened release, or anything that `open_release` takes.
        of: A condition, or a pool such as "A+B". By default, all conditions with logs.
        recipe: The recipe whose rows are wanted.
        options: Options or readings to change, as for `--set`.
        allow_findings: If the logs have errors, return the games that replay instead of raising.
    """
    return list_events(_opened(release), recipe, of, _texts(options), allow_findings)


def _opened(release: Release | Source) -> Release:
    return release if isinstance(release, Release) else open_release(release)


def _listed(names: Source | Iterable[Source]) -> list[str]:
    if isinstance(names, str | PathLike):
        return [fspath(names)]
    return [fspath(name) for name in names]


def _texts(options: Mapping[str, object] | None) -> dict[str, str]:
    return {key: str(value) for key, value in (options or {}).items()}
