"""Findings that a project has accepted for now, keyed by what they are and not by their line."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, PositiveInt, ValidationError

from ..core.files import read_text, replace_text
from ..core.finding import Finding, Report, RuleResult
from ..core.options.table import Table
from ..db.urls import redact
from ..spec.errors import CannotCheck, describe_invalid

NAME = "plangate-baseline.json"
VERSION = 1
MOST_BYTES = 50_000_000
# An engine's faults are pinned to traces instead, as known failures.
CHECKS = ("lint", "check", "watch", "explore", "audit")
# Accepting these would pass code that was never read.
_NEVER_ACCEPTED = ("unreadable", "unreadable-sql")


class Key(NamedTuple):
    check: str
    rule: str
    path: str
    what: str


class Entry(Table):
    check: str
    rule: str
    path: str
    what: str
    count: PositiveInt = 1
    expires: date | None = None

    @property
    def key(self) -> Key:
        return Key(self.check, self.rule, self.path, self.what)


class _Versioned(BaseModel, defer_build=True):
    version: int


class _Baseline(Table):
    version: Literal[1]
    entries: tuple[Entry, ...]


def load_baseline(root: Path) -> tuple[Entry, ...]:
    path = root / NAME
    return parse_baseline(read_text(path, most_bytes=MOST_BYTES), path) if path.exists() else ()


def parse_baseline(text: str, path: Path) -> tuple[Entry, ...]:
    try:
        if (version := _Versioned.model_validate_json(text).version) > VERSION:
            raise CannotCheck(
                f"{path}: version {version} is newer than this reads; upgrade plangate"
            )
        return _Baseline.model_validate_json(text).entries
    except ValidationError as error:
        raise CannotCheck(f"{path}: {describe_invalid(error)}") from None


def save_baseline(root: Path, gate: Report) -> int:
    """Accept the findings of the gate's checks, and say how many. Expiry dates are kept."""
    unread = [each for each in gate.findings if each.rule in _NEVER_ACCEPTED]
    if problems := [*gate.unchecked, *(e.message for e in unread if e.severity == "error")]:
        raise CannotCheck(
            "\n".join([*problems, f"{NAME} is left as it was: a check did not happen"])
        )
    old = load_baseline(root)
    dates = {entry.key: entry.expires for entry in old if entry.expires}
    counts: Counter[Key] = Counter()
    for report in gate.parts:
        unjudged = {(report.check, rule) for rule in _unjudged(report)}
        counts.update({entry.key: entry.count for entry in old if entry.key[:2] in unjudged})
        for finding in report.relative_to(root).findings:
            if finding.rule not in _NEVER_ACCEPTED:
                exact, broad = _keys(report.check, finding)
                counts[exact] += 1
                if broad in dates:
                    dates.setdefault(exact, dates[broad])
    entries = [
        key._asdict() | {"count": count, "expires": dates.get(key)}
        for key, count in sorted(counts.items())
    ]
    content = _Baseline.model_validate({"version": VERSION, "entries": entries})
    text = json.dumps(content.model_dump(mode="json", exclude_defaults=True), indent=2)
    replace_text(root / NAME, text + "\n")
    return counts.total()


def past_baseline(report: Report, root: Path, *, is_whole: bool) -> Report:
    """Leave out accepted findings. Only a whole check can tell that an entry is stale."""
    if report.check not in CHECKS:
        return report
    entries = [entry for entry in load_baseline(root) if entry.check == report.check]
    if not entries:
        return report
    left: Counter[Key] = Counter()
    for entry in entries:
        has_expired = entry.expires and entry.expires < datetime.now(UTC).date()
        if not has_expired and entry.rule not in _NEVER_ACCEPTED:
            left[entry.key] += entry.count
    findings, accepted, broadly = [], Counter[str](), 0
    entities: set[Key] = set()  # a broad entry of audit stands for all its entity's faulty hops
    for finding, placed in zip(report.findings, report.relative_to(root).findings, strict=True):
        keys = _keys(report.check, placed)
        if key := next((key for key in keys if left[key] > 0 or key in entities), None):
            left[key] -= 1
            accepted[finding.rule] += 1
            if key != keys[0]:
                broadly += 1
                entities.update([key] if report.check == "audit" else [])
        else:
            findings.append(finding)
    cleared = accepted.keys() - {finding.rule for finding in findings}
    rules = [
        RuleResult(rule.rule, "known-failure", rule.witnesses, f"in {NAME}")
        if rule.rule in cleared and rule.result != "inconclusive"
        else rule
        for rule in report.rules
    ]
    if is_whole and not report.unchecked:
        unjudged = _unjudged(report)
        stale = [_stale(key) for key in +left if key.rule not in unjudged]
        findings += Report(summary="", findings=stale, root=root).relative_to(report.root).findings
    summary = report.summary + (f", {accepted.total()} in the baseline" if accepted else "")
    if broadly:
        summary += f" ({broadly} by place alone; `plangate baseline` ties each to its fault)"
    return replace(report, summary=summary, findings=findings, rules=rules)


def stale_beside(root: Path, checks: Collection[str]) -> list[Finding]:
    """The entries of checks that are no longer configured."""
    return [_stale(entry.key) for entry in load_baseline(root) if entry.check not in checks]


def _unjudged(report: Report) -> set[str]:
    return {rule.rule for rule in report.rules if rule.result in ("waived", "inconclusive")}


def _keys(check: str, finding: Finding) -> tuple[Key, Key]:
    """The key of this one fault, and the broader one of its place, which stored files may have.

    Neither holds the message, whose wording may change in any release.
    """
    path = finding.path or ""
    if check == "audit" and finding.entity is not None:  # rows are the same wherever they are read
        path, place = "", finding.entity
    elif check == "check":
        place = "" if finding.step is None else f"step {finding.step}"
    else:
        place = " ".join((finding.source or "").split())
    broad = Key(check, finding.rule, path, place)
    return broad._replace(what=redact(finding.identity or place)), broad


def _stale(key: Key) -> Finding:
    place = f"{key.path}: {key.what}" if key.path else key.what
    message = f"{key.check} no longer finds this {key.rule}: {place}"
    notes = {"repair": "run `plangate baseline`"}
    return Finding(rule="stale-baseline", message=message, path=NAME, notes=notes)
