"""What a transaction has done so far, and the record of each write with that history."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from . import GENERATED, log, running, senders
from .templates import Bound, Template
from .values import Atom, atoms, digests, filled, row_key, state_of

# These keep memory flat, however many statements a run or one transaction sends.
_MOST_REMEMBERED, _MOST_STATEMENTS, _MOST_KEYS = 2048, 256, 256


class Origin(NamedTuple):
    """What an ORM knows of a statement, and the SQL does not show."""

    style: str = "sql"  # or: django, django-save, django-new, sqlalchemy, sqlalchemy-flush
    model: str = ""
    locks: tuple[str, ...] = ()  # the tables of a FOR UPDATE that SQLite lacks; "*" for all
    unchanged: tuple[str, ...] = ()  # the columns that a save() only writes back
    assigned_in: tuple[Any, ...] = ()  # the frames that set the attribute


class Sent(NamedTuple):
    template: Template
    dialect: str
    origin: Origin
    level: str | None  # the isolation that the code asked for
    generated: Callable[[], Iterable[Any]]


class _Earlier(NamedTuple):
    text: str
    locks: tuple[str, ...]
    level: str | None
    slots: tuple[frozenset[Atom], ...]
    caller: object  # False if the statement is not the source's
    after: int  # for a read: how many other statements came first


_Keys = dict[int, set[Any]]  # by slot; one that holds None matches any key
_recorded: dict[object, str] = {}  # the id of each record that is in the log already


class Transaction:
    def __init__(self) -> None:
        self._earlier: dict[_Earlier, _Keys] = {}
        self._changes = 0
        self._writes: set[str] = set()
        self._untold: _Keys | None = None  # of an INSERT that gave the program no keys

    def add(self, sent: Sent, parameters: Any) -> None:
        template = sent.template
        is_plain_read = template.kind == "read" and not sent.origin.locks
        if is_plain_read and not template.is_on_table:
            return
        values = filled(template.slots, parameters) if template.is_on_table else []
        slots: tuple[frozenset[Atom], ...] = ()
        caller: object = False
        if not is_plain_read:
            for write in tuple(self._writes):
                _note_later(write, template.text, sent.origin.locks)
        if template.is_on_table and template.changes_rows:
            slots = tuple(map(atoms, template.slots, values)) if template.kind == "write" else ()
            sender = senders.sender(lambda code: _names_one_of(code, slots))
            if sender.is_migration:
                return
            if sender.is_left_to_framework:
                sender = sender._replace(frames=(*sent.origin.assigned_in, *sender.frames))
            caller = sender.caller if sender.frames else False
            if template.kind == "write":
                self._record(sent, sender, slots, values)
        after = self._changes if is_plain_read else 0
        earlier = _Earlier(template.text, sent.origin.locks, sent.level, slots, caller, after)
        if (keys := self._earlier.get(earlier)) is None:
            keys = self._earlier[earlier] = {}
            self._changes += not is_plain_read
            if len(self._earlier) > _MOST_STATEMENTS:
                self._earlier.pop(next(iter(self._earlier)), None)
        for number, found in enumerate(values):
            _remember(keys, number, found)
        if template.is_insert and caller is not False:
            generated = _generated(sent)
            _remember(keys, GENERATED, generated)
            self._untold = None if generated else keys
        elif self._untold is not None and template.is_on_table and not template.changes_rows:
            _remember(self._untold, GENERATED, [None])  # this may be how it learns them

    def _record(
        self,
        sent: Sent,
        sender: senders.Sender,
        slots: tuple[frozenset[Atom], ...],
        values: list[list[Any]],
    ) -> None:
        template = sent.template
        before = () if template.is_insert else self._before(sender, template, values)
        key = (template.text, sent.origin, sender.frames, slots, before)
        if (name := _recorded.get(key)) is None:
            if len(_recorded) > _MOST_REMEMBERED:
                _recorded.clear()
            name = _recorded[key] = os.urandom(6).hex()
            log.append(
                "Write",
                id=name,
                text=template.text,
                dialect=sent.dialect,
                slots=[
                    {
                        "atoms": list(slots[number]),
                        "digests": digests(values[number]),
                        "is_inline": not any(isinstance(each, Bound) for each in slot.sources),
                    }
                    for number, slot in enumerate(template.slots)
                ],
                frames=sender.frames,
                test=running.test_name(),
                before=[
                    (text, locks, level, [{"atoms": list(each)} for each in its_slots], *rest)
                    for text, locks, level, its_slots, *rest in before
                ],
                **sent.origin._asdict(),
            )
        if not template.is_insert and len(self._writes) < _MOST_STATEMENTS:
            self._writes.add(name)

    def _before(
        self, sender: senders.Sender, template: Template, values: list[list[Any]]
    ) -> tuple[Any, ...]:
        """Each earlier statement, with the pairs of slots in which it and this one agree."""
        if not self._earlier:
            return ()
        numbers = range(template.first_condition, len(values))
        mine = [(number, set(map(row_key, values[number]))) for number in numbers]
        before = []
        for earlier, keys in list(self._earlier.items()):
            shared = tuple(
                (number, slot)
                for slot, theirs in list(keys.items())
                for number, wanted in mine
                if None in theirs or wanted <= theirs
            )
            before.append((*earlier[:4], earlier.caller == sender.caller, shared))
        return tuple(before)


def _generated(sent: Sent) -> list[Any]:
    """The keys that an INSERT gave the program. None stands for any."""
    keys = list(filter(row_key, sent.generated()))
    if not keys:
        return [None] if re.search(r"(?i)\b(?:RETURNING|OUTPUT)\b", sent.template.text) else []
    if len(keys) == 1 and isinstance(keys[0], int):  # lastrowid: MySQL's first, or SQLite's last
        rows = max((len(slot.sources) for slot in sent.template.slots), default=1)
        return [keys[0] + (n if sent.dialect == "mysql" else -n) for n in range(rows)]
    return keys


def _remember(keys: _Keys, slot: int, values: list[Any]) -> None:
    known = keys.setdefault(slot, set())
    if None not in known:
        known.update(map(row_key, values))
        if len(known) > _MOST_KEYS:
            keys[slot] = {None}


@lru_cache(maxsize=_MOST_REMEMBERED)
def _note_later(write: str, text: str, locks: tuple[str, ...]) -> None:
    log.append("Later", write=write, text=text, locks=locks)


def _names_one_of(code: CodeType, slots: tuple[frozenset[Atom], ...]) -> bool:
    return any(state_of(atom) in _states_named(code) for slot in slots for atom in slot)


@lru_cache(maxsize=_MOST_REMEMBERED)
def _states_named(code: CodeType) -> set[str]:
    nested = [each if isinstance(each, tuple) else (each,) for each in code.co_consts]
    texts = [text for each in nested for text in each if isinstance(text, str)]
    quoted = [word for text in texts for word in re.findall(r"['\"](\w+)['\"]", text)]
    members = [name for name in code.co_names if name.isupper()]
    return set(filter(None, map(state_of, (*texts, *quoted, *members))))
