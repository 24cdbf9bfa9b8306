"""What a verdict is based on, in full: every count, and all that the check was told to assume."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from recipes.intervals import Bootstrap
from verify.release.design import READINGS
from verify.render.sentences import CELL_WORDS, has_beliefs, has_regents, reading_sentence
from verify.text import count, some
from verify.verdict.opponent import RateTest
from verify.verdict.report import Report

Fact = tuple[str, str]  # a label and its text


def stages(report: Report) -> Iterator[Fact]:
    """Yield what each stage compared. A zero is given where it means that nothing was compared."""
    counts = report.counts
    yield "Files", f"{counts['files']:,} compared with their hashes"
    recorded = [
        count(counts["revisions"], "version"),
        count(counts["config"], "configuration"),
        count(counts["rules_documents"], "rules document"),
    ]
    yield "Recorded", f"{', '.join(recorded)} compared"
    yield "Games", describe_replay(report)
    stored = [count(counts["positions"], "position")]
    if has_regents(report.release):
        stored.append(count(counts["regents"], "Regent"))
    if has_beliefs(report.release) or counts["raw_responses"]:
        stored.append(f"{count(counts['raw_responses'], 'reply', 'replies')} of the model's")
    yield "Logged", f"{', '.join(stored)} compared"
    if report.conditions:
        yield "Ended", f"by the rules: {_by_condition(report, 'ended_by_rules', 'games')}"
    if report.conditions and has_beliefs(report.release):
        without = counts["decisions_without_belief"]
        lacking = f", {without:,} with no belief" if without else ""
        yield "Beliefs", count(counts["decisions"], "decision") + lacking
        yield "Scored", f"of all decisions: {_by_condition(report, 'eligible', 'decisions')}"
    for label, text in (("Rerun", describe_rerun(report)), ("Opponent", describe_policy(report))):
        if text:
            yield label, text
    unchecked = report.stages.opponents.unchecked
    if unchecked:
        yield "Skipped", f"opponent not checked in {', '.join(unchecked)}"
    if has_beliefs(report.release):
        yield "Intervals", _describe_bootstrap(report.release.design.bootstrap)
    verdicts = Counter(cell.verdict for cell in report.cells)
    numbers = [f"{CELL_WORDS[verdict]}: {times:,}" for verdict, times in verdicts.items()]
    yield "Numbers", "; ".join(numbers) or "none listed"
    if report.relations is not None:
        yield "Cross-checks", f"{report.relations.total():,} made among the printed numbers"
    if report.manuscript:
        yield from _manuscript_facts(report.manuscript)


def assumptions(report: Report) -> Iterator[Fact]:
    """Yield what changes the meaning of the verdict: readings, options, given claims and models."""
    design, ledger = report.release.design, report.stages.ledger
    for key, value in design.readings.items():
        text = reading_sentence(f"{key}={value}")
        if READINGS[key].ruled_out:
            text += " The paper rules it out."
            text += " It is not applied to the given claims." if report.claim_sources else ""
        yield "Reading", text
    for key, value in report.overrides.items():
        yield "Set by hand", _describe_override(key, value)
    if ledger.is_given:
        yield "Claims", f"from {some(ledger.sources)}, in place of the release's own"
    if ledger.names:
        pairs = (f"the claims' {old} is the logs' {new}" for old, new in ledger.names.items())
        yield "Names", ", ".join(pairs)
    ours = sum(cell.is_ours for cell in report.cells)
    if ours:
        yield "Robustness", f"{count(ours, 'number')} from tests that are ours, not the paper's"
    served = [
        f"{name} by {own.served_as}" for name, own in design.conditions.items() if own.served_as
    ]
    if served:
        yield "Answered", f"{some(served)}, as the release declares in `served_as`"


def qualifications(report: Report) -> Iterator[Fact]:
    """Yield the assumptions, where the claims and the logs came from, and the caveats."""
    yield from assumptions(report)
    for source, digest, is_built_in in report.stages.ledger.read_from:
        yield "Read", f"{source} ({'built in, ' if is_built_in else ''}SHA-256 {digest[:16]}…)"
    sources = report.release.design.sources
    if sources:
        listed = some((f"{name} (SHA-256 {digest[:16]}…)" for name, digest in sources.items()), 3)
        yield "Converted", f"from {listed}, as release.json records. This check did not see them."
    for caveat in report.caveats:
        yield "Caveat", caveat


def describe_replay(report: Report) -> str:
    """Say how many games were replayed to their end, and how many winners were taken on trust."""
    counts = report.counts
    whole = counts["games"] - counts["broken_games"]
    listed = counts["games"] + counts["invalid_lines"]
    if not listed:
        return "none replayed"
    share = f"{whole:,}" if whole == listed else f"{whole:,} of {listed:,}"
    if counts["listed_again"]:
        share += f" sides of {count(distinct_games(report), 'game')}"
    text = f"{share} replayed by the rules ({count(counts['plies'], 'ply', 'plies')})"
    if counts["winners_on_trust"]:
        text += f"; {count(counts['winners_on_trust'], 'winner')} taken on trust"
    return text


def distinct_games(report: Report) -> int:
    """Count the games that were played. A game of chess is logged once for each side."""
    return report.counts["games"] - report.counts["listed_again"]


def describe_rerun(report: Report) -> str:
    """Say how many games and calls were derived again. Empty if the kit played none of them."""
    derived = report.stages.rederived
    if derived is None:
        return ""
    text = f"{count(derived.games, 'game')} derived again from the seed"
    return f"{text} and {count(derived.calls, 'logged call')}" if derived.calls else text


def describe_policy(report: Report) -> str:
    """Say how far the opponent was checked against its policy. Empty if there is none to check."""
    opponents, parts = report.stages.opponents, []
    if any(opponents.audits.values()):
        choices = count(choices_checked(report), "choice")
        parts.append(f"{choices} on shifting checked against its policy")
    if opponents.unchecked:
        designs = report.release.design.conditions
        is_declared = any(designs[name].opponent for name in opponents.unchecked)
        cause = "its policy is unknown" if is_declared else "none is declared"
        where = f" in {some(opponents.unchecked, 3)}" if parts else ""
        parts.append(f"{cause}{where}, so its play was not checked")
    return "; ".join(parts)


def choices_checked(report: Report) -> int:
    """Count the opponent's choices that were checked against its published policy."""
    choices = 0
    for audit in filter(None, report.stages.opponents.audits.values()):
        choices += audit["threats"] + sum(audit[test]["trials"] for test in get_args(RateTest))
    return choices


