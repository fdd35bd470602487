"""Reads the edges out of a plain value: a dict, pairs, rows or records."""

from collections.abc import Callable, Iterator
from typing import Any

from .evaluation.values import Declared, Instance, Unknown, Unreadable, is_state, known, listed

_SOURCES = ("source", "sources", "src", "from", "from_", "from_state", "from_status", "frm", "old")
_TARGETS = ("dest", "target", "targets", "dst", "to", "to_state", "to_status", "destination", "new")

Edges = Iterator[tuple[Any, Any]]


def declared(table: Any, is_known: Callable[[Any], object] | None) -> Declared:
    """`is_known` tells states from events, if the states are configured."""
    if not isinstance(known(table), dict | list | tuple | set | frozenset):
        raise Unreadable("it is not a dict, a collection of pairs or a library's machine")
    rows = list(table.items()) if isinstance(table, dict) else listed(table)
    reader = _Reader(is_known or _guess_states(table))
    read = reader.entry if isinstance(table, dict) else reader.row
    edges = [edge for row in rows for edge in read(row)]
    keys = list(filter(is_state, table)) if isinstance(table, dict) else []
    return Declared(edges, [] if reader.is_keyed_by_event else keys)


class _Reader:
    def __init__(self, is_known: Callable[[Any], object]) -> None:
        self.is_known = is_known
        self.is_keyed_by_event = False

    def entry(self, entry: tuple[Any, Any]) -> Edges:
        key, value = entry
        if isinstance(key, tuple) and len(key) == 2:
            if all(map(self.is_known, key)) or not is_state(value):
                yield from [] if value is False else _product(*key)
            else:  # (state, event): state
                yield from _product(key[0] if self.is_known(key[0]) else key[1], value)
        elif _ends(value) or (
            isinstance(value, tuple) and is_state(key) and not self.is_known(key)
        ):
            self.is_keyed_by_event = True
            yield from self.row(value)
        elif isinstance(value, dict):
            by_target = all(map(self.is_known, value)) or not all(map(is_state, value.values()))
            yield from _product(key, list(value if by_target else value.values()))
        else:
            yield from _product(key, [self._target(each) for each in listed(value)])

    def row(self, row: Any) -> Edges:
        if ends := _ends(row):
            return _product(*ends)
        parts = list(row.values() if isinstance(row, dict) else listed(row))
        if len(parts) > 2:  # the rest are events, guards and notes
            unknown = [part for part in parts if isinstance(part, Unknown)]
            parts = self._states(parts)
            if unknown and len(parts) < 2:
                unknown[0].fail()
        if len(parts) != 2:
            raise Unreadable("a row does not name one source and one target", _place(row))
        return _product(*parts)

    def _states(self, parts: list[Any]) -> list[Any]:
        several = (list, tuple, set, frozenset)
        return [
            part
            for part in parts
            if self.is_known(part) or (isinstance(part, several) and any(map(self.is_known, part)))
        ]

    def _target(self, value: Any) -> Any:
        """The state in an entry such as (state, guard)."""
        if isinstance(value, tuple | Instance) and len(found := self._states(list(value))) == 1:
            return found[0]
        return value


def _ends(record: Any) -> tuple[Any, Any] | None:
    fields = record.values if isinstance(record, Instance) else record
    if isinstance(fields, dict):
        sources = [fields[name] for name in _SOURCES if name in fields]
        targets = [fields[name] for name in _TARGETS if name in fields]
        if sources and targets and not all(isinstance(each, set) for each in fields.values()):
            return sources[0], targets[0]
    return None


def _product(sources: Any, targets: Any) -> Edges:
    for source in listed(sources):
        yield from ((source, target) for target in listed(targets) if target is not None)


def _place(row: Any) -> Any:
    return getattr(row[0] if isinstance(row, tuple | list) and row else row, "at", None)


def _guess_states(table: Any) -> Callable[[Any], bool]:
    """With no states configured, they are what an edge can both leave and enter."""
    if isinstance(table, dict):
        pairs = [(key, value) for key, value in table.items() if isinstance(key, tuple)]
        seen = [key[0] if isinstance(key, tuple) and key else key for key in table]
        if any(is_state(value) and value in seen for _, value in pairs):
            seen += [value for _, value in pairs]
        else:
            seen += [end for key, _ in pairs for end in key]
    else:
        rows = [list(row) for row in table if isinstance(row, tuple | list) and len(row) > 2]
        columns = [list(filter(is_state, column)) for column in zip(*rows, strict=False)]
        shared = [a for a in columns if any(a is not b and set(a) & set(b) for b in columns)]
        seen = [value for column in shared for value in column]
    states = set(filter(is_state, seen))
    enums = {id(each.owner) for each in states if hasattr(each, "owner")}
    return lambda value: (
        is_state(value) and (value in states or id(getattr(value, "owner", None)) in enums)
    )
