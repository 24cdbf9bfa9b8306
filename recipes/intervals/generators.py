"""The two streams of draws that a release may declare. Drawing in blocks changes neither."""

import random
from collections.abc import Callable

import numpy as np

from recipes.intervals import Numbers

Draw = Callable[[int, int], Numbers]  # (n, count) → the next `count` integers below n


def numpy_pcg64(seed: int) -> Draw:
    generator = np.random.default_rng(seed)
    return lambda n, count: generator.integers(0, n, size=count)


def python_random(seed: int) -> Draw:
    """`random.Random(seed).randrange(n)`, many at a time.

    `randrange` takes the top `n.bit_length()` bits of a 32-bit word, and tries the next word
    if that gives n or more. `randbytes` gives the same words, in order.
    """
    generator = random.Random(seed)
    unused: Numbers = np.empty(0, dtype="<u4")

    def draw(n: int, count: int) -> Numbers:
        nonlocal unused
        while True:
            values = unused >> (32 - n.bit_length())
            accepted = np.flatnonzero(values < n)[:count]
            if len(accepted) == count:
                unused = unused[accepted[-1] + 1 :]
                drawn: Numbers = values[accepted].astype(np.int64)
                return drawn
            words = ((count - len(accepted)) << n.bit_length()) // n + 1024
            unused = np.append(unused, np.frombuffer(generator.randbytes(4 * words), dtype="<u4"))

    return draw


GENERATORS: dict[str, Callable[[int], Draw]] = {
    "numpy-pcg64": numpy_pcg64,
    "python-random": python_random,
}
