"""A condition's logs, read again after the check. What cannot be read has its own finding."""

from collections.abc import Iterator
from contextlib import suppress

from verify.files.lines import read_lines
from verify.files.text import Unreadable
from verify.release.opened import Release


def lines_of(release: Release, condition: str) -> Iterator[tuple[str, int, bytes]]:
    for file in release.design.conditions[condition].logs:
        if file in release.folder.files:
            with suppress(Unreadable):
                for number, line in read_lines(release.folder.files[file], release.max_size, False):
                    yield file, number, line
