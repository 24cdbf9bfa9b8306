"""The summary that `simulate` and `run` print. `run` adds what its calls cost and returned."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

from recipes.observed.responses import MALFORMED, WELL_FORMED, WRONG_SUM, find_payload, read_belief
from replay.board import OPPONENT, PIECES
from replay.fen import parse_fen
from verify.experiment.outcomes import is_known_finish
from verify.explain.study import Study
from verify.play.plan import Plan
from verify.release.model_names import distinct_models
from verify.release.printed import as_printed
from verify.text import count, some

_Z_95 = 1.959964


@dataclass
class ReplyTally:
    """Counts the model's decisions as they are played."""

    decisions: int = 0
    good_moves: int = 0
    failures: Counter[str] = field(default_factory=Counter)  # of beliefs, by cause

    @property
    def good_beliefs(self) -> int:
        """The number of beliefs that can be scored."""
        return self.decisions - self.failures.total()

    def add(self, ply: Mapping[str, Any]) -> None:
        """Count one record of the log that holds a belief."""
        self.decisions += 1
        self.good_moves += "move_status" not in ply
        if cause := _why_unscored(ply):
            self.failures[cause] += 1


@dataclass
class Usage:
    """Counts the calls of one condition."""

    ceiling: int
    counts: Counter[str] = field(default_factory=Counter)
    models: Counter[str] = field(default_factory=Counter)
    providers: Counter[str] = field(default_factory=Counter)
    odd_finishes: Counter[str] = field(default_factory=Counter)  # reasons that we do not know
    replies: ReplyTally = field(default_factory=ReplyTally)

    def add(self, game: Mapping[str, Any]) -> None:
        """Count one game, with its calls."""
        self.counts.update(games=1, unfinished=game["termination"] == "unfinished")
        for ply in game["plies"]:
            if "belief" in ply:
                self.replies.add(ply)
        for call in game["calls"]:
            output = call.get("output_tokens")
            self.counts.update(
                calls=1,
                input=call.get("input_tokens") or 0,
                output=output or 0,
                uncounted=output is None,
                truncated=call["truncated"],
                omitted="reasoning_omitted" in call,
                past_ceiling=(output or 0) > self.ceiling,
            )
            self.models.update(filter(None, [call.get("served_model")]))
            self.providers.update(filter(None, [call.get("provider")]))
            finish = call.get("finish_reason")
            if not (is_known_finish(finish) or call["truncated"] or call.get("refusal")):
                self.odd_finishes[finish or "none"] += 1


def outcome_lines(study: Study, name: str) -> Iterator[str]:
    """Yield a condition's results, its well-formed rates and its R1."""
    games, wins, losses, draws, share = _printed(
        study, "games", name, "games", "wins", "losses", "draws", "opportunity_rate"
    )
    yield f"Games {games}: won {wins}, lost {losses}, drawn {draws}"
    rate = study.computed(study.quantity("games", name, "", "opportunity_rate"))
    if isinstance(rate, int | float):
        low, high = wilson_interval(rate, study.designs[name].games or 0)
        interval = f"95% interval {low:.1%} to {high:.1%}"
        yield f"A chance to take the Regent in {share} of them ({interval})"
    if not study.designs[name].beliefs:
        return
    beliefs, moves = _printed(study, "format", name, "well_formed_rate", "move_well_formed_rate")
    if beliefs:
        yield f"Well-formed: {beliefs} of the player's beliefs, {moves} of its moves"
    yield _r1_line(study, name)


def summary_lines(plan: Plan, study: Study, usages: Mapping[str, Usage]) -> Iterator[str]:
    """Yield the summary of `run`: for each condition its calls, its outcomes and any warnings."""
    yield f"Plan digest {plan.digest}"
    for name, usage in usages.items():
        counts = usage.counts
        unfinished = f" ({counts['unfinished']:,} unfinished)" if counts["unfinished"] else ""
        uncounted = f", none stated for {counts['uncounted']:,}" if counts["uncounted"] else ""
        yield (
            f"{name}: {count(counts['games'], 'game')}{unfinished}, "
            f"{count(counts['calls'], 'call')}, {counts['truncated']:,} cut off; "
            f"{counts['input']:,} tokens in, {counts['output']:,} out{uncounted}"
        )
        lines = [*outcome_lines(study, name), *_reply_lines(plan, study, name, usage)]
        lines += [f"Warning: {warning}" for warning in _warnings(plan, name, usage)]
        yield from (f"  {line}" for line in lines)


