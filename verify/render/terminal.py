"""A report in the terminal: results first, then warnings, then errors, and the verdict last."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import chain
from pathlib import Path

from verify.codes import LEVEL_WORDS, Level
from verify.findings import Finding, by_code
from verify.release.opened import Release
from verify.render import basis, overview, sentences
from verify.render.cells import blank_cell_lines, unchecked_cell_lines, uncompared_cell_lines
from verify.render.kinds import describe_kind, describe_kinds
from verify.render.layout import (
    colored,
    columns,
    facts,
    first_that_fits,
    labelled,
    line_width,
    more_line,
    paragraphs,
    wrap,
)
from verify.render.scores import MOST_ROWS, score_table
from verify.text import clip, count, escape_controls, some
from verify.verdict.report import Report

EXAMPLES = 3  # of each code, without -v
PASSING_ROWS = 30

# These lists are what --manuscript is asked for, so more of them is shown.
_MANUSCRIPT_CODES = ("claim-not-in-manuscript", "number-not-claimed")
_MANUSCRIPT_EXAMPLES = 40
_SHORT_CAVEAT = 200  # characters
_FEWEST_SCORES = 2  # rows of the table, however little room is left
_NARROWEST_MODEL = 12  # characters


class Detail(IntEnum):
    """How much is said of the warnings and notes."""

    CODES = 0  # only their codes
    KINDS = 1  # a few words for each code
    MESSAGES = 2  # the message too, where a code has only one
    ALL = 3  # every message, as with -v


def report_lines(report: Report, verbose: bool) -> list[str]:
    """Return all that `check` prints. A passing check is shortened until it fits `PASSING_ROWS`."""
    if verbose:
        return _report(report, Detail.ALL, len(report.release.design.conditions))
    if report.verdict != "verified":
        return _report(report, Detail.MESSAGES, MOST_ROWS)
    choices = [(Detail.MESSAGES, MOST_ROWS)]
    choices += [(Detail.KINDS, rows) for rows in range(MOST_ROWS, _FEWEST_SCORES - 1, -1)]
    choices += [(Detail.CODES, _FEWEST_SCORES), (Detail.CODES, 0)]
    room = PASSING_ROWS + len(_manuscript_lines(report, verbose))
    return first_that_fits((_report(report, *choice) for choice in choices), room)


def verdict_line(report: Report) -> str:
    """Return the last line of a report. It is never wrapped, so that `tail -1` gives all of it."""
    if report.fields and report.exit_code == 0:
        return "Computed from the logs. No printed number was compared, so nothing is verified."
    simulated = " (simulated data)" if report.release.design.simulated else ""
    summary = escape_controls(overview.verdict_summary(report))
    return f"{colored(report.verdict)}{simulated}: {summary}"


def title_lines(release: Release, most: int | None = None) -> list[str]:
    """Return a release's name and title, in at most `most` characters, and if it is simulated."""
    design = release.design
    name, title = clip(design.name, 60), design.title or ""
    if most:
        title = clip(title, max(1, most - len(name) - 2))
    lines = labelled(f"{name}:" if title else name, title)
    if design.simulated:
        lines += [colored("incomplete", line) for line in wrap(sentences.SIMULATED)]
    return lines


def fingerprint_line(release: Release) -> str:
    """Return the line that identifies a release."""
    return f"Fingerprint {release.fingerprint or 'none: there is no SHA256SUMS'}"


def heading(release: Release) -> list[str]:
    """Return the lines that open the output of a command that gives no verdict."""
    return [*title_lines(release), fingerprint_line(release)]


def fetched_lines(release: Release, copy: Path | None) -> Iterator[str]:
    """Yield all that `fetch` prints."""
    yield from heading(release)
    yield from finding_lines(release.notes, release, "note")
    yield from finding_lines(release.unexpected, release)
    yield ""
    if release.unexpected:
        yield f"{colored('failed')}: this is not the expected release, and no copy was made."
        return
    place = copy or release.archive or release.folder.root
    yield escape_controls(f"{count(len(release.folder.files), 'file')} in {place}")
    to_check = replace(release, source=str(copy)) if copy else release
    yield from wrap(f"Nothing is checked yet. Next: {to_check.command('check')}", hanging="  ")


def finding_lines(
    findings: Sequence[Finding],
    release: Release,
    level: Level = "finding",
    most: int | None = None,
) -> Iterator[str]:
    """Yield up to `most` findings of each code, with a blank line before each code."""
    for code, group in by_code(findings).items():
        yield ""
        shown = group[:most]
        for finding in shown:
            yield from _entry(finding, level, release)
        yield from more_line(len(group) - len(shown), code)


