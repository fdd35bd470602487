"""What a judge's verdict must be like, as both `conform` and `audit` hold it."""

from collections.abc import Iterable, Sequence

from ..spec.commands import Json
from ..spec.lifecycle import OUTCOMES

_SHORT = frozenset({"partial", "unmet"})


def malformation_of(verdicts: Sequence[Json], criteria: Sequence[str]) -> str | None:
    """Why a verdict is not well formed, or None if it is."""
    unjudged = list(criteria)
    for entry in verdicts:
        name = entry["criterion"]
        if name not in unjudged:
            return f"it names {name!r} twice" if name in criteria else f"{name!r} is no criterion"
        unjudged.remove(name)
        if entry["outcome"] not in OUTCOMES:
            return f"{entry['outcome']!r} is no outcome"
        if not entry["evidence"].strip():
            return f"its evidence for {name!r} is blank"
    return f"it leaves out {unjudged[0]!r}" if unjudged else None


def falls_short(outcomes: Iterable[str | None]) -> bool:
    return not _SHORT.isdisjoint(outcomes)
