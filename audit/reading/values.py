"""Stored values as numbers and lists. Each raises `ValueError` with what is wrong."""

import json
import re
import unicodedata
from typing import Any, TypedDict, cast

import msgspec

from ...spec.lifecycle import OUTCOMES

_MOST_SHOWN = 60
_WHOLE = re.compile(r"([-+]?\d{1,30})([.,]00?)?")
_SCIENTIFIC = re.compile(r"(\d)(?:[.,](\d+))?E\+(\d\d?)", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?![.,]000$)([,.\s])\d{3}(\1\d{3})*")  # 1.000 may be 1


class _Verdict(TypedDict):
    criterion: str
    outcome: str
    evidence: str


_SOUND_CRITERIA = msgspec.json.Decoder(list[str]).decode
_SOUND_VERDICTS = msgspec.json.Decoder(list[_Verdict]).decode


def whole(value: Any) -> int:
    if type(value) is int:
        return value
    if type(value) is str and value.isdecimal() and len(value) < 20:
        return int(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if found := _WHOLE.fullmatch(cell_text(value)):
        return int(found[1])
    raise ValueError("is not a whole number")


def cell_text(value: Any) -> str:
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


def plain_word(text: str) -> str:
    """An actor or a status, however a keyboard or a file system composed its letters."""
    return unicodedata.normalize("NFKC", text).strip()


def shortened(value: Any) -> str:
    text = as_text(value)
    return repr(text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}...")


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
