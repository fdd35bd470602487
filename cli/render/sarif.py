"""Reports as SARIF 2.1.0."""

import json
from urllib.parse import quote

from ...core.finding import Finding, Report
from ...core.rules import Rule, rule_named
from ...db.secrets import masked
from .text import plain, printable, unchecked_reasons

Json = dict[str, object]


def as_sarif(report: Report) -> str:
    from importlib.metadata import version

    names = sorted({each.rule for each in report.findings} | {each.rule for each in report.rules})
    unchecked = unchecked_reasons(report)
    driver = {
        "name": "plangate",
        "version": version("plangate"),
        "rules": [_rule(rule_named(name)) for name in names],
    }
    invocation = {
        "executionSuccessful": not unchecked,
        "exitCode": report.exit_code,
        "toolExecutionNotifications": [
            {"level": "error", "message": _message(reason)} for reason in dict.fromkeys(unchecked)
        ],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, names.index(each.rule)) for each in report.findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.fires},
        "fullDescription": {"text": rule.why},
        "help": {"text": f"{rule.why} `plangate rule {rule.name}` has examples."},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, rule_index: int) -> Json:
    # Code scanning drops a result with no file, so those of a run point at the configuration.
    path = finding.path if finding.path and "://" not in finding.path else "pyproject.toml"
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(plain(finding)),
        "locations": [_location(path, finding.line, finding.column)],
    }
    if finding.flow:
        hops = [
            {"location": _location(hop.path, hop.line) | {"message": _message(hop.note or "via")}}
            for hop in finding.flow
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": hops}]}]
    return result


def _message(text: str) -> Json:
    """Braces mark placeholders, unless they are doubled."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}")}


def _location(path: str, line: int | None, column: int | None = None) -> Json:
    region = {"startLine": line or 1} | ({"startColumn": column} if column else {})
    uri = quote(masked(path), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
