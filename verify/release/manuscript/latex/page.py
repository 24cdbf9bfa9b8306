"""The text that has been printed so far, and where each part of it came from."""

from itertools import groupby
from operator import itemgetter

from verify.release.manuscript.document import Place, mark_superscripts
from verify.release.manuscript.latex.tokens import Spot


class Page:
    def __init__(self) -> None:
        self._characters: list[str] = []
        self._spots: list[Spot] = []  # of each character

    def write(self, text: str, spot: Spot) -> None:
        if text != " " or self._characters[-1:] != [" "]:
            self._characters += text
            self._spots += [spot] * len(text)

    def end_number(self, spot: Spot) -> None:
        """Parts it from the next digits. A sign stays with what follows."""
        if self._characters and self._characters[-1] in "0123456789%":
            self.write(" ", spot)

    def erase_number(self) -> None:
        """It has turned out to be the factor of a length."""
        for erasable in (" ", "0123456789.", "-−+"):
            while self._characters and self._characters[-1] in erasable:
                self._characters.pop()
                self._spots.pop()

    def finish(self) -> tuple[str, list[Place]]:
        parts: list[str] = []
        places: list[Place] = []
        start = 0
        pairs = zip(self._spots, self._characters, strict=True)
        for (source, line), run in groupby(pairs, key=itemgetter(0)):
            places.append(Place(start, source.name, line))
            parts.append(mark_superscripts("".join(map(itemgetter(1), run))))
            start += len(parts[-1])
        return "".join(parts), places
