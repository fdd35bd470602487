"""Findings that a project has accepted for now, keyed by what they are and not by their line."""

import json
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal

from pydantic import PositiveInt, ValidationError

from ..core.files import read_text
from ..core.finding import Finding, Report, RuleResult
from ..core.options.table import Table
from ..spec.errors import CannotCheck, describe_invalid

NAME = "plangate-baseline.json"
MOST_BYTES = 50_000_000
# An engine's faults are pinned to traces instead, as known failures.
CHECKS = ("lint", "check", "watch", "explore", "audit")
# Accepting this would pass code that was never read.
_NEVER_ACCEPTED = "unreadable"

Identity = tuple[str, str, str, str]


class Entry(Table):
    check: str
    rule: str
    path: str
    what: str
    count: PositiveInt = 1
    expires: date | None = None

    @property
    def identity(self) -> Identity:
        return self.check, self.rule, self.path, self.what


class _Baseline(Table):
    version: Literal[1]
    entries: tuple[Entry, ...]


def load_baseline(root: Path) -> tuple[Entry, ...]:
    path = root / NAME
    if not path.exists():
        return ()
    try:
        return _Baseline.model_validate_json(read_text(path, most_bytes=MOST_BYTES)).entries
    except ValidationError as error:
        raise CannotCheck(f"{path}: {describe_invalid(error)}") from None


def save_baseline(root: Path, gate: Report) -> int:
    """Accept the findings of the gate's checks, and say how many. Expiry dates are kept."""
    unread = [each.message for each in gate.findings if each.rule == _NEVER_ACCEPTED]
    if problems := [*gate.unchecked, *unread]:
        raise CannotCheck(
            "\n".join([*problems, f"{NAME} is left as it was: a check did not happen"])
        )
    expiry = {entry.identity: entry.expires for entry in load_baseline(root)}
    counts = Counter(
        _identity(report.check, finding)
        for report in gate.parts
        for finding in report.relative_to(root).findings
    )
    entries = [
        dict(zip(Entry.model_fields, (*identity, count, expiry.get(identity)), strict=True))
        for identity, count in sorted(counts.items())
    ]
    content = _Baseline.model_validate({"version": 1, "entries": entries})
    text = json.dumps(content.model_dump(mode="json", exclude_defaults=True), indent=2)
    try:
        (root / NAME).write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise CannotCheck(f"{root / NAME}: {error.strerror}") from None
    return counts.total()


def past_baseline(report: Report, root: Path, *, is_whole: bool) -> Report:
    """Leave out accepted findings. Only a whole check can tell that an entry is stale."""
    if report.check not in CHECKS:
        return report
    entries = [entry for entry in load_baseline(root) if entry.check == report.check]
    if not entries:
        return report
    left: Counter[Identity] = Counter()
    for entry in entries:
        has_expired = entry.expires and entry.expires < datetime.now(UTC).date()
        if not has_expired and entry.rule != _NEVER_ACCEPTED:
            left[entry.identity] += entry.count
    findings, accepted = [], Counter[str]()
    for finding, placed in zip(report.findings, report.relative_to(root).findings, strict=True):
        identity = _identity(report.check, placed)
        if left[identity]:
            left[identity] -= 1
            accepted[finding.rule] += 1
        else:
            findings.append(finding)
    cleared = accepted.keys() - {finding.rule for finding in findings}
    rules = [
        RuleResult(rule.rule, "known-failure", rule.witnesses, f"in {NAME}")
        if rule.rule in cleared
        else rule
        for rule in report.rules
    ]
    if is_whole and not report.unchecked:
        unjudged = {r.rule for r in report.rules if r.result in ("waived", "inconclusive")}
        stale = [_stale(*identity) for identity in +left if identity[1] not in unjudged]
        findings += Report(summary="", findings=stale, root=root).relative_to(report.root).findings
    summary = report.summary + (f", {accepted.total()} in the baseline" if accepted else "")
    return replace(report, summary=summary, findings=findings, rules=rules)


def _identity(check: str, finding: Finding) -> Identity:
    """Never the message, whose wording may change in any release."""
    if finding.entity is not None:  # stored rows are the same wherever they are read from
        return check, finding.rule, "", finding.entity
    if check == "lint":
        what = " ".join((finding.source or "").split())
    else:
        what = "" if finding.step is None else f"step {finding.step}"
    return check, finding.rule, finding.path or "", what


def _stale(check: str, rule: str, path: str, what: str) -> Finding:
    message = f"{check} no longer finds this {rule}: {f'{path}: ' if path else ''}{what}"
    notes = {"repair": "run `plangate baseline`"}
    return Finding(rule="stale-baseline", message=message, path=NAME, notes=notes)
