"""Reports for programs: one JSON object."""

import json
from dataclasses import asdict

from msgspec import to_builtins

from ...core.finding import Report
from ...db.secrets import masked_data

_INTERNAL = ("edge", "figure", "identity", "doubtful", "enforced")


def as_json(report: Report) -> str:
    parts = report.parts or [report]
    findings = [
        {"check": part.check, "rule": finding.rule, "severity": finding.severity}
        | _present(asdict(finding) | dict.fromkeys(_INTERNAL))
        | dict(zip(("from", "to"), finding.edge or (), strict=False))
        for part in parts
        for finding in part.findings
    ]
    rules = [
        {"check": part.check} | _present(asdict(rule)) for part in parts for rule in part.rules
    ]
    content = _about(report) | {"findings": findings, "rules": rules}
    if report.parts:
        content["checks"] = {part.check: _about(part) for part in parts}
    return json.dumps(masked_data(content), indent=2)


def _about(report: Report) -> dict[str, object]:
    own = to_builtins(report.result) or {}
    return {"summary": report.summary, "unchecked": report.unchecked, **own}


def _present(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value not in (None, (), [], {})}
