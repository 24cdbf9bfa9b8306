"""Where the schemas and the known releases are: inside `verify/` in a wheel, else beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_HOME = _PACKAGE if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent

SCHEMAS = _HOME / "schemas"
MANIFESTS = _HOME / "manifests"
