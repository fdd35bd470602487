"""The rules that hops and reports alone can break, as both `conform` and `audit` hold them.

Each caller gathers the facts in its own way: one from an engine's replies, one from stored rows.
What a hop did is told without a subject ("went from A to B"), for the caller to name.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..core.results import Breach, Result
from .history import told

# What is left to say of a round whose report `falls_short`.
PARTIAL_PASS = Breach("every criterion is met first", "it completed with a criterion not met")
VERDICT_SHOPPING = Breach("a report that is not all met stands", "the round was judged again")


class Stored(NamedTuple):
    """A report that was stored before the hop to COMPLETED."""

    is_this_rounds: bool
    passes: bool


def missing_actor(origin: str | None, to: str, actor: str | None) -> Breach | None:
    if actor and not actor.isspace():
        return None
    return Breach("every row names its actor", f"{told(origin, to)} with no actor")


def falling_seq(previous: float, seq: int) -> Breach | None:
    if seq > previous:
        return None
    return Breach("seq rises with every row and report", f"has seq {seq} after seq {previous}")


def broken_link(reached: str | None, origin: str | None, to: str) -> Breach | None:
    if origin == reached != to:
        return None
    due = "each row leaves the status last reached for another"
    if origin == reached:
        return Breach(due, told(origin, to))
    before = f"its rows had reached {reached}" if reached else "no earlier row creates it"
    return Breach(due, f"{told(origin, to)}, but {before}")


def loose_end(reached: str | None, status: str | None) -> Breach | None:
    if reached == status:
        return None
    rows = f"its rows end at {reached}" if reached else "it has no ledger row"
    return Breach("a row for every hop", f"is {status or 'gone'}, but {rows}")


def sole_writer(actor: str | None, allowed: Sequence[str]) -> Result:
    """Judges the actor of a plan's hop to COMPLETED."""
    if actor in allowed:
        return True
    happened = f"the hop's actor is {actor!r}, not {' or '.join(map(repr, allowed))}"
    return Breach("only the evaluate stage completes a plan", happened)


def missing_verdict(has_criteria: bool, first: Iterable[Stored], stored_later: bool) -> Result:
    """Judges a completion."""
    if not has_criteria:
        return Breach("it parks in EVALUATING", "it went to COMPLETED with no criteria to judge")
    if any(report.is_this_rounds or report.passes for report in first):
        return True  # an earlier round's is stale-verdict's to name
    late = "before its report was stored" if stored_later else "with no report of this round"
    return Breach("a passing report is stored first", f"it went to COMPLETED {late}")


def stale_completion(earlier_round_passed: bool, first: Iterable[Stored]) -> Breach | None:
    if not earlier_round_passed or any(each.is_this_rounds and each.passes for each in first):
        return None
    due = "an earlier round's judgement or report moves nothing"
    return Breach(due, "it went to COMPLETED on an earlier round's report")


def miscounted(attempts: list[int], known: int = 0) -> Breach | None:
    """Judges a plan's attempts in the order stored, past the first `known`."""
    if attempts[known:] == list(range(known + 1, len(attempts) + 1)):
        return None
    shown = ", ".join(map(str, attempts[:20])) + (", ..." if len(attempts) > 20 else "")
    return Breach("attempts count 1, 2, 3 over the plan's reports", f"its attempts are {shown}")
