"""The claims that a user names."""

from collections.abc import Iterable

from recipes.grammar.options import nearest
from verify.release.claims.claim import Claim
from verify.release.claims.ledger import Ledger
from verify.terms.errors import VerifyError


def select_claims(ledger: Ledger, names: Iterable[str]) -> tuple[Claim, ...]:
    """A cell's name takes that cell. Any other, or one ending in `/`, takes all under it."""
    cells = {claim.row.cell for claim in ledger.claims}
    chosen: set[str] = set()
    for name in names:
        prefix = name.rstrip("/") + "/"
        found = {name} & cells or {cell for cell in cells if f"{cell}/".startswith(prefix)}
        if not found:
            known = [claim.row.cell for claim in ledger.claims]
            known += [cell.partition("/")[0] for cell in known]
            unread = "".join(f" {each.file}: {each.message}" for each in ledger.findings)
            raise VerifyError(f"There is no cell {name!r}. {nearest(name, known)}{unread}")
        chosen |= found
    return tuple(claim for claim in ledger.claims if claim.row.cell in chosen)
