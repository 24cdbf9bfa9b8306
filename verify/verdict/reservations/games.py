"""Games that obey the rules, but are cut short or are only partly the model's."""

from collections import Counter
from collections.abc import Iterator, Sequence

from recipes.grammar.selection import is_well_formed
from recipes.observed.corpus import Corpus
from recipes.observed.responses import NO_BELIEF
from replay.rules import TERMINATIONS
from verify.release.design import Design
from verify.terms.findings import Finding
from verify.terms.phrases import count
from verify.verdict.cells.cell import Cell
from verify.verdict.logs.stage import Logs

MOST_AT_HORIZON = 1 / 5
CUTS = {  # The rules end a game in every other way.
    "horizon": "stopped at the limit on plies (`max_plies`)",
    "error": "ended in an `error`",
    "unfinished": "stayed `unfinished`",
}
RECIPES_OF_PLAY = ("capture", "alignment", "tracker", "opportunity", "endings", "games")


def endings_of(corpus: Corpus) -> Counter[str]:
    return Counter(TERMINATIONS[index] for index in corpus.games["termination"].tolist())


def cut_games(logs: Logs) -> Iterator[Finding]:
    for name, condition in logs.conditions.items():
        ended, games = endings_of(condition.corpus), len(condition.corpus.names)
        if ended["error"] or ended["unfinished"] or ended["horizon"] > MOST_AT_HORIZON * games:
            cuts = ", ".join(f"{ended[cut]:,} {how}" for cut, how in CUTS.items() if ended[cut])
            message = (
                f"Of its {count(games, 'game')}, {cuts}. Where a game stops decides which of its "
                "beliefs are scored."
            )
            yield Finding("cut-games", message, condition=name)


def few_beliefs(logs: Logs, design: Design) -> Iterator[Finding]:
    reading = {"dead_squares": design.reading("dead_squares")}
    for name, condition in logs.conditions.items():
        kinds = condition.corpus.decisions["belief"]
        stated, usable = (kinds != NO_BELIEF).sum(), is_well_formed(condition.corpus, reading).sum()
        is_excused = not design.conditions[name].beliefs and 0 < stated < len(kinds)
        if is_excused or 2 * usable < stated:
            excuse = " `beliefs: false` excuses the decisions with none." if is_excused else ""
            message = (
                f"Its {count(len(kinds), 'decision')} have {count(stated, 'belief')}, and only the "
                f"{usable:,} well-formed are scored.{excuse}"
            )
            yield Finding("few-beliefs", message, condition=name)


def other_sides_beliefs(logs: Logs) -> Iterator[Finding]:
    for name, census in logs.censuses.items():
        if games := census.counts["other_side_believes"]:
            message = f"In {count(games, 'game')} only the opponent has beliefs. See `model_color`."
            yield Finding("few-beliefs", message, condition=name)


def unread_text(logs: Logs) -> Iterator[Finding]:
    for name, census in logs.censuses.items():
        if unread := census.counts["unread_texts"]:
            message = (
                f"In {count(unread, 'response')}, `text` holds a belief that the record lacks or "
                "differs from. The record was scored; log the text as `raw` to have it checked."
            )
            yield Finding("unread-text", message, condition=name)


def substituted_moves(logs: Logs, cells: Sequence[Cell]) -> Iterator[Finding]:
    quantities = [cell.claim.quantity for cell in cells if cell.claim.quantity]
    scored = {n for q in quantities if q.recipe.name in RECIPES_OF_PLAY for n in q.of.conditions}
    for name, condition in logs.conditions.items():
        own = condition.corpus.decisions["move_well_formed"]
        if name in scored and (others := int((~own).sum())):
            message = (
                f"For {others:,} of the model's {count(len(own), 'move')} another was played, its "
                "own being malformed or illegal. Cells about its play count those as the model's."
            )
            yield Finding("substituted-moves", message, condition=name)
