"""Reports for people: `full` and `concise`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from html import escape

from click import style, unstyle

from ...core.finding import Finding, Report
from ...core.words import counted
from ...db.secrets import masked

_COLOURS = {"error": "red", "warning": "yellow"}
# Where GitHub's runner sees a command: `::name` at the start of a line, and `##[name]` anywhere.
_LOG_COMMAND = re.compile(r"^[ \t]*:(?=:)|##(?=\[)", re.MULTILINE)
_VERDICTS = {0: ("passed", "green"), 1: ("failed", "red"), 2: ("could not check", "yellow")}


def printable(text: str) -> str:
    """Mask secrets, and escape what would drive a terminal or a CI log. Line breaks stay."""
    text = masked(text)
    if not text.isprintable():
        text = "".join(c if c.isprintable() or c in "\n\t" else repr(c)[1:-1] for c in text)
    return _LOG_COMMAND.sub(r"\g<0>\\", text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def paragraph(text: str) -> str:
    """Later lines are indented, so that users' text cannot pose as a line of the report."""
    return printable(text).replace("\n", "\n    ")


def escaped(value: object) -> str:
    """For HTML and SVG."""
    return escape(printable(str(value)))


def full(report: Report) -> str:
    blocks, previous = ["\n".join(_details(report))] if report.details else [], None
    for finding in report.findings:
        if finding.story and previous and finding.story == previous.story:
            finding, previous = replace(finding, story=["(as above)"]), finding
        else:
            previous = finding
        blocks.append(explained(finding))
    return "\n\n".join([*blocks, "\n".join(_closing(report))])


def concise(report: Report) -> str:
    return "\n".join([*_details(report), *map(_headline, report.findings), *_closing(report)])


def explained(finding: Finding) -> str:
    return "\n".join([_headline(finding), *_particulars(finding)])


def place_of(finding: Finding) -> str:
    parts = (finding.path, finding.line, finding.column)
    return ":".join(str(part) for part in parts if part is not None)


def unchecked_reasons(report: Report) -> list[str]:
    """All that did not happen, for formats that have no place for a rule's result."""
    unsure = [rule.rule for rule in report.rules if rule.result == "inconclusive"]
    return [*report.unchecked, *([f"inconclusive: {', '.join(unsure)}"] if unsure else [])]


def _details(report: Report) -> list[str]:
    return [one_line(line) for line in report.details]


def _headline(finding: Finding) -> str:
    place = place_of(finding)
    label = style(f"{finding.severity}[{finding.rule}]", fg=_COLOURS[finding.severity], bold=True)
    message = printable(finding.message).replace("\n", " ")
    return f"{one_line(place)}: {label} {message}" if place else f"{label} {message}"


def _particulars(finding: Finding) -> Iterator[str]:
    if finding.source is not None:
        yield one_line(f"  {finding.line} | {finding.source}")
    for hop in finding.flow:
        yield one_line(f"  via {hop.path}:{hop.line} {hop.note}".rstrip())
    for event in finding.story:
        yield f"  {one_line(event)}"
    for label, note in finding.notes.items():
        yield f"  {style(label + ':', bold=True)} {paragraph(note)}"


def _closing(report: Report) -> Iterator[str]:
    for part in report.parts or [report]:
        # Rules that were set aside are named, so that they are never taken for passes.
        set_aside: dict[tuple[str, str], list[str]] = {}
        for rule in part.rules:
            if rule.reason:
                set_aside.setdefault((rule.result, rule.reason), []).append(rule.rule)
        for (result, reason), names in set_aside.items():
            yield one_line(f"{result}: {', '.join(names)} ({reason})")
        yield from map(paragraph, part.unchecked)
    for part in report.parts:
        yield f"{part.check:7} {verdict_line(part)}"
    yield verdict_line(report)


def verdict_line(report: Report) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    results = Counter(rule.result for rule in report.rules)
    clauses = [one_line(report.summary)]
    if severities:
        clauses.append(", ".join(counted(n, s) for s, n in sorted(severities.items())))
    if results and not report.parts:
        clauses.append("rules: " + ", ".join(f"{n} {r}" for r, n in results.most_common()))
    verdict, colour = _VERDICTS[report.exit_code]
    return f"{style(verdict, fg=colour, bold=True)}: {'; '.join(clauses)}"


def plain(finding: Finding) -> str:
    """The message and all its detail, for formats that have fields for the rule and the place."""
    return unstyle("\n".join([printable(finding.message), *_particulars(finding)]))
