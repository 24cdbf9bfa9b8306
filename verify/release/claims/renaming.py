"""`--map`: the conditions of given claims, under the names that the release has for them."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from recipes.grammar.options import nearest
from verify.release.claims.claim import Claim
from verify.release.design import Design
from verify.terms.errors import VerifyError


class Renaming:
    def __init__(
        self, names: Mapping[str, str], theirs: Collection[str], ours: Collection[str]
    ) -> None:
        for side, given, known in (("claims", names, theirs), ("logs", names.values(), ours)):
            if unknown := [name for name in given if name not in known]:
                hint = f"The claims' name goes before the =. {nearest(unknown[0], known)}"
                raise VerifyError(f"--map: the {side} have no condition {unknown[0]!r}. {hint}")
        if twice := [name for name, times in Counter(names.values()).items() if times > 1]:
            raise VerifyError(f"--map: {twice[0]} cannot stand for two conditions.")
        # Once the release's B stands for their A, it no longer stands for their B.
        self._names = {name: f"{name} (of the claims)" for name in names.values()} | dict(names)

    def claim(self, claim: Claim) -> Claim:
        if claim.quantity is None:
            return claim
        of = claim.quantity.of
        pools = tuple(tuple(self._names.get(name, name) for name in pool) for pool in of.pools)
        return replace(claim, quantity=claim.quantity._replace(of=of._replace(pools=pools)))

    def design(self, design: Design) -> Design:
        conditions = design.conditions.values()
        renamed = (replace(c, name=self._names.get(c.name, c.name)) for c in conditions)
        return replace(design, conditions={each.name: each for each in renamed})
