"""What `since` forgives: a fault whose own time is known, and is earlier."""

from math import inf

from .judging.course import Event
from .judging.judge import Case
from .model.history import History, Instant

_SAME_WRITE = 60  # seconds by which `updated_at` may trail the row that was written with it


def is_older(history: History, since: Instant) -> bool:
    times = [event.time for event in history.events()]
    return all(time is not None and time < since for time in times) and (
        (history.updated or 0) < since
    )


def forgiven(case: Case, since: Instant) -> set[Event]:
    history, events = case.history, case.history.events()
    old: set[Event] = {at for at, event in enumerate(events) if (event.time or inf) < since}
    latest = 0.0
    for at in case.judged.course.order:  # a row that seq puts after a recent one is recent
        latest = max(latest, history.hops[at].time or 0)
        if latest >= since:
            old.discard(at)
    # An UPDATE by hand leaves `updated_at` as it was, and then that dates nothing.
    latest = max([latest, *(report.time or 0 for report in history.reports)])
    if history.updated and latest + _SAME_WRITE < history.updated < since:
        old.add(None)
    return old
