"""What `simulate` prints: a condition's outcomes, from the claims that were just written."""

from collections.abc import Iterator
from math import sqrt

from verify.release.claims.ledger import read_ledger
from verify.release.opened import Release
from verify.render.terminal import heading
from verify.terms.phrases import shown


def outcome_lines(release: Release, condition: str) -> Iterator[str]:
    claims = {claim.row.cell: claim for claim in read_ledger(release).claims}

    def printed(table: str, *cells: str) -> list[str]:
        found = (claims.get(f"{table}/{condition}/{cell}") for cell in cells)
        return [claim.row.printed for claim in found if claim]

    yield from heading(release)
    yield "Games {}: won {}, lost {}, drawn {}".format(
        *printed("outcomes", "games", "wins", "losses", "draws")
    )
    [share] = printed("outcomes", "opportunity_rate")
    games = release.design.conditions[condition].games or 0
    low, high = wilson_interval(float(share.removesuffix("%")) / 100, games)
    yield f"An opportunity in {share} of them (95% Wilson interval {low:.1%} to {high:.1%})"
    if rates := printed("format", "well_formed_rate", "move_well_formed_rate"):
        yield "Well-formed: {} of the player's beliefs, {} of its moves".format(*rates)
    if r1 := printed("table1", "r1", "r1/lo", "r1/hi", "r1/label"):
        yield "R1 {} [{}, {}], {}".format(*r1)
    yield shown(f"Next: {release.command('check')}")


def wilson_interval(share: float, games: int, z: float = 1.959964) -> tuple[float, float]:
    """95%, for a share of independent games."""
    centre = share + z**2 / (2 * games)
    reach = z * sqrt(share * (1 - share) / games + z**2 / (4 * games**2))
    scale = 1 + z**2 / games
    return max(0.0, (centre - reach) / scale), (centre + reach) / scale
