"""Holds what a LaTeX file has printed so far, and the groups that are open."""

from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from verify.findings import Finding
from verify.manuscript.document import TextOrigin, as_operator, normalise
from verify.manuscript.latex.macros import UNDECIDED_BRANCH, Expander
from verify.manuscript.latex.siunitx import SiunitxOptions
from verify.manuscript.latex.tables import Tabular
from verify.manuscript.latex.tokens import Spot, Token
from verify.manuscript.latex.vocabulary import Veil
from verify.text import clip


class PrintedText:
    """The text that has been printed so far, and where each character came from."""

    def __init__(self) -> None:
        self._characters: list[str] = []
        self._spots: list[Spot] = []  # of each character

    @property
    def ending(self) -> str:
        """Return the last two characters."""
        return "".join(self._characters[-2:])

    def write(self, text: str, spot: Spot) -> None:
        """Add text. A space after a space is dropped."""
        if text != " " or self._characters[-1:] != [" "]:
            self._characters += text
            self._spots += [spot] * len(text)

    def erase_number(self) -> None:
        """Remove the last number, which has turned out to be a length's factor."""
        for erasable in (" ", "0123456789.", "-−+"):
            while self._characters and self._characters[-1] in erasable:
                self._characters.pop()
                self._spots.pop()

    def finish(self) -> tuple[str, list[TextOrigin]]:
        """Return the whole text, and the origin of each stretch of it."""
        parts: list[str] = []
        places: list[TextOrigin] = []
        start = 0
        pairs = zip(self._spots, self._characters, strict=True)
        for spot, run in groupby(pairs, key=itemgetter(0)):
            places.append(TextOrigin(start, spot.source.name, spot.line, command=spot.command))
            parts.append(normalise("".join(map(itemgetter(1), run))))
            start += len(parts[-1])
        return "".join(parts), places


@dataclass
class TexGroup:
    """What lasts until a closing brace, or the end of an environment."""

    was_math: bool = False
    options: SiunitxOptions = field(default_factory=dict)
    after: str = ""  # printed when it closes
    table: Tabular | None = None
    veil: Veil | None = None
    environment: str = ""  # its name, if the group is one
    is_script: bool = False  # raised or lowered, in a formula


class Output:
    """The text that is being printed, the open groups, and the doubts about what prints."""

    def __init__(self, tex: Expander) -> None:
        self.text = PrintedText()
        self.doubts: dict[Finding, None] = {}  # in order, and each once
        self.is_after_operand = False  # In a formula, a minus is then no sign.
        self._tex = tex
        self._groups = [TexGroup()]

    @property
    def group(self) -> TexGroup:
        """Return the innermost open group."""
        return self._groups[-1]

    @property
    def veil(self) -> Veil | None:
        """Return the veil of the current group, or of its table's column or cell."""
        table = self.group.table
        if self.group.veil or not table:
            return self.group.veil
        return table.column.veil or table.veil

    def start_document(self) -> None:
        """Forget the text and doubts of the preamble, which prints nothing."""
        self.text, self.doubts = PrintedText(), {}

    def write(self, text: str) -> None:
        """Print text, unless it is behind a veil."""
        has_digits = any(map(str.isdigit, text))
        veil = self.veil
        if veil and text.strip():
            if has_digits and veil.doubt:
                self.doubt(veil.doubt)
            self.end_number()
            return
        if has_digits and self._tex.undecided:
            self.doubt(UNDECIDED_BRANCH, self._tex.undecided[-1])
        self.text.write(text, self._tex.stream.spot)

    def write_sign(self, sign: str) -> None:
        """Print a plus or minus in a formula, as an operator if it follows an operand."""
        if self.is_after_operand:
            sign = as_operator(sign, self.text.ending)
        elif self.text.ending.endswith("×"):
            self.write(" ")  # Otherwise it would read as a range, such as 4×−5×.
        self.write(sign)

    def end_number(self) -> None:
        """Separate a number from the next digits. A sign stays with what follows it."""
        if self.text.ending.endswith(tuple("0123456789%")):
            self.text.write(" ", self._tex.stream.spot)

    def doubt(self, message: str, spot: Spot | None = None) -> None:
        """Record that what prints at `spot`, or at the last token taken, cannot be told."""
        spot = spot or self._tex.stream.spot
        self.doubts[spot.unread(clip(message, 300))] = None

    def open_group(self, after: str = "", veil: Veil | None = None) -> None:
        """Begin a group. It keeps the options and the veil of the group around it."""
        group = TexGroup(self._tex.is_math, self.group.options, after, veil=self.veil or veil)
        self._groups.append(group)
        self._tex.meanings.open_group()

    def close_group(self) -> None:
        """End the innermost group. A stray closing brace is ignored."""
        if len(self._groups) > 1:
            group = self._groups.pop()
            self._tex.meanings.close_group()
            self._tex.is_math = group.was_math
            self.is_after_operand |= group.is_script
            self.write(group.after)

    def put_behind(self, veil: Veil, tokens: list[Token]) -> None:
        """Read these tokens next, behind a veil."""
        self._tex.stream.put([*tokens, Token("}")])
        self.open_group(veil=veil)
