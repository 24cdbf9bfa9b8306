"""Works out what each token of a LaTeX file puts on the page."""

import re
from collections.abc import Mapping
from pathlib import Path

from verify.manuscript.document import BULLET, GAP, PARAGRAPH, RAISED
from verify.manuscript.latex import hiding, siunitx, vocabulary
from verify.manuscript.latex.arguments import (
    skip_arguments,
    skip_length,
    skip_settings,
    take_arguments,
    take_groups,
)
from verify.manuscript.latex.definitions import DEFINITIONS
from verify.manuscript.latex.hiding import Hiding
from verify.manuscript.latex.includes import Includes
from verify.manuscript.latex.macros import Expander, Macro, Meaning
from verify.manuscript.latex.output import Output
from verify.manuscript.latex.tables import count_in, read_columns
from verify.manuscript.latex.tokens import Inclusion, Stream, Token, as_tokens, braced, to_text

_LONE_SIGN = re.compile(r"[-+]?\}")  # The braces of x{-}1 only narrow the spaces.
_DASHES = {1: "-", 2: "–", 3: "—"}


class Printer:
    """Reads one main file, with all that it includes, into `output`."""

    def __init__(self, source: Inclusion, text: str, folder: Path, known: Mapping[str, Meaning]):
        self.stream = Stream(source)
        self.tex = Expander(self.stream, {**hiding.PREDEFINED, **known})
        self.includes = Includes(self.stream, folder, len(text))
        self.output = Output(self.tex)
        self._hiding = Hiding(self.tex, self.output)
        self._is_display = False  # between $$ and $$
        self._title: list[Token] = []
        self._documents = 0  # A subfile has one of its own.
        self._only: list[str] | None = None  # \includeonly
        self.stream.open(text, source, is_new=True)

    def run(self) -> None:
        """Read to the end of the document."""
        while text := self.tex.peek():
            if text in "0123456789+-−.,":
                self._number_in_column()
            text = self.tex.take()
            if len(text) > 1:
                if text == "\\end" and self._ends_document():
                    return
                self._command(text)
            else:
                self._character(text)

    def _enter_argument(self, is_math: bool, before: str = "", after: str = "") -> None:
        """Open a group for the next argument, with text to print around it."""
        if not self.stream.accept("{"):
            self.tex.peek()
            self.stream.put([*self.stream.argument(), Token("}")])
        self.output.write(before)
        self.output.open_group(after)
        if is_math and not self.tex.is_math:
            self.output.is_after_operand = False
        self.tex.is_math = is_math

    def _character(self, text: str) -> None:
        stream, tex = self.stream, self.tex
        match text:
            case "{":
                self.output.open_group()
                if not _LONE_SIGN.match(stream.preview(2)):
                    self.output.is_after_operand = False
            case "}":
                self.output.close_group()
                has_next_argument = stream.peek() == "{" and stream.peek(1) not in ",.}"
                if has_next_argument and self.output.text.ending[-1:].isalnum():
                    self.output.write(" ")  # as between the two parts of \frac
            case "$":
                if stream.peek() == "$" and (self._is_display or not tex.is_math):
                    stream.take()
                    self._is_display = not tex.is_math
                    self.output.write(" ")
                tex.is_math = not tex.is_math
                self.output.is_after_operand = False
            case "^" | "_" if tex.is_math:
                self._enter_argument(True, RAISED if text == "^" else "_", " ")
                self.output.group.is_script = True
                self.output.is_after_operand = False
            case "&":
                self._next_cell()
            case "-" | "−" | "+" if tex.is_math:
                self.output.write_sign(text.replace("-", "−"))
            case "-":
                hyphens = 1
                while hyphens < 3 and stream.peek() == "-":
                    hyphens += len(stream.take().text)
                self.output.write(_DASHES[hyphens])
            case "," if tex.is_math and stream.peek() != "}":
                self.output.write(", " if stream.peek() == " " else ",")
            case " " if tex.is_math:
                pass
            case _:
                self.output.write(vocabulary.SYMBOLS.get(text, text))
        is_neutral = text in "{}|~$^_" or (text == " " and tex.is_math)
        if not is_neutral:
            self.output.is_after_operand = text.isalnum() or text in ")]'!"

    def _command(self, name: str) -> None:
        stream, tex = self.stream, self.tex
        self._track_operand(name)
        if self._hiding.carry_out(name):
            return
        if name in vocabulary.SYMBOLS:
            self.output.write(vocabulary.SYMBOLS[name])
        elif name in DEFINITIONS:
            DEFINITIONS[name](tex)
        elif name == "\\hbox" and stream.peek() in ("t", "s"):  # to, or spread, a length
            skip_length(tex)
        elif name in vocabulary.TEXT_BOXES or name == "\\ensuremath":
            self._enter_argument(is_math=name == "\\ensuremath")
        elif name in vocabulary.HEADINGS:
            skip_arguments(stream, "so")
            self._enter_argument(False, " ", " ")
        elif name == "\\documentclass" and self._documents:
            stream.until("\\begin", "{", *"document", "}")
            self._documents += 1
        elif name in vocabulary.UNPRINTED:
            self.output.end_number()
            skip_arguments(stream, vocabulary.UNPRINTED[name])
        elif name in vocabulary.REFERENCES:
            skip_arguments(stream, "soom")
            self.output.write("[?]")
        elif name in siunitx.COMMANDS:
            self._quantity(*siunitx.COMMANDS[name])
        elif name in vocabulary.LENGTHS or name in vocabulary.TAKE_LENGTH:
            is_register = name in vocabulary.LENGTHS
            has_value = skip_length(tex, needs_unit=is_register)
            if is_register and not (has_value or self.output.veil):
                self.output.text.erase_number()
            self.output.end_number()
        elif not (self._inclusion(name) or self._structure(name)):
            self._other_command(name)

    def _other_command(self, name: str) -> None:
        """Read on after a command that no rule covers, and mark arguments that it may not print."""
        stream = self.stream
        skip_settings(stream)
        if stream.peek() != "{":
            self.output.write(" ")
        elif hiding.CHOICE.fullmatch(name):
            self.tex.put_undecided(take_arguments(stream))
            return
        else:
            self.output.end_number()
        is_unknown = name[1].isalpha() and name not in vocabulary.PRINTING
        arguments = take_groups(stream) if is_unknown else []
        if arguments:
            stream.put([Token("\\relax", stream.spot)])  # The rest of a macro's body is not marked.
            stream.put_unsure(arguments, name)

    def _track_operand(self, name: str) -> None:
        """Note whether a minus after this command would follow an operand."""
        prints_nothing = vocabulary.SYMBOLS.get(name) == "" or name in vocabulary.UNPRINTED
        if name in vocabulary.OPERANDS:
            self.output.is_after_operand = True
        elif not (prints_nothing or name in vocabulary.NEUTRAL):
            self.output.is_after_operand = False

    def _inclusion(self, name: str) -> bool:
        """Carry out a command that concerns other files. Return False for any other."""
        stream, tex = self.stream, self.tex
        match name:
            case "\\input" | "\\@input" | "\\@@input" | "\\include" | "\\subfile":
                file = self._file_name()
                if name != "\\include" or self._only is None or file in self._only:
                    self.includes.follow(file, is_optional=stream.spot.source.is_package)
            case "\\import" | "\\subimport":
                self.includes.follow(str(Path(tex.word(), tex.word())))
            case "\\IfFileExists" | "\\InputIfFileExists":
                file, present, absent = tex.word(), stream.argument(), stream.argument()
                if name == "\\InputIfFileExists":
                    present += as_tokens("\\input", "{", *file, "}")
                stream.put(present if self.includes.exists(file) else absent)
            case "\\usepackage" | "\\RequirePackage":
                options = to_text(stream.optional() or [])
                for package in reversed(self._names()):
                    self._hiding.packages.add(package)
                    if package == "siunitx":
                        self._set_options(options)
                    self.includes.follow_package(package)
            case "\\includeonly":
                self._only = self._names()
            case "\\endinput":
                stream.close()
            case _:
                return False
        return True

    def _names(self) -> list[str]:
        """Take an argument that lists names, separated by commas."""
        return [name.strip() for name in self.tex.word().split(",")]

    def _file_name(self) -> str:
        """Take the name of a file, which needs no braces after `\\input`."""
        self.stream.accept(" ")
        if self.tex.peek() == "{":
            return self.tex.word().strip('"')
        name = []
        while len(text := self.tex.peek()) == 1 and text not in " }":
            name.append(self.tex.take())
        return "".join(name)

    def _structure(self, name: str) -> bool:
        """Carry out a command that shapes the text. Return False for any other."""
        stream, tex, table = self.stream, self.tex, self.output.group.table
        match name:
            case "\\begin":
                self._begin(tex.word())
            case "\\end":
                ending = f"\\end{tex.word()}"
                stream.put(as_tokens("\\endgroup"))
                if isinstance(tex.meanings.of(ending), Macro):
                    stream.put(as_tokens(ending))
            case "\\begingroup" | "\\bgroup":
                self.output.open_group()
            case "\\endgroup" | "\\egroup":
                self.output.close_group()
            case "\\(" | "\\[" | "\\)" | "\\]":
                tex.is_math = name in ("\\(", "\\[")
                self.output.write(" " if name in ("\\[", "\\]") else "")
            case "\\par":
                tex.is_math = False
                self.output.write(GAP if table else PARAGRAPH)
            case "\\item":
                self.output.write(PARAGRAPH + BULLET)
            case "\\\\" | "\\tabularnewline" | "\\cr":
                stream.accept("*")
                skip_settings(stream, "[")
                self.output.write(GAP if table else PARAGRAPH)
                if table:
                    table.move_to(0)
            case "\\multicolumn":
                self._span_columns()
            case "\\textsuperscript" | "\\tnote":
                self._enter_argument(False, RAISED, " ")
            case "\\footnote" | "\\footnotetext" | "\\thanks" | "\\textsubscript":
                stream.optional()
                self._enter_argument(False, " (", ") ")
            case "\\title" | "\\subtitle" | "\\abstract" if not self._documents:
                stream.optional()
                self._title += [*stream.argument(), Token("\\par")]
            case "\\advance":
                stream.argument()
                skip_length(tex)
            case "\\sisetup":
                self._set_options(tex.word())
            case "\\PackageError":
                stream.argument()  # the package's name
                self._report_error()
                stream.argument()  # its advice
            case "\\errmessage":
                self._report_error()
            case "\\result":
                self.output.doubt(
                    f"\\result{{{tex.word()}}} has no value. No file of macros is included."
                )
            case _:
                return False
        return True

    def _report_error(self) -> None:
        """Take the message of an error that the manuscript raises, and report it."""
        message = self.tex.word().removesuffix(".")
        self.output.doubt(f"LaTeX would stop with an error: {message}.")

    def _span_columns(self) -> None:
        """Carry out `\\multicolumn`, whose own format replaces that of its columns."""
        spanned, own = count_in(self.tex.word()), read_columns(self.tex)
        row = self.output.group
        if row.table:
            row.table.move_to(row.table.index + max(spanned, 1) - 1)
        self._enter_argument(self.tex.is_math)
        self.output.group.table = own
        self.output.group.veil = row.veil

    def _begin(self, name: str) -> None:
        """Begin an environment, and take those of its arguments that print nothing."""
        stream, tex = self.stream, self.tex
        if name == "document":
            self._documents += 1
            if self._documents == 1:
                self.output.start_document()
                tex.is_math = False
                tex.forget_conditionals()
                stream.put(self._title)
            return
        self.output.write(PARAGRAPH)
        self.output.open_group(after=PARAGRAPH)
        self.output.group.environment = name
        if tex.meanings.of(f"\\{name}") != f"\\{name}":
            stream.put(as_tokens(f"\\{name}"))
        elif name in vocabulary.ENVIRONMENTS:
            signature = vocabulary.ENVIRONMENTS[name]
            skip_arguments(stream, signature.removesuffix("c"))
            if signature.endswith("c"):
                tex.is_math = name == "array"
                self._hiding.note_column_colours()
                self.output.group.table = read_columns(tex)
        elif not self._hiding.begin(name):
            skip_settings(stream)
        tex.is_math |= name.removesuffix("*") in vocabulary.FORMULAS

    def _ends_document(self) -> bool:
        """Tell whether the `\\end` that was just taken ends the outermost document."""
        if self.stream.preview(len("{document}")) != "{document}":
            return False
        self._documents -= 1
        return self._documents <= 0

    def _next_cell(self) -> None:
        table = self.output.group.table
        self.output.write(table.column.after if table else GAP)
        if table:
            if table.column.after != GAP:
                self.stream.accept(" ")
            table.move_to(table.index + 1)

    def _set_options(self, text: str) -> None:
        self.output.group.options = siunitx.with_options(self.output.group.options, text)

    def _quantity(self, numbers: int, has_unit: bool) -> None:
        """Take the arguments of a siunitx command, and put back what it prints."""
        stream, tex = self.stream, self.tex
        given = to_text(tex.expanded(stream.optional() or []))
        options = siunitx.with_options(self.output.group.options, given)
        arguments = [tex.expanded(stream.argument()) for _ in range(numbers)]
        number_spot = stream.spot
        unit: list[Token] = []
        if has_unit:
            stream.optional()
            unit = [*as_tokens("\\,"), *stream.argument()]
        printed: list[Token] = []
        for argument in arguments:
            for number in siunitx.typeset_argument(argument, options):
                printed += [*as_tokens(";", "\\ "), *number, *unit]
        stream.spot = number_spot  # The digits stand there, and not where the unit does.
        self.output.end_number()
        printed = braced(printed[2:], "\\mbox")  # without the first separator
        if options.get("evaluate-expression") == "true":
            self.output.put_behind(vocabulary.doubtful("this calculation"), printed)
        else:
            stream.put(printed)

    def _number_in_column(self) -> None:
        """In an S column, replace the next number with what siunitx prints for it."""
        group = self.output.group
        table = group.table
        if not table or table.has_number or table.column.options is None:
            return
        taken = []
        while self.tex.peek() in siunitx.NUMBER_TOKENS:
            taken.append(self.stream.take())
        options = siunitx.with_options(group.options, table.column.options)
        # A bracket or a letter that follows the number is no part of it.
        for end in range(min(len(taken), 99), 0, -1):
            printed = siunitx.typeset(to_text(taken[:end]), options)
            if printed:
                taken[:end] = as_tokens(*printed, " ")
                break
        table.has_number = True
        self.stream.put(taken)
