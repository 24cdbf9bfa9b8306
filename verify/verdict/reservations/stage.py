"""The last stage: what was checked as declared, where the declaration is weak."""

from collections.abc import Iterable, Sequence

from verify.release.claims.ledger import Ledger
from verify.release.claims.origins import CONCLUSIONS
from verify.release.claims.table import CLAIMS
from verify.release.design import DESIGN
from verify.release.opened import Release
from verify.terms.findings import Finding, Stage
from verify.verdict.cells.stage import Cells
from verify.verdict.conclusions.stage import Conclusions
from verify.verdict.integrity import Files
from verify.verdict.logs.stage import Logs
from verify.verdict.reservations import claims, games, intervals


def find_reservations(
    release: Release,
    files: Files,
    logs: Logs,
    ledger: Ledger,
    judged: Cells,
    conclusions: Conclusions | None,
) -> Stage:
    """With no `conclusions`, only some cells were asked for, and nothing is said of the rest."""
    design, cells, calculator = release.design, judged.cells, judged.calculator
    is_whole, drawn = conclusions is not None, conclusions.judged if conclusions else ()
    rules: Sequence[Iterable[Finding]] = [
        claims.ruled_out_readings(cells),
        claims.weak_claims(cells, drawn, calculator),
        claims.misnamed_cells(cells, design.conditions),
        claims.mostly_stated(cells) if is_whole else (),
        claims.unclaimed_conditions(cells, logs) if is_whole and not ledger.is_given else (),
        intervals.no_seed(cells),
        intervals.labels_on_seed(cells, drawn, calculator),
        intervals.few_games(cells, drawn, calculator),
        _ignored_keys([*design.notes, *logs.notes, *ledger.notes]),
        _ignored_keys(conclusions.notes if conclusions else ()),
        _unread_files(release, files, has_own_claims=not ledger.is_given),
        games.unread_text(logs),
        games.few_beliefs(logs, design),
        games.other_sides_beliefs(logs),
        games.cut_games(logs),
        games.substituted_moves(logs, cells),
    ]
    return Stage(reservations=tuple(reservation for rule in rules for reservation in rule))


def _ignored_keys(notes: Iterable[Finding]) -> list[Finding]:
    return [note for note in notes if note.code == "key-ignored"]


def _unread_files(release: Release, files: Files, has_own_claims: bool) -> Iterable[Finding]:
    accounted_for = {DESIGN, CLAIMS, CONCLUSIONS, *files.orphan_logs, *files.unusable}
    if not (names := [name for name in files.unnamed if name not in accounted_for]):
        return ()
    from verify.verdict.reservations.files import unread_files

    return unread_files(release, names, has_own_claims)
