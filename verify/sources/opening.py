"""Which kind of source the user has named."""

from pathlib import Path

from recipes.options import nearest
from verify.design import DESIGN
from verify.errors import VerifyError
from verify.release import Release
from verify.sources.known import known_releases


def open_source(source: str) -> Release:
    path, known = Path(source), known_releases()
    if source in known and not (path / DESIGN).is_file():
        return Release.from_folder(known[source], source)
    if path.is_dir():
        return Release.from_folder(path, source)
    raise VerifyError(f"There is no release {source!r}. {nearest(source, known)}")