def remark_lines(report: Report, detail: Detail) -> list[str]:
    """Return the notes and the warnings, grouped by code. A manuscript's notes are left out."""
    apart = (sentences.CONVERSION_CODE, *_MANUSCRIPT_CODES)
    notes = [note for note in report.notes if note.code not in apart]
    groups: list[tuple[Level, Sequence[Finding]]] = [
        ("note", notes),
        ("reservation", report.reservations),
    ]
    lines: list[str] = []
    for level, findings in groups:
        if findings and detail == Detail.CODES:
            lines += labelled(f"{LEVEL_WORDS[level]}:", ", ".join(by_code(findings)), level)
            continue
        for group in by_code(findings).values():
            lines += _remark(group, level, report.release, detail)
    return lines


def problem_lines(report: Report, verbose: bool) -> list[str]:
    """Return what was not checked, then the errors and their likely causes."""
    why = []
    for cause in report.explanations if verbose else sentences.headline_causes(report):
        why += labelled("Why:", cause.message)
    return paragraphs(
        _gap_lines(report, verbose),
        _conversion_lines(report, verbose),
        _error_lines(report, verbose),
        why,
    )


def closing_lines(report: Report) -> list[str]:
    """Return the fingerprint, a line for each stage that failed, and the verdict."""
    failed = _stage_rows(overview.failed_stages(report))
    return [fingerprint_line(report.release), *failed, verdict_line(report)]


def assumption_lines(report: Report) -> list[str]:
    """Return the readings, options and given claims that the result depends on."""
    lines = []
    for label, text in basis.assumptions(report):
        lines += labelled(f"{label}:", text, paths=report.claim_sources)
    return lines


def basis_lines(report: Report) -> list[str]:
    """Return every count and qualification, as -v shows them."""
    return facts([*basis.stages(report), *basis.qualifications(report)])


def _report(report: Report, detail: Detail, scores: int) -> list[str]:
    verbose = detail == Detail.ALL
    opening = title_lines(report.release, None if verbose else line_width())
    if not verbose:
        opening += assumption_lines(report)
        for caveat in report.caveats:
            most = _SHORT_CAVEAT * (3 if detail == Detail.MESSAGES else 1)
            opening += labelled("Caveat:", clip(caveat, most))
    return paragraphs(
        opening,
        _score_lines(report, scores),
        _stage_rows(overview.stage_lines(report)),
        basis_lines(report) if verbose else (),
        _conclusion_lines(report) if verbose else (),
        uncompared_cell_lines(report) if verbose else (),
        _manuscript_lines(report, verbose) + remark_lines(report, detail),
        problem_lines(report, verbose),
        closing_lines(report),
    )


def _score_lines(report: Report, most_rows: int) -> list[str]:
    table = score_table(report, most_rows) if most_rows else None
    if table is None:
        return []
    headings = list(table.headings)
    rows = [list(row.texts) for row in table.rows]
    for texts, row in zip(rows, table.rows, strict=True):
        if row.mark:
            texts[headings.index("printed")] += row.mark
    if "model" in headings:
        _narrow(rows, headings, headings.index("model"))
    lines = wrap(table.caption) + columns([headings, *rows], "  ")
    if table.left_out:
        lines.append(f"  … and {count(table.left_out, 'more condition')}")
    return lines + [f"  {meaning}" for meaning in table.legend]


def _narrow(rows: list[list[str]], headings: list[str], index: int) -> None:
    """Clip one column, so that the table fits the line if it can."""
    widths = [max(map(len, column)) + 2 for column in zip(headings, *rows, strict=True)]
    room = max(_NARROWEST_MODEL, line_width() - (sum(widths) - widths[index]) - 2)
    for row in rows:
        row[index] = clip(row[index], room)


def _stage_rows(stages: Sequence[overview.StageLine]) -> list[str]:
    width = max((len(stage.name) for stage in stages), default=0) + 2
    lines = []
    for status, name, text in stages:
        start = f"{status:6}{name:{width}}"
        first, *rest = wrap(text, start, " " * len(start))
        lines += [colored(status) + first[len(status) :], *rest]
    return lines


def _conclusion_lines(report: Report) -> Iterator[str]:
    for sentence in sentences.conclusion_counts(report):
        yield from wrap(sentence)
    for judged in sorted(report.conclusions, key=lambda judged: judged.conclusion.rank):
        row = judged.conclusion
        doubt = " (uncertain)" if judged.is_uncertain else ""
        printed = sentences.JUDGEMENT_WORDS[judged.printed]
        recomputed = sentences.JUDGEMENT_WORDS[judged.recomputed]
        yield from labelled(f"- {row.name}{doubt}:", row.statement)
        yield from wrap(
            f"As printed: {printed}. From the logs: {recomputed}. Test: {row.test}", "  "
        )


