"""Several files of given claims as one, in which a later cell takes an earlier one's place."""

from collections.abc import Sequence

from verify.release.claims.claim import Claim
from verify.release.claims.printed import plain_word
from verify.terms.findings import Finding


def merge_claims(files: Sequence[Sequence[Claim]]) -> tuple[tuple[Claim, ...], tuple[Finding, ...]]:
    """The claims, and a reservation for each printed one that was replaced by another."""
    by_cell: dict[str, list[Claim]] = {}
    replaced: dict[str, Finding] = {}
    for claims in files:
        in_file: dict[str, list[Claim]] = {}
        for claim in claims:
            in_file.setdefault(claim.row.cell, []).append(claim)
        for cell, (later, *repeats) in in_file.items():
            earlier = by_cell.get(cell, [later])[0]
            if not later.row.printed and _quantity_of(later) == _quantity_of(earlier):
                later = earlier  # A form that is not filled in erases nothing.
            elif reservation := _replacement(earlier, later):
                replaced.setdefault(cell, reservation)
            by_cell[cell] = [later, *repeats]
    return tuple(claim for each in by_cell.values() for claim in each), tuple(replaced.values())


def _quantity_of(claim: Claim) -> object:
    return claim.quantity.without_idle_readings() if claim.quantity else claim.problem


def _replacement(earlier: Claim, later: Claim) -> Finding | None:
    def value_of(claim: Claim) -> object:
        number = claim.number
        return (number.range, number.relation) if number else plain_word(claim.row.printed)

    if not earlier.is_printed:
        return None
    if _quantity_of(later) != _quantity_of(earlier):
        change = "another quantity"
    elif value_of(later) != value_of(earlier):
        change = later.row.printed
    else:
        return None
    was = f"{earlier.row.printed} of {earlier.row.file}:{earlier.row.line}"
    return later.finding("replaced-claim", f"It puts {change} in place of the {was}.")
