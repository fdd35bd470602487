"""What lint learns of each machine from the source. Its JSON report has these fields."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, field


class DeclaredEdge(Struct, frozen=True, omit_defaults=True):
    source: str = field(name="from")
    target: str = field(name="to")
    reachable: bool
    path: str | None = None
    line: int | None = None


class Place(Struct, frozen=True):
    path: str
    line: int


class WriteSite(Struct, frozen=True):
    """A statement that writes the done state, in the function that chose it."""

    path: str
    line: int
    end_line: int
    writer: str
    licensed: bool
    certain: bool
    stored_at: Place


class DeclaredMachine(Struct, frozen=True):
    states: Sequence[str] = ()
    done: str | None = None  # None: the machine could not be read
    initial: Sequence[str] = ()
    edges: Sequence[DeclaredEdge] = ()
    writes: Sequence[WriteSite] = ()


class LintResult(Struct, frozen=True):
    machines: Mapping[str, DeclaredMachine]
