"""How a source may be reached."""

from typing import NamedTuple

from verify.terms.limits import LIMITS
from verify.terms.progress import Progress, no_progress


class Access(NamedTuple):
    refresh: bool = False
    offline: bool = False
    max_size: int = LIMITS.unpacked_bytes
    progress: Progress = no_progress
