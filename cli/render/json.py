"""Reports for programs: one JSON object."""

import json
from dataclasses import asdict

from ...spec.finding import Report


def as_json(report: Report) -> str:
    findings = [
        {"rule": finding.rule, "severity": finding.severity} | _present(asdict(finding))
        for finding in report.findings
    ]
    return json.dumps(
        {
            "summary": report.summary,
            "findings": findings,
            "rules": [_present(asdict(rule)) for rule in report.rules],
            "unchecked": report.unchecked,
            **report.facts,
        },
        indent=2,
    )


def _present(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value not in (None, (), [], {})}
