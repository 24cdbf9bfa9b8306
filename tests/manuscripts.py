"""Small manuscripts, and what the kit finds in them. No test needs TeX."""

import zlib

from tests.builders import saved
from verify.manuscript.opening import read_manuscripts
from verify.release.claims import COLUMNS, ClaimRow, parse_claim
from verify.verdict.cells import Cell
from verify.verdict.manuscript import find_in_manuscript


def latex(body, preamble=""):
    """Return the source of an article."""
    return (
        f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )


def searched(files, numbers="", verdict="stated"):
    """Search the files for these numbers. Each is a cell with this verdict, named after itself."""
    blank = {**dict.fromkeys(COLUMNS, ""), "file": "claims.csv", "line": 2, "recipe": "stated"}
    rows = [ClaimRow(**blank | {"cell": number, "printed": number}) for number in numbers.split()]
    cells = [Cell(parse_claim(row, {}, None), verdict) for row in rows]
    return find_in_manuscript(cells, read_manuscripts([str(file) for file in files]))


def faults(file, printed, absent=""):
    """List what is wrong, unless the file prints `printed`, no other decimal, and none `absent`."""
    stage = searched([file], printed)
    wrongly_found = set(absent.split()) - {note.cell for note in searched([file], absent).notes}
    return [found.message for found in (*stage.notes, *stage.gaps)] + sorted(wrongly_found)


def text(words, x=100, y=700, size=10):
    """Return the PDF operators that draw the words in Courier, whose glyphs are 0.6 em wide.

    In a list of words, a number is a space in thousandths of an em.
    """
    parts = [words] if isinstance(words, str) else words
    shown = " ".join(f"({part})" if isinstance(part, str) else str(-part) for part in parts)
    return f"BT /F {size} Tf {x} {y} Td [{shown}] TJ ET\n"


def stream(content, keys=""):
    """Return a PDF stream. Text is compressed, and bytes are taken as they are."""
    data = zlib.compress(content.encode("cp1252")) if isinstance(content, str) else content
    head = f"<< {keys} /Length {len(data)} /Filter /FlateDecode >>\nstream\n"
    return head.encode() + data + b"\nendstream"


def pdf(path, *pages, objects=(), trailer="", font=""):
    """Save a PDF with these pages, which may draw /Image and the `objects` /X0, /X1 and so on.

    The objects are numbered from 5. `trailer` and `font` are further keys for those dictionaries.
    The character \\1 has no text.
    """
    numbers = range(5 + len(objects), 5 + len(objects) + 2 * len(pages), 2)
    named = " ".join(f"/X{n} {5 + n} 0 R" for n in range(len(objects)))
    parts = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{' '.join(f'{n} 0 R' for n in numbers)}] "
        f"/MediaBox [0 0 600 800] /Resources << /Font << /F 3 0 R >> "
        f"/XObject << /Image 4 0 R {named} >> >> >>",
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding {font} >>",
        stream(
            "x", "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8"
        ),
        *objects,
    ]
    for number, page in zip(numbers, pages, strict=True):
        parts += f"<< /Type /Page /Parent 2 0 R /Contents {number + 1} 0 R >>", stream(page)
    data, table = bytearray(b"%PDF-1.4\n"), "0000000000 65535 f \n"
    for number, part in enumerate(parts, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (
            number,
            part.encode() if isinstance(part, str) else part,
        )
    size = len(parts) + 1
    ending = f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(data)}\n%%EOF\n"
    return saved(path, bytes(data) + f"xref\n0 {size}\n{table}{ending}".encode())
