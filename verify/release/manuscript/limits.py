"""The limits on a manuscript, which is untrusted."""

from dataclasses import dataclass

from verify.terms.limits import GIB, MIB


@dataclass(frozen=True)
class Limits:
    latex_bytes: int = 4 * MIB  # of a manuscript with all that it includes
    include_depth: int = 50
    expansion: int = 500_000  # tokens that macros may add, and ten more for each of the source's
    pdf_pages: int = 1_000
    page_glyphs: int = 100_000
    pdf_seconds: int = 10  # and half a second more for each page that has been read
    pdf_memory: int = GIB


LIMITS = Limits()
