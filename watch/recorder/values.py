"""Reduces a statement's values to what may be written down.

That is a state, NULL, a truth value, 0 or 1. Of any other value there stays only a digest, which
tells equal values from unequal ones, under a key that is in no file.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from enum import Enum
from hashlib import blake2b
from typing import Any, Union

from . import children, settings
from .templates import Bound, Slot

Atom = Union[str, int, None]  # noqa: UP007 (Python 3.9 evaluates this)
OTHER = ""

_SEPARATORS = dict.fromkeys(map(ord, " _-"))
_STATES = {word.upper().translate(_SEPARATORS): state for word, state in settings.states.items()}
_STATUS_KEY = re.compile("stat(?:us|e)|phase", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"[\w%. -]{1,40}")
_KEY = children.OURS["PLANGATE_WATCH_KEY"].encode()
_LONGEST_WORD = _LONGEST_ROW_KEY = 200


def filled(slots: tuple[Slot, ...], parameters: Any) -> list[list[Any]]:
    """The values in each slot."""
    values = []
    for slot in slots:
        found: list[Any] = []
        for source in slot.sources:
            value = _parameter(parameters, source.key) if isinstance(source, Bound) else source
            found += value if isinstance(value, (list, tuple, set, frozenset)) else [value]
        values.append(found)
    return values


def atoms(slot: Slot, values: list[Any]) -> frozenset[Atom]:
    return frozenset([atom for value in values for atom in _atoms(value, slot.is_status)])


def state_of(word: object) -> str | None:
    if isinstance(word, int):
        word = int.__repr__(word)
    if not isinstance(word, str) or len(word) > _LONGEST_WORD:
        return None
    return _STATES.get(word.upper().translate(_SEPARATORS))


def row_key(value: Any) -> str | None:
    """A spelling that is the same wherever a key comes from. None for what is no usual key."""
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, str):
        return value.replace("-", "") if len(value) <= _LONGEST_ROW_KEY else None
    if isinstance(value, bytes):
        return row_key(value[: _LONGEST_ROW_KEY + 1].decode("latin-1"))
    return str(value.hex) if type(value).__name__ == "UUID" else None


def digests(values: list[Any]) -> list[str]:
    keys = (row_key(value) for value in values[:20])
    spelt = (key.encode(errors="replace") for key in keys if key is not None)
    return [blake2b(each, key=_KEY, digest_size=4).hexdigest() for each in spelt]


def _parameter(parameters: Any, key: int | str) -> Any:
    try:
        return parameters[str(key + 1) if _is_numbered(parameters, key) else key]  # type: ignore[operator]
    except (LookupError, TypeError):
        return NotImplemented


def _is_numbered(parameters: Any, key: int | str) -> bool:
    return (
        isinstance(key, int) and type(parameters) is not tuple and isinstance(parameters, Mapping)
    )


def _atoms(value: Any, is_status: bool | None) -> list[Atom]:
    if value is None or isinstance(value, bool):
        return [value]
    if is_status is False:
        return [int(value) if isinstance(value, int) and value in (0, 1) else OTHER]
    if isinstance(value, Enum):  # an adapter may store either its name or its value
        words = [each for each in (value.value, value.name) if state_of(each)]
        return words[: 1 if isinstance(value, (str, int)) else 2] or [OTHER]
    if isinstance(value, int):
        return [int(value) if is_status or value in (0, 1) or state_of(value) else OTHER]
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    if isinstance(value, str):
        if state_of(value) or (is_status and _PLAIN_WORD.fullmatch(value)):
            return [str.__str__(value)]
        return _in_text(value) if value[:1] in ("{", "[", '"') else [OTHER]
    # The drivers' JSON wrappers.
    if type(value).__name__.lower().endswith(("json", "jsonb")):
        return _in_json(getattr(value, "obj", getattr(value, "adapted", None)))
    return _in_json(value) if isinstance(value, dict) else [OTHER]


def _in_text(text: str) -> list[Atom]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):  # it may be PostgreSQL's {A,B}
        value = [each.strip(' "') for each in text[1:-1].split(",")]
    if isinstance(value, list):
        return [each if state_of(each) else OTHER for each in value]
    return _in_json(value)


def _in_json(value: Any) -> list[Atom]:
    """The least nested state, since deeper ones tend to be history. Keys such as "state" win."""
    level: list[tuple[Any, Any]] = [("state", value)]
    unnamed: list[Atom] = []
    for _ in range(8):
        words = [(key, each.value if isinstance(each, Enum) else each) for key, each in level]
        states = [(key, word) for key, word in words if state_of(word) and word is not True]
        states.sort(key=lambda state: len(str(state[0])))  # "state" before "previous_state"
        if named := [word for key, word in states if _STATUS_KEY.search(str(key))]:
            return named[:1]
        unnamed = unnamed or [word for _, word in states if isinstance(word, str)]
        level = [item for _, each in level if isinstance(each, dict) for item in each.items()]
    return unnamed or [OTHER]
