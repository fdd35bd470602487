"""Which places the search has been to, and what keeps its cost in step with the project's size.

A state that gets into a cache, a session or an event spreads to all who read that, in every shape
that their containers give it and once for each caller that put it there. These multiply. So the
search is exact until an allowance runs out, which it spends nearest to where the state is named.
After that it goes on to new places, and comes back to a place only with the state at hand.
"""

from collections import defaultdict
from collections.abc import Hashable

from ..reading.tree import Node
from .taint import Taint
from .vocabulary import is_status

MOST_WRAPS = 6
EXACT_VISITS = 20_000
EXACT_VISITS_PER_START = 100


class Visits:
    def __init__(self) -> None:
        self._exact: dict[Hashable, set[tuple[Node, Taint]]] = defaultdict(set)  # by frame
        self._rough: set[tuple[Node, str, int]] = set()
        self._allowance = EXACT_VISITS

    def allow_for(self, starts: int) -> None:
        self._allowance = max(self._allowance, 0) + starts * EXACT_VISITS_PER_START

    def has(self, frame: Hashable, node: Node, taint: Taint) -> bool:
        return (node, taint) in self._exact[frame]

    def admit(self, frame: Hashable, node: Node, taint: Taint, *, is_in_frame: bool) -> bool:
        """Whether a visit is to be made. If so, it is noted."""
        if len(taint.wraps) > MOST_WRAPS or self.has(frame, node, taint):
            return False
        rough = node, taint.form, min(len(taint.wraps), 2)
        is_spent = self._allowance <= 0 and rough in self._rough
        if is_spent and not (is_in_frame and _is_at_hand(taint)):
            return False
        self._allowance -= 1
        self._exact[frame].add((node, taint))
        self._rough.add(rough)
        return True

    def forget(self, frame: Hashable) -> None:
        self._exact[frame].clear()


def _is_at_hand(taint: Taint) -> bool:
    """The state itself, a function that returns it, or a record that has it as its status."""
    if len(taint.wraps) != 1:
        return not taint.wraps
    return taint.outer == "result" or is_status(taint.name or "")
