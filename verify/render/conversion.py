"""The notes that open a report whose faults look like an adapter's, and what is folded."""

from collections import Counter
from collections.abc import Iterator

from verify.render.text import colored
from verify.terms.findings import Finding
from verify.terms.phrases import count, shown, some
from verify.verdict.report import Report

CODE = "likely-conversion"


def notes_by_slip(report: Report) -> dict[str, list[Finding]]:
    """One adapter makes every condition, so each slip is told once."""
    by_slip: dict[str, list[Finding]] = {}
    for note in report.notes:
        if note.code == CODE:
            by_slip.setdefault(note.slip or "", []).append(note)
    return by_slip


def conversion_lines(report: Report, verbose: bool) -> Iterator[str]:
    for slip, notes in notes_by_slip(report).items():
        for group in [[note] for note in notes] if verbose else [notes]:
            noun = "condition" if len(group) == 1 else "conditions"
            place = f"{slip} in " if slip else ""
            place += f"{noun} {some(note.condition for note in group)}"
            yield ""
            yield f"{colored('unchecked', f'note: {CODE}')}  {place}"
            yield f"  {shown(group[0].message)}"
    codes = Counter(each.code for found in report.causes.folded.values() for each in found)
    if codes and not verbose:
        kinds = some(f"{times:,} {code}" for code, times in codes.most_common())
        yield f"  {count(codes.total(), 'finding')} may follow from it ({kinds}); -v lists them."


def unfolded(report: Report, verbose: bool) -> list[Finding]:
    folded = {id(each) for found in report.causes.folded.values() for each in found}
    return [finding for finding in report.findings if verbose or id(finding) not in folded]
