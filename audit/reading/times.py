"""Stored values as times. Each reader raises `ValueError` with what is wrong."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from ..model.history import Instant
from .values import cell_text

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH = _EPOCH.replace(tzinfo=None)
_YEAR_1971, _YEAR_2200 = 31_536_000.0, 7_258_118_400.0
# Counts from 2001 to 2100 tell their unit by their length, and are no other clock's.
_FEWEST_SECONDS, _MOST_SECONDS = 10**9, 4_102_444_800
# The values of `time-format` that count from another day: its count on 1970-01-01, and its unit.
_COUNTS = {"excel": (25_569, 86_400), "julian": (2_440_587.5, 86_400)}

_from_iso = datetime.fromisoformat
_NUMBER = re.compile(r"-?\d{1,20}([.,]\d+)?")
_COMPACT = re.compile(r"((?:19[7-9]|20\d)\d{5})(\d{4}|\d{6}|\d\d)?(?:(?<=\d{14})[.,]?(\d{1,6}))?")
_CALENDAR = re.compile(
    r"""(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})
    (?:[T ,]+(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*([AP]M)?)?
    \s*(?:UTC|GMT|Z)?([-+]\d\d(?::?\d\d)?)?(?:\s+UTC)?""",
    re.VERBOSE,
)


def instant(value: Any, time_format: str | None = None) -> Instant:
    """Read a row's time, as text or as a count since 1970. With no offset, it is in UTC."""
    try:  # digits alone might pass for a compact ISO date
        if time_format or value[4] != "-":
            time = any_instant(value, time_format)
        else:
            moment = _from_iso(value)
            span = moment - (_EPOCH if moment.tzinfo else _NAIVE_EPOCH)
            time = span.days * 86_400.0 + span.seconds + span.microseconds / 1e6  # the quickest way
    except (TypeError, LookupError, ValueError):
        time = any_instant(value, time_format)
    if _YEAR_1971 < time < _YEAR_2200:
        return time
    raise ValueError("is not a plausible time; it may stand for none")


def instant_or_none(value: Any, time_format: str | None = None) -> Instant | None:
    try:
        return None if value is None else instant(value, time_format)
    except ValueError:
        return None


def any_instant(value: Any, time_format: str | None = None) -> Instant:
    """As `instant`, of any year."""
    if not time_format and type(value) in (int, float) and _FEWEST_SECONDS <= value < 1.97e9:
        return float(round(value, 6))  # the usual count, which no other reading fits
    text = cell_text(value).upper()
    number = _NUMBER.fullmatch(text)
    if number and (count := _COUNTS.get(time_format or "")):
        return round((float(text.replace(",", ".")) - count[0]) * count[1], 3)
    if time_format:
        with suppress(ValueError, re.error):
            return _in_utc(datetime.strptime(text, time_format))
    if not number:
        return _in_utc(_calendar(text))
    counted = _epoch(float(text.replace(",", ".")) if number[1] else int(text))
    compact = _compact(text)
    if counted and compact:
        raise ValueError("may be a count or a date; set `time-format`, such as '%Y%m%d%H'")
    if time := counted or compact:
        return time
    raise ValueError(
        "is not a time since 2001, counted from 1970; set `time-format` (it may be 'excel' or"
        " 'julian'), or select a plain counter as `seq`"
    )


def _in_utc(moment: datetime) -> Instant:
    return (moment - (_EPOCH if moment.tzinfo else _NAIVE_EPOCH)).total_seconds()


def _epoch(count: float) -> Instant | None:
    """Seconds, or thousandths, millionths or billionths of one."""
    for unit in (1, 10**3, 10**6, 10**9):
        if _FEWEST_SECONDS * unit <= count < _MOST_SECONDS * unit:
            return round(count / unit, 6) if unit < 10**6 else count // (unit // 10**6) / 10**6
    return None


def _compact(text: str) -> Instant | None:
    """Such as 20260301, 20260301090000 or that with milliseconds."""
    if found := _COMPACT.fullmatch(text):
        day, time, fraction = found.groups(default="")
        with suppress(ValueError):
            return _in_utc(datetime.fromisoformat(f"{day}T{time:0<6}.{fraction:0<6}"))
    return None


def _calendar(text: str) -> datetime:
    if found := _CALENDAR.fullmatch(text):
        first, mark, second, third, hour, rest, half, offset = found.groups()
        year, month, day = _date(first, mark, second, third)
        hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour or 0)
        text = f"{year:04}-{month:02}-{day:02}T{hours:02}{rest or ':00'}{offset or ''}"
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("is not a time; write ISO 8601, or set `time-format`") from None


def _date(first: str, mark: str, second: str, third: str) -> tuple[int, int, int]:
    a, b, c = int(first), int(second), int(third)
    if len(first) == 4:
        return a, b, c
    if len(third) != 4:
        raise ValueError("has no four-digit year; set `time-format`, such as '%m/%d/%y %H:%M'")
    if mark == "." or a > 12 or a == b:
        return c, b, a
    if b > 12:
        return c, a, b
    raise ValueError("may be day or month first; set `time-format`, such as '%d/%m/%Y %H:%M'")


def shown(time: Instant | None) -> str:
    if time is None:
        return "(no time)"
    return (_EPOCH + timedelta(seconds=time)).isoformat(" ").replace("+00:00", "Z")


def shown_span(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{round(seconds / length, 1):,g} {unit}"
    return f"{round(seconds, 1):g} s"
