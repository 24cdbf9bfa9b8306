"""The copy that `fetch --out` makes: of a release, or of the raw files of a source without one."""

import shlex
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from verify.files.folder import leftover
from verify.files.output import copy_files, written_aside
from verify.release.design import DESIGN
from verify.release.opened import Release
from verify.sources.layout import Wish, below, fitting, folders_of, unfit_note
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding
from verify.terms.phrases import quote, some

ADAPTERS = (
    "An adapter turns raw logs into a release: copy one from docs/examples, as "
    "docs/converting.md shows."
)


class NoRelease(VerifyError):
    def __init__(self, message: str, copied: int = 0, notes: Iterable[Finding] = ()) -> None:
        super().__init__(message)
        self.copied, self.notes = copied, list(notes)


def copy_release(release: Release, target: Path) -> None:
    release.guard_output(target)
    if refused := list(release.folder.refused.items()):
        raise VerifyError("{} cannot be copied. {}".format(*refused[0]))
    with written_aside(target) as aside:
        copy_files(release.folder.files, release.folder.files, aside)


def no_release(
    wish: Wish,
    names: Collection[str],
    fetch: Callable[[Collection[str]], Mapping[str, Path]],
    refused: Mapping[str, str] = {},
    notes: Iterable[Finding] = (),
) -> NoRelease:
    """The error to raise, once the files have been copied if that is wanted."""
    lack, out = f"{wish.source} is not a release: it has no {DESIGN}.", wish.access.raw_out
    if not names:
        return NoRelease(f"{lack} It has no {'public file' if wish.is_link else 'file'}.")
    if leftover(wish.source) and not wish.is_link:
        return NoRelease(f"{lack} A run that was stopped left it: repeat that command to finish.")
    if out is None:
        command = shlex.join(["verify-release", "fetch", wish.with_fragment, "--out", "raw"])
        how = f" `{command}` copies its files." if wish.is_link else ""
        return NoRelease(f"{lack} It has {some(names)}.{how} {ADAPTERS}")
    folder, notes = _folder(names, wish), list(notes)
    if wish.fragment and not folder:
        notes.append(unfit_note(wish.fragment))
    inside = below(names, folder)
    taken = {inner: name for inner, name in inside.items() if name not in refused}
    for inner, name in inside.items():
        if name in refused:
            notes.append(Finding("file-ignored", f"It was not copied. {refused[name]}", inner))
    if not taken:
        return NoRelease(f"{lack} Nor can {some(inside)} be copied.")
    paths = fetch(taken.values())
    with written_aside(out) as aside:
        copy_files({inner: paths[name] for inner, name in taken.items()}, taken, aside)
    return NoRelease(lack, len(taken), notes)


def no_release_in(
    wish: Wish, files: Mapping[str, Path], refused: Mapping[str, str] = {}
) -> NoRelease:
    return no_release(wish, [*files, *refused], lambda _: files, refused)


def _folder(names: Collection[str], wish: Wish) -> str:
    fits = fitting(sorted(folders_of(names)), wish.fragment)
    if len(fits) > 1 or (wish.fragment and not fits and not wish.is_link):
        which = f"several folders ({some(fits)})" if fits else "no folder"
        raise VerifyError(f"{quote('#' + wish.fragment)} fits {which} in {wish.source}.")
    return fits[0] if fits else ""
