"""Which cells ask our questions of robustness, and so must not pass for the paper's."""

from verify.inquire.robustness import is_ours
from verify.verdict.cells.cell import Cell


def is_our_cell(cell: Cell) -> bool:
    return cell.claim.quantity is not None and is_ours(cell.claim.quantity)
