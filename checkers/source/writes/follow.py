"""Finds the writes of the done state, from each place that names it."""

from typing import NamedTuple

from ..reading.tree import Node
from .codes import is_decoded
from .expressions import Follower
from .mentions import mentions
from .subject import Subject
from .taint import Taint
from .triggers import fired
from .worklist import SourceWrite


class Followed(NamedTuple):
    writes: list[SourceWrite]
    starts: dict[Node, Taint]  # wherever the state is named, also by a constant


def find_writes(subject: Subject) -> Followed:
    found = mentions(subject)
    subject.mentions.update(node for node, _ in found)
    follower = Follower(subject)
    follower.follow([each for each in found if not is_decoded(subject, each[0])])
    follower.follow_factories()
    for write in fired(subject):
        follower.charge(None, write)
    return Followed([follower.writes[key] for key in sorted(follower.writes)], follower.starts)
