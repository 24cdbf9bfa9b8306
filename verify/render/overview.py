"""A report in a few lines: how each stage went, what failed, and the verdict's summary.

The terminal, the page and the statement all show these. A stage is `ok` only if it has no error
and left nothing unchecked.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from verify.findings import Finding, by_code
from verify.render.basis import choices_checked, describe_policy, describe_replay, describe_rerun
from verify.render.kinds import PHRASES, STAGE_OF, describe_kinds
from verify.render.sentences import VERDICT_MEANINGS, describe_standing
from verify.text import count
from verify.verdict.report import Report

Status = Literal["ok", "FAIL", "skip"]

# A stage's own counts already say what these gaps do.
_COUNTED_GAPS = (
    "cells-unchecked",
    "nothing-compared",
    "conclusions-unchecked",
    "claim-not-in-manuscript",
)


class StageLine(NamedTuple):
    """How one stage of the check went."""

    status: Status
    name: str
    text: str


def stage_lines(report: Report) -> list[StageLine]:
    """Return a line for each stage that has something to say, and one for uncompared numbers."""
    counted = {
        "files": _files(report),
        "games": describe_replay(report),
        "rerun": describe_rerun(report),
        "opponent": describe_policy(report),
        "numbers": _numbers(report),
        "cross-checks": _cross_checks(report),
        "conclusions": describe_standing(report.conclusions),
        "manuscript": _manuscript(report),
    }
    lines = []
    for stage in PHRASES:
        errors, gaps = _of_stage(report.findings, stage), _of_stage(report.gap_details, stage)
        text = counted.get(stage, "")
        if errors:
            lines.append(StageLine("FAIL", stage, _joined(text, count(len(errors), "error"))))
        elif stage == "conclusions" and _failing_only_as_printed(report):
            lines.append(StageLine("FAIL", stage, text))
        elif gaps:
            untold = [gap for gap in gaps if gap.code not in _COUNTED_GAPS]
            lines.append(StageLine("skip", stage, _joined(text, *describe_kinds(untold))))
        elif text:
            lines.append(StageLine("skip" if _falls_short(report, stage) else "ok", stage, text))
        if stage == "numbers" and _other_numbers(report):
            lines.append(StageLine("skip", "other numbers", _other_numbers(report)))
    return lines


def failed_stages(report: Report) -> list[StageLine]:
    """Return a line for each stage that failed, saying what failed in it."""
    consequences = {
        "numbers": _weight_of_wrong_numbers(report),
        "conclusions": _failing_only_as_printed(report),
    }
    lines = []
    for stage in PHRASES:
        errors = _of_stage(report.findings, stage)
        text = _joined(*describe_kinds(errors), consequences.get(stage, ""))
        if text:
            lines.append(StageLine("FAIL", stage, text))
    return lines


def verdict_meaning(report: Report) -> str:
    """Say in a sentence or two what this report's verdict means."""
    if report.stages.studies.foreign:
        return (
            "These logs are of another study than the given numbers. The numbers about those "
            "conditions were not compared, so this does not show that they are wrong."
        )
    if report.verdict == "incomplete" and not report.gaps:
        return "No error was found, but this strict check allows no warning."
    return VERDICT_MEANINGS[report.verdict]


def verdict_summary(report: Report) -> str:
    """Return the words that follow the verdict, such as "733 of 733 numbers match, 5 warnings"."""
    cells = report.cell_counts
    compared = cells["match"] + cells["compatible"] + cells["mismatch"]
    parts = [count(len(report.findings), "error")] if report.findings else []
    if compared:
        agreeing = cells["match"] + cells["compatible"]
        singular, plural = ("agrees", "agree") if cells["compatible"] else ("matches", "match")
        verb = singular if compared == 1 else plural
        parts.append(f"{agreeing:,} of {count(compared, 'number')} {verb}")
    elif not report.findings:
        parts.append("no error found")
    if cells["unchecked"] and compared:
        parts.append(f"{cells['unchecked']:,} more not checked")
    elif cells["unchecked"]:
        parts.append(f"{count(cells['unchecked'], 'number')} not checked")
    elif not compared:
        parts.append("no number compared")
    elif report.gap_details and not report.findings:
        parts.append(f"{count(len(report.gap_details), 'thing')} not checked")
    if report.reservations:
        strict = " under --strict" if report.is_strict else ""
        parts.append(count(len(report.reservations), "warning") + strict)
    summary = ", ".join(parts)
    return f"{summary}; allowed: {', '.join(report.allowed)}" if report.allowed else summary


def not_checked(report: Report) -> list[str]:
    """Return what the verdict does not cover, even if it is `verified`."""
    doubts = []
    if report.counts["games"]:
        doubts += ["that a model wrote the logs", "that no game was left out"]
    if not report.manuscript:
        doubts.append("that the listed numbers are the manuscript's")
    if report.conclusions:
        doubts.append("that each conclusion's test is fair to its wording")
    return doubts


