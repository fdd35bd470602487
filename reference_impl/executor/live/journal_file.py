"""The journal on disk: JSON Lines, a header and then events, each synced before it counts."""

import fcntl
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec

from ....db.secrets import MASK
from ....spec.errors import CannotCheck
from ..history import Past, fold
from ..ports import Event, StepId

FORMAT, VERSION = "plangate-journal", 1
_OPENING = f'{{"format":"{FORMAT}"'.encode()
_BOM = b"\xef\xbb\xbf"


class Header(msgspec.Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    run: str
    plan: str
    database: str
    instance: str
    repeatable: list[StepId]  # judged on the schema as it was before the first step


@dataclass(frozen=True, slots=True)
class StoredJournal:
    header: Header
    events: Sequence[Event]
    pasts: Mapping[StepId, Past]  # blank for any step that it does not tell of
    masked: frozenset[StepId]  # in whose last attempt a mask may stand for a secret
    size: int  # of its whole lines: a crash can leave half of another

    def is_blank(self) -> bool:
        """Nothing that it tells of has changed the world, so nothing is lost with it."""
        return not any(past.has_left_a_mark for past in self.pasts.values())


def read_journal(path: Path) -> StoredJournal | None:
    """None if no run has written there."""
    with _named(path):
        data = path.read_bytes() if path.exists() else b""
    *lines, torn = data.removeprefix(_BOM).split(b"\n")
    if not lines and _OPENING.startswith(torn[: len(_OPENING)]):
        return None
    number, pasts = 1, fold(())
    try:
        first = json.loads(lines[0]) if lines and lines[0].startswith(b"{") else {}
        if first.get("format") != FORMAT:
            raise CannotCheck(f"{path}: not a plangate journal")
        if first.get("version") != VERSION:
            raise CannotCheck(f"{path}: a version {first.get('version')} journal; upgrade plangate")
        header, events, masked = msgspec.convert(first, Header), [], set[StepId]()
        for number, line in enumerate(lines[1:], 2):  # noqa: B007 -- for the message
            if line.strip():
                event = msgspec.convert(record := json.loads(line), Event)
                pasts[event.step].take(event)
                events.append(event)
                if event.kind == "started":
                    masked.discard(event.step)
                elif MASK.encode() in line and not record.get("verbatim"):
                    masked.add(event.step)
    except (msgspec.DecodeError, TypeError, ValueError, RecursionError) as error:
        advice = "restore it, or remove it to rely on the recovery probes alone"
        raise CannotCheck(f"{path}:{number}: the journal is damaged ({error}); {advice}") from None
    return StoredJournal(header, events, pasts, frozenset(masked), len(data) - len(torn))


class JournalFile:
    """Holds a lock on its file, from before it is read until it is closed."""

    def __init__(self, path: Path, scrub: Callable[[Any], Any]) -> None:
        self.path, self._scrub, self._mutex = path, scrub, Lock()
        with _named(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = open(path, "ab", buffering=0, opener=_private)  # noqa: SIM115
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise CannotCheck(f"{path}: another run is using this journal") from None
        self._events: list[Event] = []
        self._trouble: CannotCheck | None = None
        self.masked: set[StepId] = set()

    def resume(self, stored: StoredJournal) -> None:
        with _named(self.path):
            self._file.truncate(stored.size)
        self._events = list(stored.events)
        self.masked.update(stored.masked)

    def begin(self, header: Header, *, keep_old: bool) -> None:
        """Start afresh. The old contents are copied, since a rename would take the lock along."""
        with _named(self.path):
            if keep_old:
                names = (self.path.with_name(f"{self.path.name}.{n}") for n in count(1))
                with open(next(n for n in names if not n.exists()), "xb", opener=_private) as copy:
                    copy.write(self.path.read_bytes())
                    copy.flush()
                    os.fsync(copy.fileno())
            self._file.truncate(0)
            self._write(header)
            folder = os.open(self.path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)

    def events(self) -> Sequence[Event]:
        return list(self._events)

    def append(self, event: Event) -> None:
        data = self._scrub(event.data)
        if event.kind == "ended":  # a password that happens to be one of our words leaves it be
            data |= {key: event.data[key] for key in ("status", "trace")}
        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        record = {"kind": event.kind, "step": event.step, "data": data, "at": at}
        if event.kind == "started":
            self.masked.discard(event.step)
        elif data == event.data and MASK in repr(data):  # the stars are the tool's own
            record["verbatim"] = True
        self._write(record)
        self._events.append(Event(event.kind, event.step, data))

    def close(self) -> None:
        with self._mutex:
            self._file.close()

    def _write(self, record: Any) -> None:
        line = json.dumps(msgspec.to_builtins(record), separators=(",", ":")).encode() + b"\n"
        with self._mutex:
            if self._trouble:  # nothing may follow half a line
                raise self._trouble
            try:
                with _named(self.path):
                    while line:
                        line = line[self._file.write(line) :]
                    os.fsync(self._file.fileno())
            except CannotCheck as error:
                self._trouble = error
                raise


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # the latter once the file is closed
        why = error.strerror if isinstance(error, OSError) else "it is closed"
        raise CannotCheck(f"{path}: cannot keep the journal: {why}") from None
