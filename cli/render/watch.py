"""The table of every write site that `watch` saw."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...core.finding import Report
from .text import escaped

if TYPE_CHECKING:
    from ...watch.check import WatchResult, WriteLine

_NO_GUARD = {
    "unguarded": ("none", "fail"),
    "doubtful": ("unproven", "inconclusive"),
    "unreadable": ("unreadable", "inconclusive"),
    "unjudged": ("not judged", "aside"),
}


def with_table(report: "Report[WatchResult]") -> "Report[WatchResult]":
    sites = report.result.writes if report.result else ()
    if not sites:
        return report
    rows = [("write", "function", "sets", "guard"), *map(_cells, sites)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    html = "".join(map(_html_row, sites))
    table = f'<table style="margin-bottom: 1.5rem"><tr><th>Write<th>Sets<th>Guard{html}</table>'
    return replace(report, details=lines, figures={"Every write that the run sent": table})


def _cells(site: "WriteLine") -> tuple[str, str, str, str]:
    guard = _NO_GUARD[site.result][0] if site.result in _NO_GUARD else ", ".join(site.guards)
    function = site.function.rpartition(".")[2]
    return f"{site.path}:{site.line}", function, ", ".join(site.states) or "?", guard


def _html_row(site: "WriteLine") -> str:
    place, function, states, guard = map(escaped, _cells(site))
    colour = _NO_GUARD[site.result][1] if site.result in _NO_GUARD else "pass"
    return (
        f"<tr><td><code>{place}</code> {function}"
        f'<pre class="aside">{escaped(site.statement)}</pre>'
        f'<td>{states}<td class="{colour}">{guard}'
    )
