"""Places in the page, by name, so that a link outlives a corrected release."""

from collections import Counter
from urllib.parse import quote

from verify.terms.phrases import shown


class Anchors:
    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def new(self, *parts: object) -> str:
        """A name that is given again gets `;2`, which no name's own anchor can hold."""
        anchor = anchor_of(*parts)
        self._uses[anchor] += 1
        return anchor if self._uses[anchor] == 1 else f"{anchor};{self._uses[anchor]}"


def anchor_of(*parts: object) -> str:
    """Of the first thing with this name. It serves both as an id and in an address."""
    return quote("-".join(shown(part) for part in parts if part), safe="/+=:,@")
