"""Chooses the games that a report holds: those with an error, then those that weigh most in R1."""

from collections.abc import Sequence
from typing import NamedTuple

from verify.explain.game import GameStory, games_at, games_named
from verify.explain.trace import Influence, trace
from verify.findings import Finding
from verify.render.html import Anchors
from verify.render.page_findings import GamePlace
from verify.render.viewer import ViewerGame, viewer_game
from verify.verdict.cells import Cell
from verify.verdict.report import Report
from verify.writing import json_text

MOST_FAILING = 20
WEIGHTIEST = 3  # for each R1
MOST_REPLY = 2_000  # characters


class WeightyGame(NamedTuple):
    """A game that weighs much in an R1."""

    influence: Influence
    link: str | None  # to its weightiest ply; None if the page has no room for the game


class PageGames:
    """The games of one page, which together take at most `room` bytes."""

    def __init__(self, report: Report, room: int) -> None:
        self.games: dict[GamePlace, ViewerGame] = {}
        self._report, self._room = report, room
        self._anchors = Anchors()
        self._errors: dict[GamePlace, list[Finding]] = {}
        for finding in sorted(report.findings, key=lambda finding: finding.ply is None):
            if finding.game is not None:
                self._errors.setdefault((finding.file, finding.line), []).append(finding)

    @property
    def failing(self) -> int:
        """How many games have an error, whether or not the page holds them."""
        return len(self._errors)

    def add_failing(self) -> list[ViewerGame]:
        """Add the first games with an error, those with a ply at fault first, and return them."""
        first = dict(list(self._errors.items())[:MOST_FAILING])
        stories = games_at(self._report.release, [errors[0] for errors in first.values()])
        by_place: dict[GamePlace, GameStory] = {(one.file, one.line): one for one in stories}
        added = [self._add(by_place[place]) for place in first if place in by_place]
        return [game for game in added if game]

    def add_weightiest(self, cells: Sequence[Cell]) -> dict[str, list[WeightyGame]]:
        """Add the games that weigh most in each of these R1 cells, and return them by cell.

        If room is short, each cell gets its first game before any gets its second.
        """
        report = self._report
        traced = {cell.cell: trace(cell.quantity, report.calculator, WEIGHTIEST) for cell in cells}
        stories = {}
        for influences in filter(None, traced.values()):
            names = [influence.game for influence in influences]
            for story in games_named(report, influences[0].condition, names):
                stories[story.condition, story.game] = story
        weighty: dict[str, list[WeightyGame]] = {name: [] for name in traced}
        for rank in range(WEIGHTIEST):
            for name, influences in traced.items():
                for influence in influences[rank : rank + 1]:
                    told = stories.get((influence.condition, influence.game))
                    game = self._add(told) if told else None
                    link = f"{game['anchor']}-ply-{influence.ply or 1}" if game else None
                    weighty[name].append(WeightyGame(influence, link))
        return weighty

    def _add(self, story: GameStory) -> ViewerGame | None:
        """Return a game as the page holds it, or None if it does not fit."""
        place = story.file, story.line
        if place not in self.games:
            game = viewer_game(story, self._errors.get(place, []), MOST_REPLY)
            size = len(json_text(game).encode(errors="replace"))
            if size > self._room:
                return None
            self._room -= size
            self.games[place] = game | {"anchor": self._anchors.new("replay", game["name"])}
        return self.games[place]
