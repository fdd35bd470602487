"""What every check returns: findings, and how each rule fared."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Literal

from typing_extensions import TypeVar

from .diagram import Diagram
from .rules import Severity, rule_named

RuleStatus = Literal["pass", "fail", "inconclusive", "unsupported", "known-failure", "waived"]
OwnResult = TypeVar("OwnResult", default=Any)

MOST_SOURCE = 200  # the characters of its line that a finding quotes


@dataclass(frozen=True, slots=True)
class FlowStep:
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
    flow: Sequence[FlowStep] = ()
    step: int | str | None = None
    entity: str | None = None
    trace: Sequence[Mapping[str, object]] = ()
    story: Sequence[str] = ()  # how it came about, a line for each event
    figure: str | None = None  # a renderer's HTML, which the page shows in place of the story
    notes: Mapping[str, str] = field(default_factory=dict)  # by label: "why", "repair", "replay"
    edge: tuple[str | None, str] | None = None  # the change of status at fault: from, to
    identity: str | None = None  # what a baseline tells this fault by, among its rule's and file's
    doubtful: bool = False  # the evidence makes this error a warning
    enforced: bool = False  # the configuration makes this warning an error

    @property
    def severity(self) -> Severity:
        if self.doubtful:
            return "warning"
        return "error" if self.enforced else rule_named(self.rule).severity


@dataclass(frozen=True, slots=True)
class RuleResult:
    """How one rule fared. Witnesses are the times that it had something to judge."""

    rule: str
    result: RuleStatus
    witnesses: int | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Report(Generic[OwnResult]):
    """The outcome of one check."""

    summary: str  # what was checked, such as "12 files"
    findings: Sequence[Finding] = ()
    rules: Sequence[RuleResult] = ()
    unchecked: Sequence[str] = ()  # why part of the check did not happen
    details: Sequence[str] = ()  # lines for people, printed above the findings
    result: OwnResult | None = None  # a dataclass of the command's own; JSON output has its fields
    diagrams: Mapping[str, Diagram] = field(default_factory=dict)  # by title
    figures: Mapping[str, str] = field(default_factory=dict)  # a renderer's HTML, by title
    check: str = "plangate"  # the command that made it
    root: Path = Path()  # the folder that its paths are relative to
    parts: Sequence["Report"] = ()  # the reports that it sums up, if it is of several checks
    is_interrupted: bool = False  # a signal cut it short, and its command exits as for Ctrl-C

    def results(self) -> list[RuleResult]:
        """`rules`, and a failure for any other rule that has a finding."""
        listed = {rule.rule for rule in self.rules}
        others = dict.fromkeys(each.rule for each in self.findings if each.rule not in listed)
        return [*self.rules, *(RuleResult(rule, "fail") for rule in others)]

    def relative_to(self, root: Path) -> "Report[OwnResult]":
        """The same report, with its paths as they are seen from another folder."""

        def moved(path: str) -> str:
            if path.startswith("<") or "://" in path:  # standard input, or a database
                return path
            return os.path.relpath(self.root / path, root)

        findings = [
            replace(
                finding,
                path=finding.path and moved(finding.path),
                flow=[replace(step, path=moved(step.path)) for step in finding.flow],
            )
            for finding in self.findings
        ]
        parts = [part.relative_to(root) for part in self.parts]
        return replace(self, findings=findings, parts=parts, root=root)

    @property
    def exit_code(self) -> int:
        if any(finding.severity == "error" for finding in self.findings):
            return 1
        inconclusive = any(rule.result == "inconclusive" for rule in self.rules)
        return 2 if self.unchecked or inconclusive else 0
