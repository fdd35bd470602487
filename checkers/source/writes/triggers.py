"""With a state machine library, the done state is written by firing an event that leads to it."""

import re
from collections.abc import Iterator

from ..reading.tree import Node
from .subject import Subject
from .vocabulary import nouns
from .worklist import SourceWrite

_DISPATCHERS = ("dispatch", "send", "trigger")


def fired(subject: Subject) -> Iterator[SourceWrite]:
    """`job.accept()` and `job.send("accept")`."""
    for name in sorted(filter(str.isidentifier, subject.triggers)):
        for module in subject.names.project.matching(rf"""[."']{re.escape(name)}\b""", name):
            for node in module.named(name, "attr", "str"):
                call = node.parent
                if call.kind != "call" or call.kids[0].kind != "attr":
                    continue
                is_sent = call.label in _DISPATCHERS and call.kids[1:2] == [node]
                if (node.is_called or is_sent) and _is_machine(subject, call.kids[0].kids[0]):
                    trail = ((call, f"{name} leads to {subject.done.name}"),)
                    yield SourceWrite(call, trail, is_certain=True)


def _is_machine(subject: Subject, receiver: Node) -> bool:
    """By its class, or else by its name: any socket can `accept`."""
    table, names = subject.table_at, subject.names
    if table is None:
        return False
    if table in names.resolve(receiver):
        return True
    owner = table if table.kind == "class" else table.inside("class")
    own = subject.nouns | nouns(owner.text if owner else table.text) | {"machine", "fsm", "sm"}
    if classes := subject.classes_of(receiver):
        lineage = [each for found in classes for each in names.lineage(found)]
        return owner in lineage if owner else any(nouns(each.text) & own for each in lineage)
    words = [receiver, *names.values(receiver)]
    return any(nouns(node.label) & own for each in words for node in each.walk())
