"""Counts each rule's witnesses, and gathers what one command breaks."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from ...core.results import Breach, Ruling
from ..driver.outcome import Breaches

Context = TypeVar("Context")

# Each is reported only when no other rule explains it.
FALLBACKS = ("wrong-reply", "side-effect")
# These judge records alone. They explain no fallback, so to waive one hides none.
_ON_RECORDS = frozenset(
    {"forbidden-edge", "ledger-gap", "project-mirror", "orphaned-work", "replan-generation"}
)


class Tally:
    def __init__(self) -> None:
        self.witnesses: Counter[str] = Counter()
        self.breaches: Breaches = {}
        self.is_unsettled = False  # a fault was let pass, and the engine may yet catch up

    def apply(
        self,
        checks: Mapping[str, Callable[[Context], Ruling]],
        context: Context,
        plan: tuple[str, int] | None = None,
    ) -> None:
        for rule, check in checks.items():
            if ruling := check(context):
                self.witnesses[rule] += 1
                if ruling is not True:
                    where = f" (plan {plan[0]}/{plan[1]})" if plan else ""
                    self.breaches[rule] = Breach(ruling.due + where, ruling.happened)

    def add(self, rulings: Iterable[tuple[str, Ruling]]) -> None:
        for rule, ruling in rulings:
            self.witnesses[rule] += 1
            if isinstance(ruling, Breach):
                self.breaches[rule] = ruling

    def take_breaches(self) -> Breaches:
        """Those to report of the command just judged."""
        if not (self.breaches or self.is_unsettled):
            return {}
        fired, self.breaches = self.breaches, {}
        kept = [rule for rule in fired if rule not in FALLBACKS]
        was_unsettled, self.is_unsettled = self.is_unsettled, not _ON_RECORDS.issuperset(kept)
        if not (self.is_unsettled or was_unsettled):
            kept += [rule for rule in FALLBACKS if rule in fired][:1]
        return {rule: fired[rule] for rule in kept}
