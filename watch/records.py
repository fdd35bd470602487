"""What the recorder's files hold. They last only as long as the run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

Atom = str | int | bool | None  # a state, a truth value, NULL, or "" for any other value


class Slot(Struct, frozen=True):
    """What stood in one place of a statement: one value, or a list of them."""

    atoms: tuple[Atom, ...] = ("",)
    digests: frozenset[str] = frozenset()
    is_inline: bool = False


def slot_at(slots: Sequence[Slot], number: int) -> Slot:
    """Only a write's slots are recorded."""
    return slots[number] if number < len(slots) else Slot()


class Frame(Struct, frozen=True, array_like=True):
    path: str
    line: int
    function: str  # empty before Python 3.11, whose code does not know its class
    only_passes_on: bool


class Earlier(Struct, frozen=True, array_like=True):
    """A statement that came before a write, in its transaction."""

    text: str
    locks: tuple[str, ...]  # the tables that the ORM meant to lock; "*" for all
    level: str | None
    slots: tuple[Slot, ...]
    is_same_call: bool  # the source sent both, in one call from the test
    shared: frozenset[tuple[int, int]]  # the write's slot and this one's, where they are equal


class Write(Struct, frozen=True, tag=True):
    id: str
    text: str
    dialect: str
    slots: tuple[Slot, ...]
    frames: tuple[Frame, ...]  # the innermost first
    test: str | None
    before: tuple[Earlier, ...]
    style: str
    model: str
    unchanged: frozenset[str]
    assigned_in: tuple[Frame, ...]


class Later(Struct, frozen=True, tag=True):
    """A statement that came after a write, in its transaction."""

    write: str
    text: str
    locks: tuple[str, ...]


class Schema(Struct, frozen=True, tag=True):
    text: str
    dialect: str


class Ran(Struct, frozen=True, tag=True):
    path: str
    line: int


class Fault(Struct, frozen=True, tag=True):
    what: str


@dataclass
class Recorded:
    writes: list[Write] = field(default_factory=list)
    later: dict[str, set[Later]] = field(default_factory=dict)  # by the write's id
    schemas: set[Schema] = field(default_factory=set)
    ran: set[Ran] = field(default_factory=set)
    faults: set[str] = field(default_factory=set)


def read_records(folder: Path) -> Recorded:
    recorded = Recorded()
    decode = msgspec.json.Decoder(Write | Later | Schema | Ran | Fault).decode
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.read_bytes().split(b"\n"):
            try:
                record = decode(line) if line else None
            except msgspec.DecodeError:
                record = Fault("a record was cut short")
            match record:
                case Write():
                    recorded.writes.append(record)
                case Later():
                    recorded.later.setdefault(record.write, set()).add(record)
                case Schema():
                    recorded.schemas.add(record)
                case Ran():
                    recorded.ran.add(record)
                case Fault():
                    recorded.faults.add(record.what)
    return recorded
