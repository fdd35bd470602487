"""How each rule fared over a whole audit, and which logs no rule could judge."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from ..core.finding import RuleResult
from ..core.results import Unwitnessed, rule_results
from ..core.rules import rules_of, rules_of_contract
from .findings import MALFORMED
from .ledger import Ledger

_NO_COMPLETION = "no plan completed"
_NO_REPORT = "there is no report to judge"
_ON_REPORTS = {
    "verdict-coverage": _NO_REPORT,
    "partial-pass": "no plan completed on a report",
    "missing-verdict": _NO_COMPLETION,
    "report-lost": _NO_REPORT,
    "stale-verdict": "no plan completed a round",
    "verdict-shopping": "no round had a report that fell short",
}
_IF_UNWITNESSED = _ON_REPORTS | {
    "single-predecessor": "nothing completed",
    "sole-writer": "nothing completed",
    "terminal-has-exit": "nothing ended",
    "ledger-gap": "no row follows another and names its `previous`",
    "stuck": "nothing waits where enough others passed through",
}


def results(
    ledger: Ledger, witnesses: Mapping[str, int], failed: Collection[str], doubted: Collection[str]
) -> list[RuleResult]:
    rules = [rule.name for rule in rules_of("audit")]
    unsupported = {rule: why for rule, why in _switched_off(ledger) if rule not in doubted}
    if ledger.layout.transitions is None:
        rules = [rule for rule in rules if rule not in _ON_REPORTS]
    else:
        others = [rule.name for rule in rules_of_contract("lifecycle") if rule.name not in rules]
        why = "stored rows cannot answer these; `plangate conform` does"
        rules, unsupported = [*rules, *others], unsupported | dict.fromkeys(others, why)
    return rule_results(
        rules,
        failed=failed,
        witnesses=witnesses,
        unsupported=unsupported,
        inconclusive=dict.fromkeys(doubted, ""),
        # All the rows were read, so no longer run could bring an occasion.
        unwitnessed=Unwitnessed("unsupported", "there is no hop to judge", _IF_UNWITNESSED),
    )


def _switched_off(ledger: Ledger) -> Iterator[tuple[str, str]]:
    standards = ledger.standards.values()
    machines = [standard.states.machine for standard in standards]
    if not any(standard.has_reports for standard in standards):
        yield from ((rule, "reports are switched off") for rule in _ON_REPORTS)
    if not any(standard.actors for standard in standards):
        yield "sole-writer", "it needs `actors`"
    if not any(each.edges or each.forbidden or each.initial for each in machines):
        yield "forbidden-edge", "it needs `transitions`, `forbidden` or `initial`"
    if all(each.done_from is None for each in machines):
        yield "single-predecessor", "it needs `done-from`"
    if all(each.terminal is None for each in machines):
        yield "terminal-has-exit", "it needs `terminal`"


def unjudged_logs(
    ledger: Ledger, witnesses: Mapping[str, Counter[str]], rows: Mapping[str, int]
) -> Iterator[str]:
    """Reading a log is no check of it."""
    for name, relation in ledger.layout.histories.items():
        states, table = ledger.standards[name].states, f"[tool.plangate.machines.{name}]"
        machine = states.machine
        if not rows[name]:
            continue
        if not machine.done:
            yield f"there is no {table} to hold the rows to; start from their edges"
        elif (+witnesses[name]).keys() - {MALFORMED}:
            continue
        elif machine.edges or machine.terminal or machine.done_from or machine.forbidden:
            yield f"no rule had a hop to judge in {relation.label}; is `id` the entity's own?"
        else:
            yield f"no rule is on for {table}; give it `transitions`, `terminal` or `done-from`"
