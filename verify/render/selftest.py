"""All that `selftest` prints."""

from collections.abc import Iterator

from verify.inquire.selftest.faults import KINDS
from verify.inquire.selftest.planting import Fault
from verify.inquire.selftest.trials import Selftest
from verify.render.terminal import EXAMPLES, heading
from verify.render.text import bold, colored, columns
from verify.terms.phrases import count, shown


def selftest_lines(result: Selftest, verbose: bool) -> Iterator[str]:
    yield from heading(result.release)
    yield ""
    rows = []
    for name, kind in KINDS.items():
        planted, caught, located = result.tally(name).values()
        figures = (planted, caught, located, planted - caught) if planted else (0, *["-"] * 3)
        rows.append((name, *figures, kind.about + (" (not tested)" if not planted else "")))
    yield from columns([("kind", "planted", "caught", "located", "unseen", "the change"), *rows])
    for name in KINDS:
        if unseen := [fault for fault in result.unseen if fault.kind == name]:
            yield ""
            yield bold(f"Unseen: {name}")
            yield from (
                f"  {shown(_describe(each))}" for each in unseen[: None if verbose else EXAMPLES]
            )
            if not verbose and len(unseen) > EXAMPLES:
                yield f"  … and {len(unseen) - EXAMPLES:,} more; -v lists them all."
    yield ""
    caught = len(result.trials) - len(result.unseen)
    yield f"{caught:,} of {count(len(result.trials), 'fault')} caught, with seed {result.seed}."
    if result.unseen:
        yield "A release with any one of the unseen changes would have no finding."
    if result.exit_code:
        yield (
            f"{colored('failed')}: a kind that should always be caught went unseen. The release "
            "may declare too little, or the kit may be at fault."
        )


def _describe(fault: Fault) -> str:
    place = f"cell {fault.cell}" if fault.cell else f"game {fault.game}"
    return f"{place}{f', ply {fault.ply}' if fault.ply else ''}: {fault.change}"
