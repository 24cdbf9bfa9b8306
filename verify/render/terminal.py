"""A report in the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from verify.release.opened import Release
from verify.release.precision import as_printed
from verify.render import conversion, summary
from verify.render.cells import describe_computed, describe_standing
from verify.render.text import bold, colored, columns
from verify.terms.findings import Finding, by_code
from verify.terms.phrases import count, shown, some
from verify.verdict.report import Report

EXAMPLES = 3
RESERVATIONS = 5
# These lists are what --manuscript is asked for.
MANUSCRIPT_EXAMPLES = {"claim-not-in-manuscript": 40, "number-not-claimed": 40}


def report_lines(report: Report, verbose: bool) -> Iterator[str]:
    """The verdict stands first, for a pager, and again last, for a screen that has scrolled."""
    yield from heading(report.release)
    yield ""
    yield _verdict_line(report)
    yield from conversion.conversion_lines(report, verbose)
    yield from _conclusion_lines(report, verbose)
    yield from fault_lines(report, verbose)
    yield from _cells_to_watch(report, verbose)
    yield from _blank_cell_lines(report, verbose)
    yield ""
    yield from basis_lines(report)
    yield from closing_lines(report)


def fetched_lines(release: Release, copy: Path | None) -> Iterator[str]:
    yield from heading(release)
    yield from finding_lines(release.unexpected, release, [], None)
    yield from finding_lines(release.notes, release, [], None, "note: ")
    yield ""
    if release.unexpected:
        yield f"{colored('failed')}: this is not the expected release, and no copy was made."
        return
    place = copy or release.archive or release.folder.root
    yield shown(f"{count(len(release.folder.files), 'file')} in {place}")
    to_check = replace(release, source=str(copy)) if copy else release
    yield shown(f"Nothing is checked yet. Next: {to_check.command('check')}")


def heading(release: Release) -> Iterator[str]:
    design = release.design
    yield bold(design.name) + (f": {shown(design.title)}" if design.title else "")
    if design.simulated:
        yield colored("incomplete", summary.SIMULATED)
    yield f"Fingerprint {release.fingerprint or 'none: there is no SHA256SUMS'}"


def basis_lines(report: Report) -> Iterator[str]:
    for label, text in (*summary.stages(report), *summary.qualifications(report)):
        yield f"{label:<10} {shown(text)}"


def fault_lines(report: Report, verbose: bool) -> Iterator[str]:
    release, claims = report.release, summary.claims_arguments(report)
    findings, reserved = conversion.unfolded(report, verbose), set(report.reservations)
    notes = [note for note in report.notes if note.code != conversion.CODE and note not in reserved]
    yield from finding_lines(findings, release, claims, None if verbose else EXAMPLES)
    for explanation in report.explanations if verbose else summary.headline_causes(report):
        yield ""
        yield f"{bold('Why:')} {explanation.message}"
    most = None if verbose else RESERVATIONS
    yield from finding_lines(report.reservations, release, claims, most, "reservation: ")
    yield from finding_lines(notes, release, claims, None if verbose else EXAMPLES, "note: ")


def closing_lines(report: Report) -> Iterator[str]:
    yield ""
    if report.fields and report.exit_code == 0:
        yield "Computed from the logs. No printed number was compared, so nothing is verified."
        return
    yield _verdict_line(report)
    yield from (f"  {shown(gap)}" for gap in report.gaps)
    if report.reservations:
        yield "  A reservation marks a weak point, not an error. With --strict, none may remain."
    if not report.is_partial and (advice := summary.how_to_supply_logs(report.release)):
        yield f"  {shown(advice)}"


def _verdict_line(report: Report) -> str:
    simulated = " (simulated data)" if report.release.design.simulated else ""
    return f"{colored(report.verdict, report.headline)}{simulated}: {summary.conclusion(report)}"


def _conclusion_lines(report: Report, verbose: bool) -> Iterator[str]:
    if not report.conclusions:
        return
    yield ""
    yield from summary.conclusion_counts(report)
    for judged in sorted(report.conclusions, key=lambda each: each.conclusion.rank):
        row, judgements = judged.conclusion, (judged.printed, judged.recomputed)
        if verbose or row.rank == "main" or "fails" in judgements:
            doubt = " (uncertain)" if judged.is_uncertain else ""
            printed, recomputed = map(colored, judgements)
            yield f"- {bold(row.name)}{doubt}: {shown(row.statement)}"
            yield f"  {printed} as printed, {recomputed} as recomputed: {shown(row.test)}"
    untold = [each.conclusion.name for each in report.conclusions if each.printed == "cannot-tell"]
    if untold and not verbose:
        yield shown(f"These need more, or finer, printed numbers: {some(untold, 10)}.")


def finding_lines(
    findings: Sequence[Finding],
    release: Release,
    claims: list[str],
    examples: int | None,
    prefix: str = "",
) -> Iterator[str]:
    for code, group in by_code(findings).items():
        yield ""
        most = examples and MANUSCRIPT_EXAMPLES.get(code, examples)
        for finding in group[:most]:
            label = colored("unchecked" if prefix else "failed", prefix + code)
            yield f"{label}  {shown(summary.place_of(finding))}".rstrip()
            yield f"  {shown(finding.message)}"
            if not prefix and (command := summary.command_for(finding, release, claims)):
                yield f"  See it: {shown(command)}"
        if most is not None and len(group) > most:
            yield f"… and {len(group) - most:,} more {code}; -v lists them all."


def _cells_to_watch(report: Report, verbose: bool) -> Iterator[str]:
    """Those that neither match nor have a finding of their own."""
    watched = ("unchecked", "compatible", *(("stated", "unprinted") if verbose else ()))
    cells = [cell for cell in report.cells if cell.verdict in watched]
    listed = cells if verbose else [c for c in cells if c.band or c.provisional is not None]
    rows = [
        (cell.cell, cell.verdict, cell.printed, describe_computed(cell), describe_standing(cell))
        for cell in listed[: None if verbose else EXAMPLES]
    ]
    if rows:
        yield ""
        yield from columns([("cell", "verdict", "printed", "computed", "why"), *rows])
        if len(cells) > len(rows):
            yield f"… and {len(cells) - len(rows):,} more such cells; -v lists them all."


def _blank_cell_lines(report: Report, verbose: bool) -> Iterator[str]:
    """Those that the manuscript lacks come first."""
    found = report.stages.manuscript.blank_cells if report.stages.manuscript else {}
    cells = sorted((c for c in report.cells if c.cell in found), key=lambda c: found[c.cell])
    rows = [
        (c.cell, as_printed(c.quantity, c.computed), "found" if found[c.cell] else "not found")
        for c in cells[: None if verbose else MANUSCRIPT_EXAMPLES["claim-not-in-manuscript"]]
    ]
    if rows:
        yield ""
        yield from columns([("blank cell", "recomputed", "in the manuscript"), *rows])
        if len(cells) > len(rows):
            yield f"… and {len(cells) - len(rows):,} more blank cells; -v lists them all."