def _manuscript_lines(report: Report, verbose: bool) -> list[str]:
    most = None if verbose else _MANUSCRIPT_EXAMPLES
    notes = [note for note in report.notes if note.code in _MANUSCRIPT_CODES]
    listed = list(finding_lines(notes, report.release, "note", most))[1:]  # with no blank line
    lines = paragraphs(blank_cell_lines(report, most), listed)
    return [*lines, ""] if lines and remark_lines(report, Detail.CODES) else lines


def _remark(group: Sequence[Finding], level: Level, release: Release, detail: Detail) -> list[str]:
    """Return the warnings or notes of one code."""
    if detail == Detail.ALL or (detail == Detail.MESSAGES and len(group) == 1):
        return [line for finding in group for line in _entry(finding, level, release)]
    code = group[0].code
    label = f"{LEVEL_WORDS[level]}: {code} "
    text = describe_kind(code, len(group))
    names = [one.game or one.cell or one.condition or one.file for one in group]
    places = list(dict.fromkeys(filter(None, names)))
    if places:
        placed = f"{text}: {some(places, EXAMPLES if detail == Detail.MESSAGES else 2)}"
        if detail == Detail.MESSAGES or len(label) + len(placed) < line_width():
            text = placed
    return labelled(label, text, level, paths=places)


def _entry(
    finding: Finding, level: Level, release: Release, claims: Sequence[str] = ()
) -> list[str]:
    """Return one finding: its code and place, its message, and for an error how to see more."""
    label = f"{LEVEL_WORDS[level]}: {finding.code}"
    place, paths = sentences.place_of(finding), [release.source, finding.file or ""]
    if place:
        lines = labelled(f"{label} ", place, level, "    ", [*place.split("  "), *paths])
        lines += wrap(finding.message, "  ", paths=paths)
    else:
        lines = labelled(f"{label} ", finding.message, level, paths=paths)
    command = sentences.command_for(finding, release, claims) if level == "finding" else None
    return [*lines, f"  See it: {escape_controls(command)}"] if command else lines


def _gap_lines(report: Report, verbose: bool) -> Iterator[str]:
    for code, gaps in by_code(report.gap_details).items():
        if code == "nothing-compared" and report.fields is not None:
            continue  # Only values were asked for.
        most = _MANUSCRIPT_EXAMPLES if code in _MANUSCRIPT_CODES else EXAMPLES
        shown = gaps if verbose else gaps[:most]
        for gap in shown:
            yield from _entry(gap, "gap", report.release)
        yield from more_line(len(gaps) - len(shown), code)
        if code == "cells-unchecked" and not (verbose or report.is_partial):
            yield from unchecked_cell_lines(report, EXAMPLES)
    advice = sentences.how_to_supply_logs(report.release)
    if advice and not report.is_partial:
        yield from wrap(advice)


def _conversion_lines(report: Report, verbose: bool) -> Iterator[str]:
    """Yield the notes on a faulty conversion, and count the errors that they explain."""
    for slip, notes in sentences.notes_by_slip(report).items():
        for group in [[note] for note in notes] if verbose else [notes]:
            noun = "condition" if len(group) == 1 else "conditions"
            conditions = f"{noun} {some(note.condition for note in group)}"
            place = f"{slip} in {conditions}" if slip else conditions
            yield from labelled(f"note: {sentences.CONVERSION_CODE} ", place, "gap")
            yield from wrap(group[0].message, "  ")
    explained = list(chain.from_iterable(report.causes.folded.values()))
    if explained and not verbose:
        kinds = "; ".join(describe_kinds(explained))
        errors = count(len(explained), "error")
        yield from wrap(f"{errors} may follow from this: {kinds}. -v lists them.", "  ")


def _error_lines(report: Report, verbose: bool) -> list[str]:
    """Return the errors by code. Without -v, those that only follow from another are folded."""
    followers = dict(overview.folded_errors(report))
    errors = report.findings if verbose else list(followers)
    statements = {
        judged.conclusion.name: judged.conclusion.statement for judged in report.conclusions
    }
    # Whoever has just run `recompute` needs more than the same command again.
    claims = sentences.claims_arguments(report) + (["--trace"] if report.is_partial else [])
    blocks = []
    for code, group in by_code(errors).items():
        lines: list[str] = []
        shown = group if verbose else group[:EXAMPLES]
        for error in shown:
            lines += _entry(error, "finding", report.release, claims)
            if code == "conclusion-fails" and error.conclusion in statements:
                lines += wrap(f"The conclusion: “{clip(statements[error.conclusion], 400)}”", "  ")
            if not verbose and followers[error]:
                broken = count(len(followers[error]), "cross-check")
                lines += wrap(f"It also breaks {broken} (claim-inconsistent). -v shows how.", "  ")
        blocks.append(lines + more_line(len(group) - len(shown), code))
    return paragraphs(*blocks)
