"""Stored values as times, numbers and lists. Each raises `ValueError` with what is wrong."""

import json
import re
from datetime import UTC, datetime, timedelta
from typing import Any, TypedDict, cast

import msgspec

from ...spec.lifecycle import OUTCOMES
from ..model.history import Instant

_YEAR_9999 = 253_402_214_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH = _EPOCH.replace(tzinfo=None)
_NUMBER = re.compile(r"-?\d{1,19}([.,]\d+)?")
_WHOLE = re.compile(r"([-+]?\d{1,30})([.,]00?)?")
_SCIENTIFIC = re.compile(r"(\d)(?:[.,](\d+))?E\+(\d\d?)", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?![.,]000$)([,.\s])\d{3}(\1\d{3})*")  # 1.000 may be 1
_CALENDAR = re.compile(
    r"""(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})
    (?:[T ,]+(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*([AP]M)?)?
    \s*(?:UTC|GMT|Z)?([-+]\d\d(?::?\d\d)?)?(?:\s+UTC)?""",
    re.VERBOSE,
)


class _Verdict(TypedDict):
    criterion: str
    outcome: str
    evidence: str


_SOUND_CRITERIA = msgspec.json.Decoder(list[str]).decode
_SOUND_VERDICTS = msgspec.json.Decoder(list[_Verdict]).decode


def instant(value: Any, time_format: str | None = None) -> Instant:
    """Read a time as text or as a count since 1970. With no offset, it is in UTC."""
    if type(value) is not str or time_format:
        return _other_instant(value, time_format)
    try:
        if value[4] != "-":  # digits alone might pass for a compact ISO date
            return _other_instant(value, None)
        moment = datetime.fromisoformat(value)
    except (IndexError, ValueError):
        return _other_instant(value, None)
    return (moment - (_EPOCH if moment.tzinfo else _NAIVE_EPOCH)).total_seconds()


def _other_instant(value: Any, time_format: str | None) -> Instant:
    if isinstance(value, (int, float)):
        return _epoch(value)
    if type(value) is str and value.isdecimal() and len(value) < 20 and not time_format:
        return _epoch(int(value))
    text = _text(value).upper()
    try:
        moment = datetime.strptime(text, time_format) if time_format else None
    except (ValueError, re.error):
        moment = None
    if moment is None and (number := _NUMBER.fullmatch(text)):
        return _epoch(float(text.replace(",", ".")) if number[1] else int(text))
    moment = moment or _calendar(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _epoch(count: float) -> Instant:
    """Seconds, or thousandths, millionths or billionths of one: today's differ in length."""
    if -1e9 < count < 1e11:
        return count if type(count) is int else round(count, 6)
    if 0 < count < 1e14:
        return round(count / 1_000, 6)
    if 0 < count < 1e17:
        return count // 1 / 1_000_000
    if 0 < count < 1e20:
        return count // 1_000 / 1_000_000
    raise ValueError("is not a time")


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
    if time is None or not -1e9 < time < _YEAR_9999:
        return "(no time)"
    return (_EPOCH + timedelta(seconds=time)).isoformat(" ").replace("+00:00", "Z")


def whole(value: Any) -> int:
    if type(value) is int:
        return value
    if type(value) is str and value.isdecimal() and len(value) < 20:
        return int(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if found := _WHOLE.fullmatch(_text(value)):
        return int(found[1])
    raise ValueError("is not a whole number")


def _text(value: Any) -> str:
    text = "" if value is None else as_text(value).strip()
    if not text:
        raise ValueError("is empty")
    if found := _SCIENTIFIC.fullmatch(text):
        digits, length = found[1] + (found[2] or ""), int(found[3]) + 1
        if len(digits) < length:
            raise ValueError("was rounded by a spreadsheet; export the column as text")
        return f"{digits[:length]}.{digits[length:].rstrip('0')}".rstrip(".")
    return re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text


def as_text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _json_list(value: Any) -> list[Any]:
    try:
        data = json.loads(value)
        if isinstance(data, str):  # JSON text that was encoded once more on its way out
            data = json.loads(data)
    except (TypeError, ValueError, RecursionError):
        data = None
    if not isinstance(data, list):
        raise ValueError("is not a JSON list")  # noqa: TRY004
    return data


def criteria(value: Any) -> list[str]:
    try:
        return _SOUND_CRITERIA(value)
    except (TypeError, ValueError, msgspec.DecodeError):
        listed = [] if value in (None, "", "null") else _json_list(value)
    if not all(isinstance(criterion, str) for criterion in listed):
        raise ValueError("is not a list of texts")
    return listed


def verdicts(value: Any) -> list[dict[str, str]]:
    """Each entry with all three fields as text, so that what one lacks is a rule's to name."""
    try:
        entries = cast("list[dict[str, str]]", _SOUND_VERDICTS(value))
    except (TypeError, ValueError, RecursionError, msgspec.DecodeError):
        entries = list(map(_as_verdict, _json_list(value)))
    for entry in entries:
        if entry["outcome"] not in OUTCOMES:
            entry["outcome"] = entry["outcome"].strip().lower()
    return entries


def _as_verdict(entry: Any) -> dict[str, str]:
    if not isinstance(entry, dict):
        raise ValueError("is not a list of objects")  # noqa: TRY004
    fields = {key: entry.get(key) or "" for key in _Verdict.__annotations__}
    return {
        key: each if isinstance(each, str) else json.dumps(each) for key, each in fields.items()
    }
