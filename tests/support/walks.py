"""Drives an adapter along the suite's tour or walks, whatever it does wrong, for its rows."""

from functools import cache
from itertools import islice
from random import Random

import msgspec

from plangate.conformance.driver.drawing import examples
from plangate.spec.replies import State
from plangate.strategies import traces


@cache
def _recipes(seed, count):
    return list(islice(examples(traces(), Random(seed)), count))


def send(adapter, command):
    getattr(adapter, command["op"])(**{key: each for key, each in command.items() if key != "op"})


def episodes(adapter, *, seed, count):
    """Yields whenever the adapter is about to forget what it holds."""
    for recipe in _recipes(seed, count):
        state = {}
        for position in range(recipe.length):
            command = recipe.next_command(state, position)
            if command["op"] == "reset" and state:
                yield
            send(adapter, command)
            state = msgspec.convert(adapter.state(), State)
        yield
