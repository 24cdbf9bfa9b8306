"""All that `diff` prints."""

from collections.abc import Iterator, Sequence

from verify.inquire.diff.versions import Difference, Version
from verify.render.summary import SIMULATED
from verify.render.text import bold, columns
from verify.terms.phrases import count, number, quote, shown, some

EXAMPLES = 10
_ABSENT = ("absent", "")


def difference_lines(difference: Difference, verbose: bool) -> Iterator[str]:
    old, new, games = difference.old, difference.new, difference.games
    yield from columns(
        [("", "release", "fingerprint", "check"), _row("old", old), _row("new", new)]
    )
    if old.release.design.simulated or new.release.design.simulated:
        is_both = old.release.design.simulated and new.release.design.simulated
        side = "Old: " if old.release.design.simulated else "New: "
        yield SIMULATED if is_both else side + SIMULATED
    sections: dict[tuple[str, ...], Sequence[tuple[str, ...]]] = {
        ("design", "old", "new"): [
            (each.path, _declared(each.old), _declared(each.new)) for each in difference.design
        ],
        ("game", "change"): [
            *((game, "removed") for game in games.removed),
            *((game, "added") for game in games.added),
            *(
                (game, f"from ply {ply}" if ply else "not in its plies")
                for game, ply in games.changed
            ),
        ],
        ("cell", "old: printed", "computed", "new: printed", "computed"): [
            (name, *_values(old, name), *_values(new, name)) for name in difference.cells
        ],
        ("conclusion", "old: printed", "recomputed", "new: printed", "recomputed"): [
            (name, *(word for side in (old, new) for word in side.conclusions.get(name, _ABSENT)))
            for name in difference.conclusions
        ],
    }
    for header, rows in sections.items():
        yield from _section(header, rows, verbose)
    yield ""
    if games.reordered:
        yield f"The games of {some(games.reordered)} stand in another order."
    if difference.other_files:
        yield shown(f"Other files differ, and are not counted: {some(difference.other_files)}.")
    yield from (shown(f"Not read to its end: {cause}") for cause in games.unread)
    if uncomputed := _uncomputed(old, new):
        yield f"{count(uncomputed, 'cell')} had no computed value on either side."
    yield _summary(difference)


def _uncomputed(old: Version, new: Version) -> int:
    """A change in the logs cannot show in these, so their silence says nothing."""
    shared = old.cells.keys() & new.cells.keys()
    pairs = ((old.cells[name], new.cells[name]) for name in shared)
    return sum(a.is_due and a.computed is None and b.computed is None for a, b in pairs)


def _row(title: str, version: Version) -> tuple[str, ...]:
    findings = f", {count(version.findings, 'finding')}" if version.findings else ""
    fingerprint = (version.release.fingerprint or "none")[:12]
    return title, version.release.source, fingerprint, version.verdict + findings


def _declared(value: object) -> str:
    return "absent" if value is None else quote(value)


def _values(version: Version, name: str) -> tuple[str, str]:
    if (values := version.cells.get(name)) is None:
        return _ABSENT
    return values.printed, "none" if values.computed is None else number(values.computed)


def _section(
    header: tuple[str, ...], rows: Sequence[tuple[str, ...]], verbose: bool
) -> Iterator[str]:
    if rows:
        yield ""
        yield from columns([header, *rows[: None if verbose else EXAMPLES]])
        if not verbose and len(rows) > EXAMPLES:
            yield f"… and {len(rows) - EXAMPLES:,} more; -v lists them all."


def _summary(difference: Difference) -> str:
    games = difference.games
    if not difference.has_changes:
        scope = ", as far as the logs could be read" if games.unread else ""
        return f"{bold('No change')} in design, games, cells or conclusions{scope}."
    sizes = {
        "declaration": len(difference.design),
        "game": len(games.added) + len(games.removed) + len(games.changed),
        "cell": len(difference.cells),
        "conclusion": len(difference.conclusions),
    }
    return f"{bold('Changed:')} {', '.join(count(size, noun) for noun, size in sizes.items())}."
