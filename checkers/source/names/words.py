"""Names as lists of words."""

import re
from functools import cache


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


@cache
def words(name: str) -> tuple[str, ...]:
    """`("plan", "status")` for `PlanStatus` and `plan_status`."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))
