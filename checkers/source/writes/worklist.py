"""The search: each place is visited once for each way of holding the state.

A function is analysed once for each parameter and taint, in a frame that all its callers share.
What it returns goes back to those callers alone, and what it writes is charged to them.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from ..reading.tree import Node
from .subject import Subject
from .taint import Taint
from .visits import Visits
from .vocabulary import only_tells

Trail = tuple[tuple[Node, str], ...]


class Fact(NamedTuple):
    """An expression holds the state."""

    node: Node
    taint: Taint
    trail: Trail
    frame: "CallFrame | None"  # None: the value came from no caller

    def noting(self, place: Node, note: str) -> "Fact":
        return self._replace(trail=(*self.trail, (place, note)))

    def holding(self, taint: Taint) -> "Fact":
        return self._replace(taint=taint)


@dataclass(frozen=True)
class SourceWrite:
    site: Node  # in the function that chose the state
    trail: Trail
    is_certain: bool  # False: the state leaves the project, so it cannot be proved a read


@dataclass(eq=False)
class CallFrame:
    function: Node
    callers: list[tuple[Fact, Node]] = field(default_factory=list)
    results: dict[Taint, Trail] = field(default_factory=dict)
    write: SourceWrite | None = None


class Worklist:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.references = subject.references
        self.names = subject.names
        self.writes: dict[tuple[str, int], SourceWrite] = {}  # by file and start of statement
        self.queue: deque[Fact] = deque()
        self.frames: dict[tuple[Node, Taint], CallFrame] = {}
        self.visits = Visits()
        # The mentions, and the uses of constants that are other names for the state.
        self.starts: dict[Node, Taint] = {}

    def admit(self, frame: CallFrame | None, node: Node, taint: Taint) -> bool:
        is_in_frame = frame is None or frame.function.holds(node)
        return self.visits.admit(frame, node, taint, is_in_frame=is_in_frame)

    def move(self, fact: Fact, node: Node, taint: Taint | None) -> None:
        if not (taint and self.admit(fact.frame, node, taint)):
            return
        self.queue.append(Fact(node, taint, fact.trail, fact.frame))
        is_named = node in self.subject.mentions or (node.kind != "call" and node.label.isupper())
        if is_named and not (fact.frame or taint.wraps or taint.is_encoded):
            self.starts.setdefault(node, taint)

    def write(
        self, fact: Fact, site: Node, note: str, into: str = "", *, is_certain: bool = True
    ) -> None:
        """`into` is the field or column, if it is known."""
        if not fact.taint.is_encoded or self.subject.stores_codes_in(into):
            self.charge(fact.frame, SourceWrite(site, (*fact.trail, (site, note)), is_certain))

    def charge(self, frame: CallFrame | None, write: SourceWrite) -> None:
        if frame is None:
            module = write.site.module
            key = module.path, module.statement_at(write.site.offset)[0]
            if _is_better(write, self.writes.get(key)):
                self.writes[key] = write
        elif _is_better(write, frame.write) and (
            write.is_certain or not only_tells(frame.function.text)
        ):
            frame.write = write
            for caller, call in list(frame.callers):
                self.charge_caller(caller, call, write)

    def charge_caller(self, caller: Fact, call: Node, write: SourceWrite) -> None:
        self.charge(caller.frame, SourceWrite(call, caller.trail + write.trail, write.is_certain))


def _is_better(new: SourceWrite, old: SourceWrite | None) -> bool:
    return old is None or (new.is_certain and not old.is_certain)
