"""A check as it is passed on to others, who must not learn the checker's folders."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from verify.release.known import known_releases
from verify.release.opened import Release


class Public:
    """Call it on a message to leave only the last part of each path that the check was given."""

    def __init__(self, release: Release, paths: Sequence[str], options: Sequence[str]) -> None:
        """`options` repeat the check; `paths` are those of their words that name an input."""
        self._short = {path: _last_part(path) for path in paths}
        if release.short_name:
            self._short[release.source] = _apart_from_known(release.public_source)
        self.release = replace(release, source=self._short.get(release.source, release.source))
        self._options = options
        # A message may also name a file beside an input, such as one that a manuscript includes.
        folders = {str(release.folder.root)}
        for path in map(Path, self._short):
            folders |= {str(each.parent) for each in (path, path.absolute(), path.resolve())}
        self._hidden = {f"{folder}{os.sep}": "" for folder in folders if Path(folder).name}
        self._hidden |= {path: short for path, short in self._short.items() if path != short}
        longest_first = sorted(self._hidden, key=len, reverse=True)
        self._pattern = re.compile(rf"(?<![\w./\\-])(?:{'|'.join(map(_whole, longest_first))})")

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._hidden.get(found[0], ""), text)

    @property
    def command(self) -> str:
        """It repeats the check. Where the fingerprint was not the expected one, it fails again."""
        release = self.release
        unmet = [digest for digest in release.expected if digest != release.fingerprint]
        fingerprint = unmet[0] if unmet else release.fingerprint
        expect = ["--expect", fingerprint] if fingerprint else []
        return release.command("check", *self.words(self._options), *expect)

    def words(self, arguments: Iterable[str]) -> list[str]:
        return [self._short.get(word, word) for word in arguments]


def _whole(path: str) -> str:
    return re.escape(path) + ("" if path.endswith(os.sep) else r"(?![\w-])")


def _last_part(path: str) -> str:
    if path in known_releases():
        return path
    return _apart_from_known(Path(os.path.abspath(path)).name)  # noqa: PTH100  (follows no link)


def _apart_from_known(name: str) -> str:
    """Or a command would name the built-in release in its place."""
    return f"./{name}" if name in known_releases() else name