def _by_condition(report: Report, part: str, whole: str) -> str:
    sizes = report.conditions
    return ", ".join(f"{name} {size[part]:,}/{size[whole]:,}" for name, size in sizes.items())


def _describe_bootstrap(bootstrap: Bootstrap) -> str:
    samples = count(bootstrap.replicates, "resample")
    if bootstrap.is_seeded:
        return f"{samples} from {bootstrap.generator}, seed {bootstrap.seed}"
    return f"{samples}. No seed is declared, so bounds are checked to within resampling noise."


def _describe_override(key: str, value: str) -> str:
    if key not in READINGS:
        return f"{key}={value}"
    is_ruled_out = READINGS[key].ruled_out and value.lower() == READINGS[key].other
    return reading_sentence(f"{key}={value}") + (" The paper rules it out." if is_ruled_out else "")


def _manuscript_facts(read: Mapping[str, Any]) -> Iterator[Fact]:
    found = f"{read['cells_found']:,} of {count(read['cells'], 'listed number')} found"
    unlisted = f"{read['numbers_unclaimed']:,} of its {read['numbers']:,} decimals and percentages"
    yield "Manuscript", f"{found} in {some(read['files'])}; {unlisted} are not listed"
    if read["blank_cells"]:
        blank = f"{read['blank_cells_found']:,} of {count(read['blank_cells'], 'blank number')}"
        yield "Blanks", f"the manuscript prints what the logs give for {blank}"
