"""Findings, reservations and notes as the page lists them: grouped, named and linked."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from verify.render import summary
from verify.render.meanings import MEANINGS
from verify.render.page.anchors import Anchors, anchor_of
from verify.render.page.viewer import Place
from verify.render.public import Public
from verify.terms.findings import Finding, by_code
from verify.verdict.cells.cell import Cell
from verify.verdict.report import Report

MOST_LISTED = 200  # of one code


class Item(NamedTuple):
    anchor: str
    place: str
    message: str
    link: str | None  # to its ply, cell or conclusion
    command: str | None
    changes: Sequence[str]  # the conclusions that a mismatch changes
    cells: Sequence[Cell]  # its own, if it has one


class Group(NamedTuple):
    code: str
    meaning: str
    size: int
    listed: list[Item]


class Lister:
    """It also tells each game of the viewer its own anchor, and the finding to go back to."""

    def __init__(self, report: Report, games: Mapping[Place, dict[str, Any]], public: Public):
        self._report, self._games, self._public = report, games, public
        self._anchors = Anchors()
        self._cells = {cell.cell: cell for cell in reversed(report.cells)}
        for game in games.values():
            game["anchor"] = self._anchors.new("replay", game["name"])

    def groups(self, kind: str, findings: Sequence[Finding]) -> list[Group]:
        """In the order of the stages, which puts causes before their effects."""
        return [
            Group(code, MEANINGS[code], len(group), self._items(kind, group))
            for code, group in by_code(findings).items()
        ]

    def _items(self, kind: str, findings: Sequence[Finding]) -> list[Item]:
        weightiest = sorted(findings, key=lambda finding: not self._changed_by(finding))
        return [self._item(kind, finding) for finding in weightiest[:MOST_LISTED]]

    def _item(self, kind: str, finding: Finding) -> Item:
        report, public = self._report, self._public
        subject = finding.game or finding.conclusion or finding.cell or finding.condition
        ply = finding.ply and f"ply-{finding.ply}"
        anchor = self._anchors.new(kind, finding.code, subject or public(finding.file or ""), ply)
        link = None
        if finding.game and (game := self._games.get((finding.file, finding.line))):
            game.setdefault("back", anchor)
            link = f"{game['anchor']}-{ply or 'ply-end'}"
        elif finding.conclusion:
            link = anchor_of("conclusion", finding.conclusion)
        elif finding.cell in self._cells:
            link = anchor_of("cell", finding.cell)
        command = summary.command_for(
            finding, public.release, public.words(summary.claims_arguments(report))
        )
        place, message = public(summary.place_of(finding)), public(finding.message)
        return Item(
            anchor,
            place,
            message,
            link,
            command,
            self._changed_by(finding),
            self._cells_of(finding),
        )

    def _changed_by(self, finding: Finding) -> Sequence[str]:
        cells = self._cells_of(finding) if finding.code == "claim-mismatch" else []
        return [name for cell in cells for name in cell.conclusions]

    def _cells_of(self, finding: Finding) -> list[Cell]:
        return [self._cells[finding.cell]] if finding.cell in self._cells else []
