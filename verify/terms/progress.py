"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]  # what is being done, how much, out of how much


def no_progress(task: str, done: int, total: int | None) -> None:
    pass
