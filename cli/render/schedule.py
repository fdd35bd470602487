"""A schedule's actors side by side: in columns of text, and as a sequence diagram."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...conformance.explore.explorer import Found
from ...conformance.explore.records import Event, Mark, Point, Site, StatusChange
from ...conformance.explore.terms import Terms
from .text import escaped

_FATES = {
    "pause": "is paused before {}",
    "crash": "dies before {}",
    "error": "gets an error from {}",
    "lost": "will lose the reply to {}",
    "resume": "goes on",
    "refused": "ends with {}",
    "raised": "raises {}",
    "stuck": "still waits",
}
_MOST_ROWS, _MOST_WIDTH = 24, 64
_LANE, _STORE, _ROW, _TOP = 310, 170, 42, 52


class StoryRow(NamedTuple):
    actor: str
    text: str
    place: str
    style: str  # "call", "change", "fate" or "faulty"


def rows_of(found: Found, terms: Terms, place_of: Callable[[Site], str]) -> list[StoryRow]:
    execution, rows = found.execution, []
    names, runs = dict[int, str](), Counter[str]()
    for position in _telling(found):
        event = execution.events[position]
        if event.actor not in names:
            runs[action := execution.actors[event.actor]] += 1
            names[event.actor] = action if runs[action] == 1 else f"{action} ({runs[action]})"
        text, style = _words(event, terms)
        place = "" if _is_mark(event, "start", "resume") else place_of(event.site)
        style = "faulty" if position == found.violation.position else style
        rows.append(StoryRow(names[event.actor], text, place, style))
    return rows


def _telling(found: Found) -> list[int]:
    """The positions of the changes, effects and fates, and of the read before each pause."""
    execution, violation = found.execution, found.violation
    events = execution.events[: violation.position + 1]
    raced = {*map(id, raced_reads(events)), *map(id, _stale_reads(events))}

    def tells(event: Event) -> bool:
        if not isinstance(event, Point):
            return not _is_mark(event, "start")
        is_blamed = violation.kind is not None and event.site == violation.site and event.stored
        return event.kind == "effect" or id(event) in raced or is_blamed

    shown = [at for at, event in enumerate(events) if event.actor >= 0 and tells(event)]
    # A step that changed no status, such as one that ages a lease, still has to be seen.
    actors = {events[at].actor for at in shown}
    starts = (at for at in execution.turns[:-1] if at < len(events))
    shown = sorted({*shown, *(at for at in starts if events[at].actor not in actors)})
    half = _MOST_ROWS // 2
    return shown if len(shown) <= _MOST_ROWS else shown[:half] + shown[-half:]


def raced_reads(events: list[Event]) -> Iterator[Point]:
    """The last read of each actor before its pause, unless it has written since."""
    last: dict[int, Point] = {}
    for event in events:
        if isinstance(event, Point) and (event.kind == "read" or event.stored):
            last[event.actor] = event
        elif _is_mark(event, "pause") and (read := last.get(event.actor)) and not read.stored:
            yield read


def _stale_reads(events: list[Event]) -> list[Event]:
    """The last read of the actor that came last, if another has changed the status since."""
    is_stale = False
    for event in reversed(events):
        if event.actor != events[-1].actor:
            is_stale |= isinstance(event, StatusChange)
        elif isinstance(event, Point) and event.kind == "read":
            return [event] if is_stale else []
    return []


def _is_mark(event: Event, *fates: str) -> bool:
    return isinstance(event, Mark) and event.what in fates


def _words(event: Event, terms: Terms) -> tuple[str, str]:
    if isinstance(event, Point):
        verb = {"effect": "does", "read": "reads:"}.get(event.kind, "writes:")
        return f"{verb} {event.name.call}", "call"
    if isinstance(event, StatusChange):
        source, target = (
            "(none)" if it is None else terms.state(it) for it in (event.source, event.target)
        )
        return f"{event.job}{': ' if event.job else ''}{source} -> {target}", "change"
    return _FATES.get(event.what, "runs").format(event.text), "fate"


def as_columns(rows: list[StoryRow]) -> list[str]:
    cells = [f"{_clipped(row.text, _MOST_WIDTH)}  {row.place}".rstrip() for row in rows]
    widths = {row.actor: len(row.actor) for row in rows}
    for row, cell in zip(rows, cells, strict=True):
        widths[row.actor] = max(widths[row.actor], len(cell))

    def line(texts: dict[str, str]) -> str:
        return " | ".join(texts.get(actor, "").ljust(width) for actor, width in widths.items())

    lines = [
        line({actor: actor for actor in widths}),
        "-+-".join("-" * width for width in widths.values()),
        *(line({row.actor: cell}) for row, cell in zip(rows, cells, strict=True)),
    ]
    return [each.rstrip() for each in lines] if rows else []


def as_sequence(rows: list[StoryRow], title: str) -> str:
    """A lifeline for each actor, with an arrow to the store's for each change of status."""
    actors = list(dict.fromkeys(row.actor for row in rows))
    lanes = {actor: _STORE + 50 + index * _LANE for index, actor in enumerate(actors)}
    width, height = _STORE + 50 + len(actors) * _LANE, _TOP + len(rows) * _ROW
    shapes = []
    for name, x in [("store", 50), *lanes.items()]:
        shapes.append(
            f'<path class="lifeline" d="M{x},26 V{height}"/>'
            f'<text class="actor" x="{x}" y="16">{escaped(name)}</text>'
        )
    for index, row in enumerate(rows):
        x, y = lanes[row.actor], _TOP + index * _ROW
        arrow = f'<path d="M{x},{y} H58"/><polygon points="50,{y} 60,{y - 5} 60,{y + 5}"/>'
        shapes.append(
            f'<g class="step {row.style}"><title>{escaped(row.text)}</title>'
            f'{arrow if " -> " in row.text else ""}<circle cx="{x}" cy="{y}" r="4"/>'
            f'<text x="{x + 12}" y="{y + 4}">{escaped(_clipped(row.text, 37))}</text>'
            f'<text class="place" x="{x + 12}" y="{y + 19}">{escaped(row.place)}</text></g>'
        )
    return (
        f'<svg class="sequence" role="img" aria-label="{escaped(title)}"'
        f' viewBox="0 0 {width} {height}" width="{width}">{"".join(shapes)}</svg>'
    )


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
