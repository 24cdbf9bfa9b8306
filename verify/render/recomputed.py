"""All that `recompute` prints."""

from collections.abc import Iterator

from verify.inquire.recompute.chosen import Recomputed
from verify.inquire.recompute.inquiry import Inquiry
from verify.render.cells import cell_lines, field_lines
from verify.render.conversion import conversion_lines
from verify.render.evidence import events_lines, sensitivity_lines, trace_lines
from verify.render.terminal import basis_lines, closing_lines, fault_lines, heading

_GAMES_A_CELL = 5  # in the traces of several cells


def recomputed_lines(done: Recomputed, inquiry: Inquiry, verbose: bool) -> Iterator[str]:
    report = done.report
    yield from heading(report.release)
    yield from field_lines(report, done.quantity) if done.quantity else cell_lines(report.cells)
    if done.quantity and done.quantity.is_ours:
        yield "The robustness recipes, `baseline` and `truth` are ours, not the paper's."
    most = None if verbose or len(inquiry.traces) == 1 else _GAMES_A_CELL
    for name, quantity in inquiry.subjects.items():
        title = name + (" (provisional)" if name in inquiry.provisional else "")
        if name in inquiry.sensitivities:
            yield from sensitivity_lines(title, quantity, inquiry.sensitivities[name])
        if name in inquiry.traces:
            yield from trace_lines(title, quantity, inquiry.traces[name], report.release, most)
    if inquiry.events_file:
        yield from events_lines(str(inquiry.events_file), inquiry.parts)
    yield ""
    yield from basis_lines(report)
    yield from conversion_lines(report, verbose)
    yield from fault_lines(report, verbose)
    yield from closing_lines(report)
