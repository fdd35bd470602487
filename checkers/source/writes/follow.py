"""Finds the writes of the done state, from each place that names it."""

from typing import NamedTuple

from ..names.references import References
from ..reading.tree import Node
from .codes import is_decoded
from .expressions import Follower
from .mentions import mentions
from .subject import Subject
from .taint import Taint
from .triggers import fired
from .worklist import Write


class Followed(NamedTuple):
    writes: list[Write]
    starts: dict[Node, Taint]  # wherever the state is named, also by a constant


def find_writes(subject: Subject, references: References) -> Followed:
    found = mentions(subject, references)
    subject.mentions.update(node for node, _ in found)
    follower = Follower(subject, references)
    follower.follow(each for each in found if not is_decoded(subject, each[0]))
    follower.follow_factories()
    for write in fired(subject):
        follower.charge(None, write)
    return Followed([follower.writes[key] for key in sorted(follower.writes)], follower.starts())


def write_from(subject: Subject, references: References, start: Node, taint: Taint) -> Write | None:
    """A write that one naming of the state leads to."""
    follower = Follower(subject, references)
    follower.follow([(start, taint)])
    return min(follower.writes.values(), key=lambda each: not each.is_certain, default=None)
