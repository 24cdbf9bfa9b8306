"""A check in under 300 words of Markdown, for an editor who has never seen the kit."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from verify.findings import Finding, VerifyError
from verify.render import overview, sentences
from verify.render.kinds import describe_kinds
from verify.render.public import Public
from verify.text import clip, count, escape_controls
from verify.verdict.cells import Cell
from verify.verdict.conclusions import Judged
from verify.verdict.report import Report
from verify.version import VERSION

WORD_LIMIT = 300

_PAPER = "arXiv:2609.22478"
_OURS = "the kit's and not the paper's"
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "@": "&#64;", "$": "&#36;"}
# The last two would make a link of a bare address.
_MARKUP = re.compile(r"[<>&@$\\`*_\[\]|~]|:(?=//)|(?<=www)\.", re.IGNORECASE)


class _Room(NamedTuple):
    """How much one version of the statement says. What it has no room for is counted."""

    sound_conclusions: bool = True  # Quote the main conclusions that do not fail.
    caveats: bool = True
    failing_conclusions: int = 3
    wrong_numbers: int = 3
    kinds: int = 99  # of errors, of what was not checked, and of warnings
    details: bool = True  # Give every stage, the first error's place and the readings.


_FULL = _Room()
_BRIEF = _FULL._replace(sound_conclusions=False, caveats=False)
_VERSIONS = [
    _FULL,
    _FULL._replace(sound_conclusions=False),
    _BRIEF,
    _BRIEF._replace(failing_conclusions=1, wrong_numbers=2),
    _BRIEF._replace(failing_conclusions=0, wrong_numbers=1, kinds=4),
    _BRIEF._replace(failing_conclusions=0, wrong_numbers=1, kinds=2, details=False),
    _BRIEF._replace(failing_conclusions=0, wrong_numbers=0, kinds=1, details=False),
]


def today() -> date:
    """Return the date in UTC, or that of SOURCE_DATE_EPOCH (reproducible-builds.org/specs)."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return datetime.now(UTC).date()
    try:
        return datetime.fromtimestamp(int(epoch), UTC).date()
    except (ValueError, OverflowError, OSError):
        message = f"SOURCE_DATE_EPOCH takes whole seconds since 1970, not {clip(epoch, 40)!r}."
        raise VerifyError(message) from None


def write_statement(report: Report, public: Public, day: date) -> str:
    """Return the fullest version of the statement that stays under `WORD_LIMIT`."""
    for room in _VERSIONS:
        parts = [
            _opening(report, public),
            _stages(report, room),
            *_errors(report, room),
            *_main_conclusions(report, room),
            _limits(report, public, room),
            _closing(report, public, day),
        ]
        text = "\n\n".join(filter(None, parts))
        if len(text.split()) < WORD_LIMIT:
            break
    return f"{text}\n"


def _opening(report: Report, public: Public) -> str:
    design, ledger = report.release.design, report.stages.ledger
    is_named = report.release.short_name is None and public.release.source != design.name
    source = f" ({_code(public.release.source)})" if is_named else ""
    data = ", on **simulated data** that no language model produced" if design.simulated else ""
    said = [
        f"The verdict on {_code(clip(design.name, 60))}{source} is **{report.verdict}**{data}.",
        overview.verdict_meaning(report),
        "The checker, verify-release, replays a study's logged games and recomputes its printed "
        "numbers without the authors' code.",
    ]
    if any(cell.claim.origin == "paper" for cell in report.cells):
        said.append(f"The numbers are those of {_PAPER}.")
    if ledger.is_given:
        said.append("The numbers were given to the check, in place of the release's own.")
    if ledger.conclusion_rows.are_added:
        said.append("Conclusions were added to the check, beside any of the release's own.")
    ours = sum(cell.is_ours for cell in report.cells)
    if ours:
        said.append(f"Tests of robustness, {_OURS}, make up {count(ours, 'number')}.")
    return " ".join(said)


def _stages(report: Report, room: _Room) -> str:
    lines = []
    for status, name, text in overview.stage_lines(report):
        if room.details or (status != "ok" and name in ("games", "numbers", "conclusions")):
            lines.append(f"- {name.capitalize()}: {_text(text)}.")
    return "\n".join(lines)


def _errors(report: Report, room: _Room) -> Iterator[str]:
    if not report.findings:
        return
    said = [f"**Errors:** {_kinds(report.findings, room)}."]
    if sentences.notes_by_slip(report):
        said.append("Some may come from converting the logs, and not from their authors.")
    for cause in sentences.headline_causes(report)[:1]:
        share = f"{cause.accounts_for:,} of {cause.out_of:,}"
        reading = _text(sentences.reading_sentence(cause.reading))
        said.append(f"One difference of method would explain {share}: {reading}")
    yield " ".join(said)
    wrong = sorted((cell for cell in report.cells if cell.verdict == "mismatch"), key=_weight)
    lines = [_wrong_number(cell, report, room) for cell in wrong[: room.wrong_numbers]]
    if 0 < len(lines) < len(wrong):
        lines.append(f"- The full report lists the other {len(wrong) - len(lines):,}.")
    in_files = [error for error in report.findings if error.file and not error.cell]
    if in_files and room.details:
        lines.insert(0, _first_place(in_files[0]))
    yield "\n".join(lines)


