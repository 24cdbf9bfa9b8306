"""What `run` says of a plan: before it, for --dry-run, and after it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from verify.inquire.tables.study import Study
from verify.make.experiment.hosted.interview import first_questions
from verify.make.experiment.hosted.plan import Plan
from verify.terms.phrases import count, some


@dataclass
class Usage:
    """One condition's calls."""

    ceiling: int
    counts: Counter[str] = field(default_factory=Counter)
    models: Counter[str] = field(default_factory=Counter)

    def add(self, game: Mapping[str, Any]) -> None:
        self.counts.update(games=1, unfinished=game["termination"] == "unfinished")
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


def dry_run_lines(plan: Plan) -> Iterator[str]:
    for name in plan.conditions:
        first = {each.purpose: each for each in reversed(first_questions(plan, name))}
        for purpose, question in reversed(first.items()):
            yield f"===== {name}: the first {purpose} prompt"
            yield from (*question.prompt.expandtabs().split("\n"), "")
    calls = {name: plan.most_calls(name) for name in plan.conditions}
    for name, condition in plan.conditions.items():
        games = count(condition.games, "game")
        yield f"{name}: {games} of {condition.model}, at most {count(calls[name], 'call')}"
    yield f"The plan needs at most {count(sum(calls.values()), 'call')}."
    if (budget := plan.limits.calls) is not None and budget < sum(calls.values()):
        yield f"limits.calls is {budget:,}, so the run may stop before its end."
    yield f"Plan digest {plan.digest}"


def summary_lines(plan: Plan, study: Study, usages: Mapping[str, Usage]) -> Iterator[str]:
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
        yield f"  Well-formed: {', '.join(_rates(plan, study, name))}"
        yield f"  Served by {some(usage.models) or 'a model that the server did not name'}"
        yield from (f"  Warning: {warning}" for warning in _warnings(plan, name, usage))


def _rates(plan: Plan, study: Study, name: str) -> Iterator[str]:
    rates = {
        "beliefs": ("format", "well_formed_rate"),
        "moves": ("format", "move_well_formed_rate"),
    }
    if plan.conditions[name].probes:
        rates["first probes"] = "feasibility", "full_rate"
    for what, (recipe, rate) in rates.items():
        share = study.computed(study.quantity(recipe, name, "", rate))
        yield f"no {what} were logged" if share is None else f"{share:.1%} of {what}"


def _warnings(plan: Plan, name: str, usage: Usage) -> Iterator[str]:
    if len(usage.models) > 1:
        served = some(f"{model} ({count(calls, 'call')})" for model, calls in usage.models.items())
        yield f"several models answered, so {name} does not measure one: {served}."
    if past := usage.counts["past_ceiling"]:
        sent_as = plan.conditions[name].ceiling_field
        advice = f" The server may ignore {sent_as}: see ceiling_field." if sent_as else ""
        yield f"{count(past, 'call')} went past the ceiling of {usage.ceiling:,} tokens.{advice}"
    if omitted := usage.counts["omitted"]:
        yield f"the reasoning of {count(omitted, 'call')} is too long for a log, and is left out."
