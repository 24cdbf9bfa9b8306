"""LaTeX files that were given together: documents, and parts that they may include."""

from collections.abc import Mapping
from pathlib import Path

from verify.release.manuscript.document import Manuscript
from verify.release.manuscript.latex.includes import TOO_LONG
from verify.release.manuscript.latex.macros import Meaning
from verify.release.manuscript.latex.printer import Printer
from verify.release.manuscript.latex.tokens import Source
from verify.release.manuscript.limits import LIMITS
from verify.terms.errors import VerifyError


def read_latex(texts: Mapping[str, str]) -> list[Manuscript]:
    """A file that another includes is read there, and not again by itself."""
    documents = [file for file, text in texts.items() if "\\begin{document}" in text]
    parts = [file for file in texts if file not in documents]

    def read(file: str, known: Mapping[str, Meaning]) -> Printer:
        main = documents[0] if documents and file in parts else file
        return _print(file, texts[file], Path(main).parent, known)

    printers: dict[str, Printer] = {}
    for file in documents + parts:
        if not any(Path(file).resolve() in each.includes.paths for each in printers.values()):
            new = read(file, {})
            printers = {
                name: each
                for name, each in printers.items()
                if Path(name).resolve() not in new.includes.paths
            } | {file: new}
    if len(printers) > 1 and any(file in parts for file in printers):
        # Nothing says where such a part belongs, so the files lend each other their macros.
        lent = {n: m for each in printers.values() for n, m in each.tex.meanings.current.items()}
        printers = {file: read(file, lent) for file in printers}
    return [
        Manuscript(file, *each.page.finish(), unread=(*each.stream.unread, *each.doubts))
        for file, each in printers.items()
    ]


def _print(file: str, text: str, folder: Path, known: Mapping[str, Meaning]) -> Printer:
    if len(text) > LIMITS.latex_bytes:
        raise VerifyError(f"The manuscript {file} cannot be used. {TOO_LONG}")
    printer = Printer(Source(file, Path(file).resolve()), text, folder, known)
    try:
        printer.run()
    except RecursionError:
        raise printer.stream.refusal() from None
    return printer
