"""Draws examples from a Hypothesis strategy, the same ones for the same seed."""

from collections.abc import Iterator
from random import Random
from typing import TypeVar

import hypothesis
from hypothesis.strategies import SearchStrategy

T = TypeVar("T")

_ENTROPY_BYTES = 1_024


def examples(strategy: SearchStrategy[T], random: Random) -> Iterator[T]:
    """Hypothesis draws them from our own random bytes.

    Its usual search leans to small examples and mixes in constants from whatever modules are
    loaded, so one seed would not always give one run.
    """
    drawn: list[T] = []

    @hypothesis.settings(database=None, deadline=None)
    @hypothesis.given(strategy)
    def draw(example: T) -> None:
        drawn.append(example)

    while True:
        draw.hypothesis.fuzz_one_input(random.randbytes(_ENTROPY_BYTES))  # type: ignore[attr-defined]
        if drawn:
            yield drawn.pop()
