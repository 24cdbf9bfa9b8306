"""The command `replay`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.console import print_json, print_lines
from verify.cli.options import (
    OUTPUT,
    json_option,
    takes_release,
)
from verify.files.output import write_whole

if TYPE_CHECKING:
    from verify.release.opened import Release


@click.command()
@takes_release
@click.argument("game")
@click.option("--ply", type=int, metavar="N", help="Draw the board before this ply.")
@json_option
@click.option("--pgn", is_flag=True, help="Print PGN.")
@click.option(
    "--html", type=OUTPUT, metavar="FILE", help="Also write a page that steps through it."
)
def replay(
    release: Release, game: str, ply: int | None, as_json: bool, pgn: bool, html: Path | None
) -> int:
    """Show one game ply by ply: moves, Regents, beliefs and their scores."""
    from verify.inquire.story.search import find_game
    from verify.render.game import game_lines
    from verify.render.pgn import write_pgn

    if as_json and pgn:
        raise click.UsageError("Give --json or --pgn, not both.")
    story = find_game(release, game)
    story.require_ply(ply)
    if html:
        from verify.render.page.document import game_page

        release.guard_output(html)
        write_whole(html, game_page(story, ply))
    if as_json:
        print_json(story.to_json())
    elif pgn:
        click.echo(write_pgn(story))
    else:
        print_lines(game_lines(story, ply))
    return story.exit_code
