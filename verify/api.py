"""The public functions. docs/api.md says which parts of their results will stay as they are."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any

from verify.inquire.recompute.chosen import recompute_cells
from verify.inquire.recompute.notebook import list_decisions, list_events
from verify.inquire.story.search import find_game
from verify.inquire.story.story import GameStory
from verify.release.opened import Release
from verify.sources.access import Access
from verify.sources.opening import open_source
from verify.terms.limits import LIMITS
from verify.verdict.checking import check_release
from verify.verdict.report import Report

Source = str | PathLike[str]


def open_release(
    source: Source,
    *,
    expect: str | None = None,
    refresh: bool = False,
    offline: bool = False,
    max_size: int = LIMITS.unpacked_bytes,
) -> Release:
    """Open a folder, archive, URL, DOI or known name. Raises VerifyError if it is no release."""
    return open_source(fspath(source), Access(refresh, offline, max_size), expect)


def check(
    release: Release | Source,
    *,
    claims: Source | Iterable[Source] = (),
    manuscript: Source | Iterable[Source] = (),
    jobs: int = 1,
) -> Report:
    """Check the files, replay every game and recompute every claimed number."""
    return check_release(
        _opened(release), _listed(claims), _listed(manuscript), max(1, jobs)
    ).report


def replay_game(release: Release | Source, game: str) -> GameStory:
    """Replay one game, ply by ply."""
    return find_game(_opened(release), game)


def recompute(
    release: Release | Source,
    cells: str | Iterable[str],
    *,
    claims: Source | Iterable[Source] = (),
    options: Mapping[str, object] | None = None,
) -> Report:
    """Recompute the named cells, or all those under a prefix. `options` is `--set`."""
    return recompute_cells(
        _opened(release), _listed(cells), _listed(claims), _texts(options)
    ).report


def decisions(
    release: Release | Source, of: str | None = None, *, allow_findings: bool = False
) -> list[dict[str, Any]]:
    """A record for each of the model's decisions, in a condition, a pool `A+B`, or all."""
    return list_decisions(_opened(release), of, allow_findings)


def events(
    release: Release | Source,
    of: str | None = None,
    *,
    recipe: str = "r1",
    options: Mapping[str, object] | None = None,
    allow_findings: bool = False,
) -> list[dict[str, Any]]:
    """A record for each row that a recipe selects, as `recompute --events` writes them."""
    return list_events(_opened(release), recipe, of, _texts(options), allow_findings)


def _opened(release: Release | Source) -> Release:
    return release if isinstance(release, Release) else open_release(release)


def _listed(names: Source | Iterable[Source]) -> list[str]:
    return (
        [fspath(names)] if isinstance(names, str | PathLike) else [fspath(name) for name in names]
    )


def _texts(options: Mapping[str, object] | None) -> dict[str, str]:
    return {key: str(value) for key, value in (options or {}).items()}
