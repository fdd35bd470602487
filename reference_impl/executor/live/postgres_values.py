"""Reads the dates and times that PostgreSQL has and Python lacks, such as infinity and 24:00."""

from typing import Any

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format

_TYPES = ("date", "time", "timetz", "timestamp", "timestamptz", "interval")


class _TimeOrText(Loader):
    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual: Any = psycopg.adapters.get_loader(oid, Format.TEXT)
        self._usual = usual(oid, context)

    def load(self, data: Buffer) -> Any:
        try:
            return self._usual.load(data)
        except (psycopg.DataError, NotImplementedError):  # the latter for some DateStyles
            return bytes(data).decode()


def load_any_time(connection: psycopg.Connection[Any]) -> None:
    for name in _TYPES:
        connection.adapters.register_loader(name, _TimeOrText)
