"""A report as one self-contained page. It has no script, and loads nothing."""

from collections.abc import Iterator
from pathlib import Path

from click import unstyle

from ...core.finding import Finding, Report
from ...core.rules import rule_named
from .svg import as_svg
from .text import escaped, place_of, verdict_line

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>plangate report</title>"""
_KEY = (
    '<p class="key"><span class="solid">&#9473; taken (for lint: declared)</span> &emsp;'
    '<span class="dotted">&#9480; never taken</span> &emsp;'
    '<b class="faulty">&#9473; forbidden</b></p>'
)


def as_html(report: Report) -> str:
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    lines = [_HEAD, f"<style>\n{style}</style>", "<h1>plangate</h1>"]
    if report.parts:
        lines.append(_verdict(report))
    for part in report.parts or [report]:
        lines += _section(part)
    return "\n".join([*lines, "</html>\n"])


def _verdict(report: Report) -> str:
    return f'<p class="exit-{report.exit_code}"><b>{escaped(unstyle(verdict_line(report)))}</b></p>'


def _section(report: Report) -> Iterator[str]:
    yield f"<h2>{escaped(report.check)}</h2>{_verdict(report)}"
    yield from (f"<pre>{escaped(reason)}</pre>" for reason in report.unchecked)
    if report.details:
        yield "<pre>" + "\n".join(map(escaped, report.details)) + "</pre>"
    if report.diagrams:
        yield '<div class="graphs">'
        for title, diagram in report.diagrams.items():
            yield f"<figure><figcaption>{escaped(title)}</figcaption>"
            yield f"{as_svg(diagram, title)}</figure>"
        yield f"</div>{_KEY}"
    for finding in report.findings:
        yield from _finding(finding)
    yield from (f"<h3>{escaped(title)}</h3>{html}" for title, html in report.figures.items())
    if report.rules:
        yield "<table><tr><th>Rule<th>Result<th>Witnesses<th>Fires when"
        for rule in report.rules:
            witnesses = "" if rule.witnesses is None else f"{rule.witnesses:,}"
            reason = f" ({rule.reason})" if rule.reason else ""
            yield (
                f'<tr><td><code>{rule.rule}</code><td class="{rule.result}">{rule.result}'
                f'<td>{witnesses}<td class="aside">{escaped(rule_named(rule.rule).fires + reason)}'
            )
        yield "</table>"


def _finding(finding: Finding) -> Iterator[str]:
    yield (
        f'<article><p class="{finding.severity}"><b>{finding.severity}[{finding.rule}]</b>'
        f" <code>{escaped(place_of(finding))}</code> {escaped(finding.message)}</p>"
    )
    if finding.source is not None:
        yield f"<pre>{escaped(finding.source)}</pre>"
    story = () if finding.figure else finding.story
    if events := [*(f"{step.path}:{step.line} {step.note}" for step in finding.flow), *story]:
        yield f'<ol class="timeline">{"".join(f"<li>{escaped(each)}</li>" for each in events)}</ol>'
    if finding.figure:
        yield finding.figure
    notes = (f"<dt>{escaped(label)}<dd>{escaped(note)}" for label, note in finding.notes.items())
    yield f"<dl>{''.join(notes)}</dl></article>"
