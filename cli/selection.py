"""`--select` and `--ignore`, for any command that checks named rules."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

import click

from ..core.finding import Report, RuleResult
from ..core.rules import rule_named, rules_of
from ..spec.errors import CannotCheck
from .reporting import Check


def selectable(command: str) -> Callable[[Check], Check]:
    """Add both options to a function that returns a report. Goes under `@reports`."""

    def decorate(check: Check) -> Check:
        @click.option("--select", multiple=True, metavar="RULE,...", help="Check only these rules.")
        @click.option("--ignore", multiple=True, metavar="RULE,...", help="Leave these rules out.")
        @wraps(check)
        def narrowed(select: Sequence[str], ignore: Sequence[str], **arguments: Any) -> Report:
            left_out = rules_left_out(command, select, ignore)
            return without(check(**arguments), left_out)

        return narrowed

    return decorate


def rules_left_out(command: str, select: Sequence[str], ignore: Sequence[str]) -> set[str]:
    known = {rule.name for rule in rules_of(command)}

    def named(lists: Sequence[str]) -> set[str]:
        names = {name.strip() for text in lists for name in text.split(",") if name.strip()}
        for name in sorted(names):
            if rule_named(name).name not in known:
                raise CannotCheck(f"plangate {command} does not check the rule {name!r}")
        return names

    chosen = (named(select) if select else known) - named(ignore)
    if not chosen:
        raise CannotCheck("--select and --ignore leave no rule to check")
    return known - chosen


def without(report: Report, left_out: Collection[str]) -> Report:
    """Drop the findings of some rules. The report names them, so that none is taken for a pass."""
    rules = [
        RuleResult(each.rule, "waived", reason="not selected") if each.rule in left_out else each
        for each in report.rules
    ]
    unchecked = list(report.unchecked)
    if rules and all(each.rule in left_out for each in rules):
        unchecked.append("none of the selected rules had anything to check")
    findings = [finding for finding in report.findings if finding.rule not in left_out]
    return replace(report, findings=findings, rules=rules, unchecked=unchecked)
