"""Loads exports into a temporary database, so that they are sorted on disk."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from ...core.options.audit import EXPORT_SUFFIXES
from ...spec.errors import CannotCheck
from .export_files import CsvFile, JsonLinesFile, Unread, column_name

PLACE = "plangate_place"  # a column with the file and line of each row
_LINES_A_FILE = 2**40
_NO_SUCH_TABLE = "no such table: "


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Exports:
    """One file, or a folder of them. Each is the table of its name."""

    def __init__(self, path: Path, db: sqlite3.Connection, encoding: str) -> None:
        self._db, self._path = db, path
        self._encoding = "utf-8-sig" if encoding == "utf-8" else encoding
        self._loaded: list[Path] = []
        self.files: dict[str, list[Path]] = {}
        try:
            self._beside = sorted(path.iterdir()) if path.is_dir() else [path]
        except OSError as error:
            raise CannotCheck(f"{path}: {error.strerror}") from None
        for file in self._beside:
            if file.suffix.lower() in EXPORT_SUFFIXES:
                self.files.setdefault(column_name(file.stem), []).append(file)
        db.execute("pragma journal_mode = off")
        db.execute("begin")
        db.execute("create table plangate_unread (place, why, text)")

    def load_for(self, relation: str, columns: Sequence[str], *, any_name: bool) -> None:
        """Load the files that `relation` reads. SQLite tells which, by missing them."""
        expected = {*columns, *re.findall(r"\w+", relation.lower())}
        expected |= set(map(column_name, re.findall(r'"([^"]+)"', relation)))
        while True:
            try:
                self._db.execute(f"select * from {relation} limit 0")
                return
            except sqlite3.OperationalError as error:
                table = str(error).removeprefix(_NO_SUCH_TABLE)
                path = table != str(error) and self._file(table, any_name and not self._loaded)
                if not path or self.has_table(table):
                    return  # the caller's own query meets the error again
            if path not in self._loaded:
                self._load(path, expected, columns)
            stored = f"plangate_{self._loaded.index(path)}"
            self._db.execute(f"create view {quoted(table)} as select * from {stored}")

    def has_table(self, name: str) -> bool:
        listing = "select 1 from sqlite_master where name = ? collate nocase"
        return bool(self._db.execute(listing, [name]).fetchone())

    def _file(self, table: str, any_name: bool) -> Path | None:
        if self._path.is_file():
            is_named = column_name(self._path.stem) in map(column_name, (table, Path(table).stem))
            return self._path if is_named or any_name else None
        if table.lower().endswith(EXPORT_SUFFIXES) and (self._path / table).is_file():
            return self._path / table
        paths = self.files.get(column_name(table), [])
        if len(paths) > 1:
            raise CannotCheck(f"{paths[0]} and {paths[1]} are both the table {table}; keep one")
        return paths[0] if paths else None

    def _load(self, path: Path, expected: Collection[str], if_empty: Sequence[str]) -> None:
        """`expected` are names that its header may have; a file with none gets `if_empty`."""
        table = f"plangate_{len(self._loaded)}"
        self._loaded.append(path)
        self._db.execute(f"create table {table} ({PLACE})")
        try:
            with path.open(encoding=self._encoding, errors="surrogateescape", newline="") as file:
                is_csv, name = path.suffix.lower() in (".csv", ".tsv"), str(path)
                records = CsvFile(file, name, expected) if is_csv else JsonLinesFile(file, name)
                # As text, a cell equals the number that a query compares it with.
                affinity = "text" if is_csv else ""
                for width, rows in groupby(self._rows(records), key=len):
                    self._widen(table, records.columns, affinity)
                    marks = ", ".join("?" * width)
                    self._db.executemany(f"insert into {table} values ({marks})", rows)
                self._widen(table, records.columns or if_empty, affinity)
        except OSError as error:
            raise CannotCheck(f"{path}: {error.strerror}") from None
        except UnicodeError as error:
            raise CannotCheck(f"{path}: not {self._encoding}: {error}") from None
        # SQLite would take "Job ID" for a string, if only job_id were a column.
        for heading in {each.strip().lower() for each in records.headings} - {*records.columns}:
            if heading.isprintable() and (column := column_name(heading)) in records.columns:
                alias = f"{quoted(heading)} {affinity} as ({quoted(column)})"
                self._db.execute(f"alter table {table} add column {alias}")

    def _rows(self, records: CsvFile | JsonLinesFile) -> Iterator[list[Any]]:
        first = (len(self._loaded) - 1) * _LINES_A_FILE
        for line, values in records:
            if isinstance(values, Unread):
                unread = (first + line, values.why, values.text.encode(errors="backslashreplace"))
                self._db.execute("insert into plangate_unread values (?, ?, ?)", unread)
            else:
                yield [first + line, *values]

    def _widen(self, table: str, columns: Sequence[str], affinity: str) -> None:
        known = len(self._db.execute(f"select * from {table} limit 0").description) - 1
        for column in columns[known:]:
            self._db.execute(f"alter table {table} add column {quoted(column)} {affinity}")

    def left_out(self) -> list[str]:
        """Files that look like further parts of a table that was read, such as `jobs (2).csv`."""
        return [
            f"{file} was not read; join it to {path.name}, or move it away"
            for path in self._loaded
            for file in self._beside
            if file not in self._loaded
            and (rest := file.name.removeprefix(path.stem)) != file.name
            and re.fullmatch(rf"[\W_]*(part)?[\W_]*\d[\W_\d]*{path.suffix}(\.gz)?", rest)
        ]

    def unread(self) -> Iterator[tuple[int, str, bytes]]:
        """The place of each record that could not be read, why, and its text."""
        return self._db.execute("select place, why, text from plangate_unread order by rowid")

    def locate(self, place: int) -> tuple[str, int]:
        file, line = divmod(place, _LINES_A_FILE)
        return str(self._loaded[file]), line