def _first_place(error: Finding) -> str:
    game = f", in the game {_code(clip(error.game, 60))}" if error.game else ""
    return f"- The first is in {_code(clip(str(error.file), 60))}{game}."


def _weight(cell: Cell) -> tuple[bool, bool, float]:
    """Sort first what changes a conclusion, then a sign or label, then what is furthest off."""
    return not cell.conclusions, not cell.changes, -(cell.last_places or 0)


def _wrong_number(cell: Cell, report: Report, room: _Room) -> str:
    where = f" ({_text(clip(cell.claim.row.where, 40))})" if cell.claim.row.where else ""
    printed, computed = _text(clip(cell.printed, 30)), _text(cell.as_in_paper(cell.computed))
    line = (
        f"- {_code(clip(cell.cell, 60))}{where} is printed as {printed}. The logs give {computed}."
    )
    changed = [
        judged for judged in report.conclusions if judged.conclusion.name in cell.conclusions
    ]
    if len(changed) == 1 and not changed[0].is_at_fault and room.failing_conclusions:
        return f"{line} This changes the conclusion {_quoted(changed[0])}"
    if cell.conclusions:
        return f"{line} This changes {count(len(cell.conclusions), 'conclusion')}."
    return f"{line} Alone, this changes no conclusion." if report.conclusions else line


def _main_conclusions(report: Report, room: _Room) -> Iterator[str]:
    """Quote the conclusions that fail, and if there is room the other main ones."""
    ranked = sorted(report.conclusions, key=lambda judged: judged.conclusion.rank)
    failing = [judged for judged in ranked if judged.is_at_fault]
    if failing and room.failing_conclusions:
        shown = failing[: room.failing_conclusions]
        title = "Conclusions that fail" if shown == failing else "Among the conclusions that fail"
        yield f"{title}:\n\n" + _quoted_list(shown)
    main = [judged for judged in ranked if judged.conclusion.rank == "main"]
    if main and not room.sound_conclusions:
        yield f"Main conclusions: {sentences.describe_standing(main)}."
        return
    alike: dict[tuple[str, str], list[Judged]] = {}
    for judged in main:
        if not (judged.is_at_fault or judged.problem):
            alike.setdefault((judged.printed, judged.recomputed), []).append(judged)
    for group in alike.values():
        yield f"Main conclusions ({sentences.describe_standing(group)}):\n\n{_quoted_list(group)}"


def _quoted_list(conclusions: Sequence[Judged]) -> str:
    return "\n".join(f"- {_quoted(judged)}" for judged in conclusions)


def _quoted(judged: Judged) -> str:
    doubt = " (its test is uncertain)" if judged.is_uncertain else ""
    is_ours = any(cell.is_ours for pair in judged.pairs for cell in pair.pair.cells)
    ours = f" (a test of robustness, {_OURS})" if is_ours else ""
    return f"“{_text(clip(judged.conclusion.statement, 400))}”{doubt}{ours}"


def _limits(report: Report, public: Public, room: _Room) -> str:
    said = []
    if report.reservations:
        said.append(f"**Warnings** (weak points, not errors): {_kinds(report.reservations, room)}.")
    if report.allowed:
        said.append(
            f"The person who ran the check allowed {', '.join(map(_code, report.allowed))}."
        )
    unchecked = overview.not_checked(report)
    if report.gap_details:
        unchecked.insert(0, _kinds(report.gap_details, room))
    if unchecked:
        said.append(f"**Not checked:** {'; '.join(unchecked)}.")
    if room.details:
        for key, value in report.release.design.readings.items():
            said.append(f"Declared: {_text(sentences.reading_sentence(f'{key}={value}'))}")
    if room.caveats:
        said += [f"Caveat: {_text(public(caveat))}" for caveat in report.caveats]
    elif report.caveats:
        said.append(f"The full report gives {count(len(report.caveats), 'caveat')}.")
    return " ".join(said)


def _closing(report: Report, public: Public, day: date) -> str:
    fingerprint = _code(report.fingerprint) if report.fingerprint else "none"
    return (
        f"Checked on {day.isoformat()} with verify-release {VERSION}. The files' fingerprint is "
        f"{fingerprint}. To repeat the check:\n\n```sh\n{escape_controls(public.command)}\n```"
    )


def _kinds(findings: Sequence[Finding], room: _Room) -> str:
    kinds = describe_kinds(findings)
    if len(kinds) > room.kinds:
        kinds = [*kinds[: room.kinds], count(len(kinds) - room.kinds, "other kind")]
    return "; ".join(kinds)


def _text(text: str) -> str:
    """Escape text so that Markdown shows it as it is."""
    return _MARKUP.sub(lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), escape_controls(text))


def _code(text: str) -> str:
    """Return text as inline code, fenced with more backticks than it holds in a row."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, space = "`" * (longest + 1), " " if longest or not text else ""
    return f"{fence}{space}{escape_controls(text)}{space}{fence}"