def folded_errors(report: Report) -> list[tuple[Finding, list[Finding]]]:
    """Return each error with those that only follow from it, which are not listed again.

    A cross-check follows from a wrong number if all its other numbers were compared with the logs.
    Errors that a faulty conversion explains are left out.
    """
    explained = set[Finding]().union(*report.causes.folded.values())
    errors = [error for error in report.findings if error not in explained]
    followers: dict[str | None, list[Finding]] = {
        error.cell: [] for error in errors if error.code == "claim-mismatch"
    }
    compared = {cell.cell for cell in report.cells if cell.agrees or cell.verdict == "mismatch"}
    folded = []
    for error in errors:
        wrong = [name for name in error.cells if name in followers]
        if error.code == "claim-inconsistent" and wrong and compared.issuperset(error.cells):
            followers[wrong[0]].append(error)
        else:
            folded.append((error, followers[error.cell] if error.code == "claim-mismatch" else []))
    return folded


def _of_stage(findings: Sequence[Finding], stage: str) -> list[Finding]:
    return [finding for finding in findings if STAGE_OF[finding.code] == stage]


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def _falls_short(report: Report, stage: str) -> bool:
    """Tell whether a stage without errors still falls short of a pass."""
    if stage == "games":
        return not report.counts["games"]
    if stage == "rerun":
        return not (report.stages.rederived and report.stages.rederived.games)
    if stage == "opponent":
        return bool(report.stages.opponents.unchecked) or not choices_checked(report)
    if stage == "conclusions":
        return any(judged.recomputed != "holds" for judged in report.conclusions)
    if stage == "cross-checks":
        return any(note.relation for note in report.notes)
    if stage == "manuscript" and report.manuscript:
        is_unread = "manuscript-unread" in by_code(report.reservations)  # It was allowed.
        return is_unread or report.manuscript["cells_found"] < report.manuscript["cells"]
    return False


def _files(report: Report) -> str:
    files = report.counts["files"]
    if _of_stage(report.findings, "files"):
        return f"{files:,} compared with their hashes"
    return "1 matches its hash" if files == 1 else f"{files:,} match their hashes"


def _numbers(report: Report) -> str:
    cells = report.cell_counts
    listed = len(report.cells) - cells["stated"] - cells["unprinted"]
    if not cells["match"] + cells["compatible"] + cells["mismatch"]:
        return f"none of {listed:,} compared with logs" if listed else "none to compare"
    return _joined(
        f"{cells['match']:,} of {listed:,} {'matches' if listed == 1 else 'match'} the logs",
        f"{cells['compatible']:,} within resampling noise" if cells["compatible"] else "",
        f"{cells['unchecked']:,} not checked" if cells["unchecked"] else "",
    )


def _weight_of_wrong_numbers(report: Report) -> str:
    """Say how many wrong numbers change a conclusion. Empty if none does."""
    decisive = sum(bool(cell.conclusions) for cell in report.cells)
    if not decisive:
        return ""
    return f"{decisive:,} {'changes' if decisive == 1 else 'change'} a conclusion"


def _failing_only_as_printed(report: Report) -> str:
    """Count the conclusions that wrong numbers break, and the logs do not. Empty if none."""
    broken = sum(one.printed == "fails" and not one.is_at_fault for one in report.conclusions)
    if not broken:
        return ""
    return f"{broken:,} {'fails' if broken == 1 else 'fail'} as printed, but not from the logs"


def _other_numbers(report: Report) -> str:
    """Count the listed numbers that the release does not ask to have compared."""
    stated, unprinted = report.cell_counts["stated"], report.cell_counts["unprinted"]
    return _joined(
        f"{stated:,} that no recipe computes" if stated else "",
        f"{unprinted:,} that the paper does not print" if unprinted else "",
    )


def _cross_checks(report: Report) -> str:
    made = report.relations.total() if report.relations else 0
    if not made:
        return ""
    tests = f"{count(made, 'test')} among the printed numbers"
    doubted = sum(bool(note.relation) for note in report.notes)
    if doubted or _of_stage(report.findings, "cross-checks"):
        in_doubt = f"{doubted:,} in doubt, from rows marked uncertain" if doubted else ""
        return _joined(tests, in_doubt)
    return f"{tests} {'passes' if made == 1 else 'pass'}"


def _manuscript(report: Report) -> str:
    read = report.manuscript
    if not read:
        return ""
    others = read["numbers_unclaimed"]
    return _joined(
        f"prints {read['cells_found']:,} of the {count(read['cells'], 'listed number')}",
        f"also prints {count(others, 'unlisted number')}" if others else "",
    )
