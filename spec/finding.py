"""What every check returns: findings, and how each rule fared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .rules import Severity, rule_named

Result = Literal["pass", "fail", "inconclusive", "unsupported", "known-failure", "waived"]


@dataclass(frozen=True, slots=True)
class Hop:
    """One place that a value passes on its way to a finding."""

    path: str
    line: int
    note: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One broken rule. Lines and columns count from 1."""

    rule: str
    message: str
    path: str | None = None
    line: int | None = None
    column: int | None = None
    source: str | None = None  # the text of that line
    flow: Sequence[Hop] = ()
    step: int | str | None = None
    entity: str | None = None
    trace: Sequence[Mapping[str, object]] = ()
    story: Sequence[str] = ()  # how it came about, a line for each event
    notes: Mapping[str, str] = field(default_factory=dict)  # by label: "why", "repair", "replay"

    @property
    def severity(self) -> Severity:
        return rule_named(self.rule).severity


@dataclass(frozen=True, slots=True)
class RuleResult:
    """How one rule fared. Witnesses are the times that it had something to judge."""

    rule: str
    result: Result
    witnesses: int | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """The outcome of one check."""

    summary: str  # what was checked, such as "12 files"
    findings: Sequence[Finding] = ()
    rules: Sequence[RuleResult] = ()
    unchecked: Sequence[str] = ()  # why part of the check did not happen
    details: Sequence[str] = ()  # lines for people, printed above the findings
    facts: Mapping[str, object] = field(default_factory=dict)  # further fields for JSON output

    @property
    def exit_code(self) -> int:
        if any(finding.severity == "error" for finding in self.findings):
            return 1
        inconclusive = any(rule.result == "inconclusive" for rule in self.rules)
        return 2 if self.unchecked or inconclusive else 0
