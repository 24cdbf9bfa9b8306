"""All that `recompute` prints."""

from collections.abc import Iterator

from verify.recomputing import Recomputed
from verify.render.cells import cell_lines, field_lines
from verify.render.terminal import basis_lines, closing_lines, heading


def recomputed_lines(done: Recomputed, verbose: bool) -> Iterator[str]:
    report = done.report
    yield from heading(report.release)
    yield from field_lines(report, done.quantity) if done.quantity else cell_lines(report.cells)
    yield ""
    yield from basis_lines(report)
    yield from closing_lines(report, verbose)