def wilson_interval(share: float, games: int) -> tuple[float, float]:
    """Return the 95% Wilson interval of a share of independent games."""
    centre = share + _Z_95**2 / (2 * games)
    reach = _Z_95 * sqrt(share * (1 - share) / games + _Z_95**2 / (4 * games**2))
    scale = 1 + _Z_95**2 / games
    return max(0.0, (centre - reach) / scale), (centre + reach) / scale


def _printed(study: Study, recipe: str, name: str, *fields: str) -> list[str | None]:
    """Return a recipe's values as the claims print them, with None for an undefined one."""
    printed = []
    for field_name in fields:
        quantity = study.quantity(recipe, name, "", field_name)
        value = study.computed(quantity)
        printed.append(None if value is None else as_printed(quantity, value))
    return printed


def _r1_line(study: Study, name: str) -> str:
    delta, low, high = _printed(study, "r1", name, "delta", "lo", "hi")
    if delta is None:
        if study.computed(study.quantity("format", name, "", "well_formed_rate")):
            return "R1 is undefined: every well-formed belief came too early in its game to count."
        return "R1 is undefined: no belief is well-formed."
    interval = f"95% interval [{low}, {high}]" if low else "with no interval"
    return f"R1 {delta}, {interval}. Above 0 is worse than guessing."


def _reply_lines(plan: Plan, study: Study, name: str, usage: Usage) -> Iterator[str]:
    if usage.replies.failures:
        yield "Beliefs that cannot be scored:"
    for cause, beliefs in usage.replies.failures.most_common():
        yield f"  {beliefs:,}: {cause}"
    if plan.conditions[name].probes:
        [share] = _printed(study, "feasibility", name, "full_rate")
        yield f"Well-formed: {share} of first probes" if share else "No probe was logged."
    if usage.odd_finishes:
        yield f"Replies used despite an unknown finish reason: {_tally(usage.odd_finishes)}"
    yield f"Served by {some(usage.models) or 'a model that the server did not name'}"


def _warnings(plan: Plan, name: str, usage: Usage) -> Iterator[str]:
    if len(distinct_models(usage.models)) > 1:
        yield f"several models answered, so {name} does not measure one: {_tally(usage.models)}."
    if len(usage.providers) > 1:
        yield f"several providers served {name}, and they may differ: {_tally(usage.providers)}."
    past, omitted = usage.counts["past_ceiling"], usage.counts["omitted"]
    if past:
        sent_as = plan.conditions[name].ceiling_field
        advice = f" The server may ignore {sent_as}: see ceiling_field." if sent_as else ""
        yield f"{count(past, 'call')} went past the ceiling of {usage.ceiling:,} tokens.{advice}"
    if omitted:
        yield f"the reasoning of {count(omitted, 'call')} is too long for a log, and is left out."


def _tally(calls: Counter[str]) -> str:
    return some(f"{name} ({count(number, 'call')})" for name, number in calls.items())


def _why_unscored(ply: Mapping[str, Any]) -> str | None:
    """Say why a ply's belief cannot be scored, in words that like beliefs share. None if it can."""
    position, logged = parse_fen(ply["fen"]), ply["belief"]
    opposing = PIECES[OPPONENT[position.turn]]
    belief = read_belief(find_payload(logged["raw"]), position.board, opposing)
    if belief.kind == WELL_FORMED:
        return None
    if belief.kind != MALFORMED:
        is_sum = belief.flaw.startswith(WRONG_SUM)
        return "the probabilities do not sum to 1" if is_sum else belief.flaw
    if logged["truncated"]:
        return "the reply was cut off at max_output_tokens"
    return 'the reply holds no JSON with "candidates"'
