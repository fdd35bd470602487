"""Reports as GitHub Actions workflow commands, which become annotations."""

from collections.abc import Mapping

from click import unstyle

from ...core.finding import Report
from .text import plain, printable, unchecked_reasons, verdict_line

_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def as_annotations(report: Report) -> str:
    lines = []
    for finding in report.findings:
        place = {"file": finding.path, "line": finding.line, "col": finding.column}
        title = {"title": f"plangate ({finding.rule})"}
        lines.append(_command(finding.severity, title | place, plain(finding)))
    for reason in unchecked_reasons(report):
        lines.append(_command("error", {"title": "plangate could not check"}, printable(reason)))
    # A command too, since the summary holds users' text, and a plain line could pose as one.
    lines.append(_command("notice", {"title": "plangate"}, unstyle(verdict_line(report))))
    return "\n".join(lines)


def _command(name: str, properties: Mapping[str, object], data: str) -> str:
    listed = ",".join(
        f"{key}={printable(str(value)).translate(_IN_PROPERTY)}"
        for key, value in properties.items()
        if value is not None
    )
    return f"::{name} {listed}::{data.translate(_IN_DATA)}"
