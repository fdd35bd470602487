"""Loads a folder of exports into a temporary database, so that they are sorted on disk."""

import sqlite3
from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from ...spec.errors import CannotCheck
from .export_files import CsvFile, JsonLinesFile, column_name

PLACE = "plangate_place"  # a column with the file and line of each row
_JSON_LINES = (".jsonl", ".ndjson")
_SUFFIXES = (".csv", ".tsv", *_JSON_LINES)
_LINES_A_FILE = 2**40


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Exports:
    """Each file is the table of its name."""

    def __init__(self, folder: Path, db: sqlite3.Connection, encoding: str) -> None:
        self._db = db
        self._encoding = "utf-8-sig" if encoding == "utf-8" else encoding
        self._loaded: list[Path] = []
        self.files: dict[str, list[Path]] = {}
        try:
            for path in sorted(folder.iterdir()):
                if path.suffix.lower() in _SUFFIXES:
                    self.files.setdefault(column_name(path.stem), []).append(path)
        except OSError as error:
            raise CannotCheck(f"{folder}: {error.strerror}") from None
        if not self.files:
            raise CannotCheck(f"{folder}: no CSV or JSON Lines file in this folder")
        db.execute("pragma journal_mode = off")
        db.execute("begin")
        db.execute("create table plangate_unread (place, why)")

    def load(self, table: str, expected: Collection[str], if_empty: Collection[str]) -> None:
        """`expected` are names that its header may have; a file with none gets `if_empty`."""
        path, *others = self.files[table]
        if others:
            raise CannotCheck(f"{path} and {others[0].name} are both the table {table}; keep one")
        if path in self._loaded:
            return
        self._loaded.append(path)
        self._db.execute(f"create table {quoted(table)} ({PLACE})")
        try:
            with path.open(encoding=self._encoding, errors="surrogateescape", newline="") as file:
                is_json = path.suffix.lower() in _JSON_LINES
                name = str(path)
                records = JsonLinesFile(file, name) if is_json else CsvFile(file, name, expected)
                for width, rows in groupby(self._rows(records), key=len):
                    self._widen(table, records.columns)
                    self._db.executemany(
                        f"insert into {quoted(table)} values ({', '.join('?' * width)})", rows
                    )
                self._widen(table, records.columns or if_empty)
        except OSError as error:
            raise CannotCheck(f"{path}: {error.strerror}") from None
        except UnicodeError as error:
            raise CannotCheck(f"{path}: not {self._encoding}: {error}") from None

    def _rows(self, records: CsvFile | JsonLinesFile) -> Iterator[list[Any]]:
        first = (len(self._loaded) - 1) * _LINES_A_FILE
        for line, values in records:
            if isinstance(values, str):
                unread = (first + line, values)
                self._db.execute("insert into plangate_unread values (?, ?)", unread)
            else:
                yield [first + line, *values]

    def _widen(self, table: str, columns: Collection[str]) -> None:
        known = len(self._db.execute(f"select * from {quoted(table)} limit 0").description) - 1
        for column in list(columns)[known:]:
            self._db.execute(f"alter table {quoted(table)} add column {quoted(column)}")

    def unread(self) -> Iterator[tuple[int, str]]:
        """The place of each record that could not be read, and why."""
        return self._db.execute("select place, why from plangate_unread order by rowid")

    def locate(self, place: int) -> tuple[str, int]:
        file, line = divmod(place, _LINES_A_FILE)
        return str(self._loaded[file]), line
