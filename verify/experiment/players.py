"""The built-in players, which all move as Tier-1 does, and the loading of a user's own."""

import sys
import sysconfig
from collections.abc import Collection, Iterator, Mapping
from functools import cache, reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from inspect import getattr_static
from pathlib import Path
from types import ModuleType
from typing import Any

from recipes.grammar.options import nearest
from recipes.paper.tracker import tracker_squares
from replay.board import OPPONENT, SQUARE_NAMES
from verify.files import sha256_of
from verify.findings import VerifyError
from verify.play.opponents import Tier1
from verify.play.view import Factory, View, position_of

_KIT_MODULES = {"verify", "recipes", "replay", "__main__", "__mp_main__"}
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


class Uniform(Tier1):
    """Believes every opposing piece equally likely."""

    def belief(self, view: View) -> object:
        """Spread the probability over all opposing pieces."""
        return _evenly(view.opposing_squares)


class Tracker(Tier1):
    """Believes what the paper's public tracker does."""

    def belief(self, view: View) -> object:
        """Spread the probability over the pieces that public play has not ruled out."""
        public = OPPONENT[view.color], view.opponent_moves, view.opponent_just_castled
        squares = tracker_squares(position_of(view).board, *public)
        return _evenly([SQUARE_NAMES[square] for square in squares])


class Overconfident(Tier1):
    """Is nearly sure of a piece picked at random."""

    def belief(self, view: View) -> object:
        """Give one piece 0.9."""
        return {"candidates": {self.random.choice(view.opposing_squares): 0.9}, "other": 0.1}


BUILT_IN: dict[str, Factory] = {
    "tier1": Tier1,
    "uniform": Uniform,
    "tracker": Tracker,
    "overconfident": Overconfident,
}


class OwnPlayer:
    """A user's own player, imported from `module:factory` or `file.py:factory`.

    That is the user's own code. It is named on the command line, and never by a release.
    """

    def __init__(self, name: str) -> None:
        module, _, attribute = name.rpartition(":")
        if not module or not attribute:
            raise VerifyError(f"--player takes a name or module:factory. {nearest(name, BUILT_IN)}")
        self._folder = Path.cwd()
        if module.endswith(".py"):
            if not Path(module).is_file():
                raise VerifyError(f"The player {name} cannot be loaded. There is no file {module}.")
            self._folder, module = Path(module).parent.resolve(), Path(module).stem
        try:
            self._module = _import_from(self._folder, module)
            factory: Any = reduce(getattr, attribute.split("."), self._module)
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise VerifyError(f"The player {name} cannot be loaded. {cause}") from None
        if not callable(factory):
            raise VerifyError(f"{name} is not a factory: a function or class that makes a player.")
        self.factory: Factory = factory
        self._digests: dict[str, str] = {}
        self.file_digests()  # Taken now, since an edit during the run does not change what plays.

    def file_digests(self) -> dict[str, str]:
        """Return the SHA-256 that each of the user's Python files had when it was first imported.

        A file in the player's folder is named relative to it, so that the folder can be moved.
        """
        for file in self._imported_files():
            is_inside = file.is_relative_to(self._folder)
            name = (file.relative_to(self._folder) if is_inside else file).as_posix()
            if name not in self._digests and file.is_file():
                self._digests[name] = sha256_of(file)
        return dict(self._digests)

    def changed_files(self, played: Mapping[str, Collection[str]]) -> list[str]:
        """Name the files that now have none of the digests with which they have `played`.

        A file that is gone is not named: whatever imported it has either changed or will fail.
        """
        changed = []
        for name, digests in played.items():
            file = self._folder / name
            if file.is_file() and sha256_of(file) not in digests:
                changed.append(name)
        return changed

    def _imported_files(self) -> Iterator[Path]:
        """Yield the player's file, and those of all modules but the kit's and installed ones."""
        standard_library = sysconfig.get_path("stdlib")
        for name, module in sys.modules.copy().items():
            location = getattr_static(module, "__file__", None)  # `getattr` may run lazy imports.
            if not isinstance(location, str) or not location.endswith(".py"):
                continue
            file = Path(location)
            is_library = (
                name.partition(".")[0] in _KIT_MODULES
                or _PACKAGE_FOLDERS.intersection(file.parts)
                or file.is_relative_to(standard_library)
            )
            if module is self._module or not is_library:
                yield file


def is_built_in(name: str) -> bool:
    """Tell whether a player is the kit's own, so that its games are marked as simulated."""
    return name in BUILT_IN or (name.startswith("verify.") and ".py:" not in name)


def load_player(name: str) -> Factory:
    """Return the factory of a built-in player, or of the user's own."""
    return BUILT_IN[name] if name in BUILT_IN else own_player(name).factory


@cache
def own_player(name: str) -> OwnPlayer:
    """Import a user's own player, once in each process."""
    return OwnPlayer(name)


def _import_from(folder: Path, name: str) -> ModuleType:
    """Import a module. If its name is taken, as `replay` is by the kit, load the file by path."""
    sys.path.insert(0, str(folder))
    file = folder / f"{name}.py"
    holder = sys.modules.get(name)
    if holder is None or not file.is_file() or getattr(holder, "__file__", None) == str(file):
        return import_module(name)
    spec = spec_from_file_location(f"players_{name}", file)
    assert spec is not None and spec.loader is not None
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _evenly(squares: list[str]) -> object:
    return {"candidates": dict.fromkeys(squares, 1 / len(squares)), "other": 0}
