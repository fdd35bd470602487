"""What a run, or a part of one, came to. Parts travel between processes as JSON."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct, field

from ...core.results import Breach
from ...spec.commands import Command

Trace = list[Command]
Breaches = dict[str, Breach]  # by rule, the most specific first
TakenEdge = tuple[str, str, str]  # machine, source, target


class Failure(Struct, frozen=True):
    trace: Trace
    breaches: Breaches  # every rule that fires at the last command
    story: list[str]
    reproduced: bool = True


class Breakdown(Struct, frozen=True):
    """The engine stopped answering properly, and the run ended there."""

    message: str
    trace: Trace = field(default_factory=list)


class ConformOutcome(Struct):
    engine: str = "engine"
    capabilities: frozenset[str] = frozenset()
    witnesses: dict[str, int] = field(default_factory=dict)
    taken: set[TakenEdge] = field(default_factory=set)
    excused: set[str] = field(default_factory=set)  # rules that fired, and were let pass
    commands: int = 0
    has_toured: bool = False  # to the end
    failures: list[Failure] = field(default_factory=list)
    breakdown: Breakdown | None = None


def merged(parts: Iterable[ConformOutcome]) -> ConformOutcome:
    whole = ConformOutcome()
    witnesses: Counter[str] = Counter()
    for part in parts:
        if part.capabilities:
            whole.engine, whole.capabilities = part.engine, part.capabilities
        whole.commands += part.commands
        witnesses.update(part.witnesses)
        whole.taken |= part.taken
        whole.excused |= part.excused
        whole.has_toured |= part.has_toured
        whole.failures += part.failures
        whole.breakdown = whole.breakdown or part.breakdown
    whole.witnesses = dict(witnesses)
    return whole
