"""Finds the writes of the done state, from each place that names it."""

from typing import NamedTuple

from ..reading.tree import Node
from ..tables.evaluation.values import TooCostly
from .codes import is_decoded
from .expressions import ExpressionFollower
from .mentions import mentions
from .subject import Subject
from .taint import Taint
from .triggers import fired
from .worklist import Fact, SourceWrite


class Followed(NamedTuple):
    writes: list[SourceWrite]
    starts: dict[Node, Taint]  # wherever the state is named, also by a constant


class Follower(ExpressionFollower):
    def follow(self, starts: list[tuple[Node, Taint]]) -> None:
        self.visits.allow_for(len(starts))
        for node, taint in starts:
            self.move(Fact(node, taint, ((node, "named here"),), None), node, taint)
        while self.queue:
            self.subject.steps_left -= 1
            if self.subject.steps_left < 0:
                raise TooCostly
            self.step(self.queue.popleft())

    def write_from(self, start: Node, taint: Taint) -> SourceWrite | None:
        """A write that one naming of the state leads to.

        What earlier ones showed is kept: all of each function, and the places that lead nowhere.
        """
        if self.writes:
            self.writes.clear()
            self.visits.forget(None)
        self.follow([(start, taint)])
        return min(self.writes.values(), key=lambda each: not each.is_certain, default=None)

    def follow_factories(self) -> None:
        """A function that is named for the state and returns a record of it, as `Completed()`
        does, is another name for the state: each call writes it."""
        for write in list(self.writes.values()):
            function = write.site.inside("def") if write.site.parent.kind == "return" else None
            if function and function.text == self.subject.done.name.title():
                for use in self.references.to(function):
                    if use.is_called:
                        trail = (*write.trail, (use, f"made by {function.text}()"))
                        self.charge(None, SourceWrite(use, trail, is_certain=True))


def find_writes(subject: Subject) -> Followed:
    found = mentions(subject)
    subject.mentions.update(node for node, _ in found)
    follower = Follower(subject)
    follower.follow([each for each in found if not is_decoded(subject, each[0])])
    follower.follow_factories()
    for write in fired(subject):
        follower.charge(None, write)
    return Followed([follower.writes[key] for key in sorted(follower.writes)], follower.starts)
