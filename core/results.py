"""What a rule says of one occasion, and how it fares over a whole check."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

from .finding import RuleResult, RuleStatus

Reasons = Mapping[str, str]  # by rule
_NONE: Reasons = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Breach:
    due: str
    happened: str


# A breach; or True if the rule had an occasion to fire and did not, which is a witness; or False.
Result = Breach | bool


@dataclass(frozen=True, slots=True)
class Unwitnessed:
    """A command's policy for a rule whose occasion never arose.

    It is a pass only where all the evidence was read and the lack of an occasion is itself the
    answer, as with source code. Where a longer run could bring one, it is inconclusive.
    """

    result: Literal["pass", "inconclusive", "unsupported"]
    reason: str | None = None
    reasons: Reasons | None = None  # for the rules that have their own


def rule_results(
    rules: Iterable[str],
    *,
    failed: Collection[str],
    witnesses: Mapping[str, int],
    unwitnessed: Unwitnessed,
    waived: Reasons = _NONE,
    unsupported: Reasons = _NONE,
    inconclusive: Reasons = _NONE,
    known: Reasons = _NONE,
) -> list[RuleResult]:
    """The one place where a rule passes. The first that applies of the arguments decides."""
    exceptions: dict[RuleStatus, Reasons] = {
        "waived": waived,
        "unsupported": unsupported,
        "inconclusive": inconclusive,
        "known-failure": known,
    }

    def result_of(rule: str) -> RuleResult:
        seen = witnesses.get(rule, 0)
        if rule in failed:
            return RuleResult(rule, "fail", seen)
        for result, reasons in exceptions.items():
            if rule in reasons:
                return RuleResult(rule, result, seen, reasons[rule] or None)
        if seen:
            return RuleResult(rule, "pass", seen)
        reason = (unwitnessed.reasons or _NONE).get(rule, unwitnessed.reason)
        return RuleResult(rule, unwitnessed.result, 0, reason)

    return [result_of(rule) for rule in rules]
