"""The records of one CSV or JSON Lines file. One that cannot be read costs that record alone."""

import csv
import json
import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple, TextIO

from ...spec.errors import CannotCheck

MOST_CHARACTERS = 20_000_000  # in one record
MOST_COLUMNS = 1_000
MOST_TITLE_LINES = 30

_NULLS = dict.fromkeys(("", "NULL", "null", "\\N"))
_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_DECODED = "it is not in the expected encoding; save the file as UTF-8, or set `encoding`"


class Unread(NamedTuple):
    why: str
    text: str


# A line's number, with its values in the order of `columns`.
Record = tuple[int, list[Any] | Unread]


def column_name(heading: str) -> str:
    return re.sub(r"[\s\0-]+", "_", heading.strip().lower())


class _Lines:
    """A file's lines, some of which can be put back to be read again."""

    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._again: deque[str] = deque()
        self.taken: list[str] = []  # since the list was last cleared
        self.number = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else self._file.readline(MOST_CHARACTERS)
        if not line:
            raise StopIteration
        self.number += 1
        if len(line) == MOST_CHARACTERS:
            limit = f"the limit of {MOST_CHARACTERS:,} characters"
            raise CannotCheck(f"{self._name}:{self.number}: the line is longer than {limit}")
        self.taken.append(line)
        return line

    def put_back(self, keep: int) -> None:
        """Put back all but the first `keep` of the lines taken."""
        self._again.extendleft(reversed(self.taken[keep:]))
        self.number -= len(self.taken[keep:])
        self.taken.clear()

    def unread(self, why: str) -> Unread:
        return Unread(why, self.taken[0].strip())

    def undecoded(self) -> bool:
        return any(not line.isascii() and _UNDECODED.search(line) for line in self.taken)


class CsvFile:
    """`expected` holds names that the header may have, which tell it from a title above it."""

    def __init__(self, file: TextIO, name: str, expected: Collection[str]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))
        self._lines = lines = _Lines(file, name)
        head = list(islice(lines, MOST_TITLE_LINES))
        if head and "\0" in head[0]:
            raise CannotCheck(f"{name}: not UTF-8; save the file as UTF-8, or set `encoding`")
        choices = [
            (number, mark, next(csv.reader([line], delimiter=mark, skipinitialspace=True)))
            for number, line in enumerate(head, start=1)
            for mark in ",;\t|"
            if line.strip()
        ]
        number, self._mark, self.headings = max(
            choices,
            key=lambda choice: len(set(map(column_name, choice[2])) & set(expected)),
            default=(0, ",", []),
        )
        lines.put_back(number)
        if len(self.headings) > MOST_COLUMNS:
            raise CannotCheck(f"{name}: more than the limit of {MOST_COLUMNS:,} columns")
        self.columns: list[str] = []
        for position, heading in enumerate(map(column_name, self.headings)):
            if _UNDECODED.search(heading):
                raise CannotCheck(f"{name}:{number}: {_NOT_DECODED}")
            if heading in self.columns and heading in expected:
                raise CannotCheck(f"{name}:{number}: two columns are named {heading}")
            is_usable = heading and heading not in self.columns
            self.columns.append(heading if is_usable else f"unnamed_{position}")

    def __iter__(self) -> Iterator[Record]:
        lines, width = self._lines, len(self.columns)
        reader = csv.reader(lines, delimiter=self._mark, skipinitialspace=True, strict=True)
        while True:
            lines.taken.clear()
            number = lines.number + 1
            try:
                cells = next(reader)
                if len(cells) != width and len(lines.taken) > 1:
                    raise csv.Error
            except StopIteration:
                return
            except csv.Error:
                yield number, lines.unread("its quotes do not pair up")
                lines.put_back(1)  # an open quote would swallow the rows after it
                continue
            if lines.undecoded():
                yield number, lines.unread(_NOT_DECODED)
                cells = [_UNDECODED.sub("\ufffd", cell) for cell in cells]
            if len(cells) > width and any(cells[width:]):
                yield number, lines.unread(f"it has {len(cells)} cells, and the header {width}")
            elif cells != self.headings and "".join(cells).strip():
                cells += [""] * (width - len(cells))  # spreadsheets drop empty cells at the end
                yield number, [None if cell in _NULLS else cell for cell in cells[:width]]


class JsonLinesFile:
    """`columns` grows as keys turn up, since exporters leave out those that are null."""

    def __init__(self, file: TextIO, name: str) -> None:
        self._lines, self._name = _Lines(file, name), name
        self._positions: dict[str, int] = {}
        self.columns: list[str] = []
        self.headings = self._positions.keys()

    def __iter__(self) -> Iterator[Record]:
        lines = self._lines
        for line in lines:
            if lines.number == 1 and ("\0" in line or line.strip() == "{" or line[0] == "["):
                fix = "save it as UTF-8" if "\0" in line else "write one object on each line"
                raise CannotCheck(f"{self._name}: not JSON Lines; {fix}")
            if lines.undecoded():
                yield lines.number, lines.unread(_NOT_DECODED)
            if line.strip():
                yield lines.number, self._values(line)
            lines.taken.clear()

    def _values(self, line: str) -> list[Any] | Unread:
        try:
            record = json.loads(line)
            if not isinstance(record, dict):
                return self._lines.unread("it is not a JSON object")
            if not record.keys() <= self._positions.keys():
                self._add_columns(record)
            values: list[Any] = [None] * len(self.columns)
            for key, value in record.items():
                values[self._positions[key]] = _storable(value)
        except (ValueError, RecursionError) as error:
            why = getattr(error, "msg", "too large or too deeply nested")
            return self._lines.unread(f"it is not JSON: {why}")
        return values

    def _add_columns(self, keys: Collection[str]) -> None:
        for key in keys:
            if (name := _storable(column_name(key)) or "unnamed") not in self.columns:
                self.columns.append(name)
            self._positions[key] = self.columns.index(name)
            if len(self._positions) > MOST_COLUMNS:
                place = f"{self._name}:{self._lines.number}"
                raise CannotCheck(f"{place}: more than the limit of {MOST_COLUMNS:,} keys")


def _storable(value: Any) -> Any:
    if isinstance(value, str):  # SQLite takes no lone surrogate
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if isinstance(value, list | dict) or (isinstance(value, int) and abs(value) >= 2**63):
        return json.dumps(value)
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value  # so that 7.0 is the id 7
