"""The words and sentences that the terminal, the page and the statement share.

Files, options and JSON use the code's own names, such as `finding` and `cell`. People read the
words given here. All text is plain: whoever shows it must escape it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from recipes.grammar.fields import Value
from recipes.grammar.options import LABELS
from recipes.quantity import Quantity, in_words
from verify.findings import Finding
from verify.release.opened import Release
from verify.text import as_text, clip, count, describe_reading
from verify.verdict.cells import CellVerdict
from verify.verdict.conclusions import Judged, Judgement
from verify.verdict.report import Explanation, Report, Verdict

SIMULATED = "SIMULATED DATA: no language model played these games. They are not the paper's."
CONVERSION_CODE = "likely-conversion"

VERDICT_MEANINGS: dict[Verdict, str] = {
    "verified": "The games obey the rules, and their logs give the printed numbers.",
    "failed": "The release contradicts itself, the rules or its logs.",
    "incomplete": "No error was found, but not everything could be checked.",
}
CELL_WORDS: dict[CellVerdict, str] = {
    "match": "matches",
    "compatible": "within resampling noise",
    "mismatch": "does not match",
    "unchecked": "not checked",
    "stated": "no recipe computes it",
    "invalid": "invalid row",
    "unprinted": "not in the paper",
}
JUDGEMENT_WORDS: dict[Judgement, str] = {
    "holds": "holds",
    "fails": "fails",
    "cannot-tell": "cannot be told",
    "unchecked": "not checked",
    "invalid": "invalid test",
}
_PLURAL_JUDGEMENTS = {"holds": "hold", "fails": "fail", "invalid": "invalid tests"}
_SCORE_WORDS = dict(
    zip(LABELS, ("worse than guessing", "better than guessing", "unclear"), strict=True)
)
_CONTRAST_WORDS = dict(zip(LABELS, ("higher", "lower", "unclear"), strict=True))


def has_beliefs(release: Release) -> bool:
    """Tell whether any condition asks the model for its beliefs."""
    return any(condition.beliefs for condition in release.design.conditions.values())


def has_regents(release: Release) -> bool:
    """Tell whether any condition is of Regent Chess, and not of ordinary chess."""
    return any(condition.variant == "regent" for condition in release.design.conditions.values())


def label_words(label: Value, is_contrast: bool = False) -> str:
    """Return the plain words for the label of a score, or of a difference between two."""
    words = _CONTRAST_WORDS if is_contrast else _SCORE_WORDS
    return words.get(str(label).lower(), str(label or ""))


def without_guessing(words: Value) -> str:
    """Shorten "worse than guessing" to "worse", for a column or an axis that says the rest."""
    return str(words).removesuffix(" than guessing")


def interval_text(low: Value, high: Value) -> str:
    """Write an interval as "[+0.0226, +0.0375]". Empty unless both ends are known."""
    if isinstance(low, float) and isinstance(high, float):
        return f"[{low:+.4f}, {high:+.4f}]"
    return ""


def value_in_words(quantity: Quantity, value: Value) -> Value:
    """Return a label in plain words, and any other value as it is."""
    if quantity.words != LABELS or value is None:
        return value
    if quantity.of.form == "vs":
        return label_words(value, is_contrast=True)
    plain = in_words(quantity, value)  # It changes a label that is not about R1 or R2.
    return label_words(value) if plain == value else plain


def reading_sentence(reading: str) -> str:
    """Tell a reading such as `comparator=sixteen` in a sentence, with its code at the end.

    Several readings may be given with spaces between them.
    """
    pairs = (pair.lower().partition("=") for pair in reading.split())
    clauses = ", and ".join(describe_reading(key, value) for key, _, value in pairs)
    return f"{clauses[0].upper()}{clauses[1:]}."


def tally(judgements: Iterable[Judgement]) -> str:
    """Count some conclusions by their judgement, as in "17 hold, 1 fails"."""
    counted = Counter(judgements)
    parts = []
    for judgement, words in JUDGEMENT_WORDS.items():
        if counted[judgement] == 1:
            parts.append(f"1 {words}")
        elif counted[judgement]:
            parts.append(f"{counted[judgement]:,} {_PLURAL_JUDGEMENTS.get(judgement, words)}")
    return ", ".join(parts)


def describe_standing(conclusions: Sequence[Judged]) -> str:
    """Say how some conclusions fare, from the logs and as printed. Empty if there are none."""
    printed = tally(judged.printed for judged in conclusions)
    recomputed = tally(judged.recomputed for judged in conclusions)
    if printed == recomputed:
        return printed and f"{printed}, as printed and from the logs"
    if all(judged.recomputed == "unchecked" for judged in conclusions):
        return f"as printed, {printed}; none tested on logs"
    return f"from the logs, {recomputed}; as printed, {printed}"


def conclusion_counts(report: Report) -> Iterator[str]:
    """Yield a sentence on the main conclusions, and one on the supporting ones."""
    for rank in ("main", "supporting"):
        of_rank = [judged for judged in report.conclusions if judged.conclusion.rank == rank]
        if of_rank:
            printed = tally(judged.printed for judged in of_rank)
            recomputed = tally(judged.recomputed for judged in of_rank)
            total = count(len(of_rank), f"{rank} conclusion")
            yield f"{total}. As printed: {printed}. From the logs: {recomputed}."
    if any(judged.recomputed == "unchecked" for judged in report.conclusions):
        yield "A conclusion that holds as printed shows only that the paper agrees with itself."


def headline_causes(report: Report) -> list[Explanation]:
    """Return the readings that explain most of the errors. One that explains few may be chance."""
    return [cause for cause in report.explanations if 2 * cause.accounts_for > cause.out_of]


def notes_by_slip(report: Report) -> dict[str, list[Finding]]:
    """Group the notes on a faulty conversion by the mistake, which all conditions tend to share."""
    by_slip: dict[str, list[Finding]] = {}
    for note in report.notes:
        if note.code == CONVERSION_CODE:
            by_slip.setdefault(note.slip or "", []).append(note)
    return by_slip


def provenance(report: Report) -> str:
    """Say where a table or figure comes from, since it may be passed on without the report."""
    design = report.release.design
    sentences = [SIMULATED] if design.simulated else []
    fingerprint = (report.fingerprint or "none")[:12]
    sentences.append(f"Release {clip(design.name, 60)}, fingerprint {fingerprint}.")
    if not report.logs.conditions:
        sentences.append("It has no logs, so nothing is computed.")
    sentences += [reading_sentence(f"{key}={value}") for key, value in design.readings.items()]
    if report.log_findings:
        errors = count(len(report.log_findings), "error")
        sentences.append(f"Its check fails, with {errors} in files or logs.")
    return " ".join(sentences)


def how_to_supply_logs(release: Release) -> str | None:
    """Tell a reader who has the unpublished logs how to check them. None if all are published."""
    if all(condition.logs for condition in release.design.conditions.values()):
        return None
    own = replace(release, source="YOUR-RELEASE")
    return (
        "If you have the logs, make a release of them with the same condition names, then run: "
        + own.command("check", "--claims", release.source)
    )


def place_of(finding: Finding) -> str:
    """Say where a finding is: its file and line, and the game, number or condition."""
    parts = []
    if finding.file:
        parts.append(finding.file + (f":{finding.line}" if finding.line else ""))
    if finding.game is not None:
        parts.append(f"game {finding.game}" + (f", ply {finding.ply}" if finding.ply else ""))
    elif finding.cell:
        parts.append(f"number {finding.cell}")
    elif finding.conclusion:
        parts.append(f"conclusion {finding.conclusion}")
    elif finding.condition:
        parts.append(f"condition {finding.condition}")
    if finding.source:
        parts.append(f"(from {finding.source})")
    return "  ".join(parts)


def command_for(finding: Finding, release: Release, claims: Sequence[str]) -> str | None:
    """Return the command that shows more of a finding. `claims` is from `claims_arguments`."""
    if finding.game is not None and finding.code != "duplicate-game":
        ply = ["--ply", finding.ply] if finding.ply else []
        return release.command("replay", finding.game, *ply)
    if finding.code == "claim-mismatch":
        return release.command("recompute", finding.cell, *claims)
    return None


def claims_arguments(report: Report) -> list[str]:
    """Return the arguments that give another command the same claims and options."""
    arguments = []
    for source in report.claim_sources:
        arguments += ["--claims", source]
    for claimed, logged in report.stages.ledger.names.items():
        arguments += ["--map", f"{claimed}={logged}"]
    for key, value in report.overrides.items():
        arguments += ["--set", f"{key}={value}"]
    return arguments


def describe_setting(value: Any) -> list[str]:
    """Return a setting of a configuration, or a group of them, as lines."""
    if isinstance(value, dict):
        return [f"{key}: {as_text(setting)}" for key, setting in value.items()]
    return [] if value is None else [as_text(value)]
