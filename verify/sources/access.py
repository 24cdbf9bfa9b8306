"""How a source may be reached."""

from pathlib import Path
from typing import NamedTuple

from verify.terms.limits import LIMITS
from verify.terms.progress import Progress, no_progress


class Access(NamedTuple):
    refresh: bool = False
    offline: bool = False
    max_size: int = LIMITS.unpacked_bytes
    progress: Progress = no_progress
    raw_out: Path | None = None  # where to copy a source that holds no release
