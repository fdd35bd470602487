"""Hooks Django's ORM, on any database."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any

from . import senders, settings
from .connections import Connection, connection_of, generated_keys, noting_each, sent_by
from .log import never_raises
from .patching import after
from .postgres import text_of
from .transactions import Origin

_DIALECTS = {"postgresql": "postgres", "microsoft": "tsql"}
# These stand on an instance's `_state`, and hold plain values, so copies and pickles keep them.
_STORED, _ASSIGNED = "_plangate_stored", "_plangate_assigned"


def hook_connections(base: Any) -> None:
    cursor = sys.modules["django.db.backends.utils"].CursorWrapper
    execute, executemany = cursor._execute, cursor._executemany

    @wraps(execute)
    def _execute(self: Any, sql: Any, params: Any, *context: Any) -> Any:
        connection = _connection(self.db)
        result = sent_by(connection, execute, self, sql, params, *context)
        _note(connection, self, sql, (params,))
        return result

    @wraps(executemany)
    def _executemany(self: Any, sql: Any, rows: Any, *context: Any) -> Any:
        connection = _connection(self.db)
        rows, left = noting_each(rows, partial(_note, connection, self, sql))
        result = sent_by(connection, executemany, self, sql, rows, *context)
        _note(connection, self, sql, left)
        return result

    cursor._execute, cursor._executemany = _execute, _executemany
    for name in ("commit", "rollback"):
        after(base.BaseDatabaseWrapper, name, lambda _, database: _connection(database).end())
    _hook_atomic(sys.modules["django.db.transaction"])


def hook_models(models: Any) -> None:
    from importlib import import_module

    _hook_compiler(import_module("django.db.models.sql.compiler").SQLCompiler)
    _hook_saves(models.Model)
    models.signals.class_prepared.connect(_prepared, weak=False)


def _connection(database: Any) -> Connection:
    return connection_of(database, _DIALECTS.get(database.vendor, database.vendor))


@never_raises
def _note(connection: Connection, cursor: Any, sql: Any, rows: Iterable[Any]) -> None:
    database = cursor.db
    if connection.origin.style == "django-new" and sql[:6] == "UPDATE" and not cursor.rowcount:
        return  # save() tries an UPDATE before it inserts an object that was given its key
    connection.sent(
        text_of(sql, cursor.cursor),
        rows,
        style="mysql" if connection.dialect == "mysql" else "format",
        autocommit=database.autocommit or database.in_atomic_block,
        level=database.settings_dict["OPTIONS"].get("isolation_level"),
        generated=partial(generated_keys, cursor.cursor),
    )


def _hook_atomic(transaction: Any) -> None:
    enter, leave = transaction.Atomic.__enter__, transaction.Atomic.__exit__

    @wraps(enter)
    def __enter__(self: Any) -> None:
        database = transaction.get_connection(self.using)
        connection = _connection(database)
        connection.is_muted = True  # the block counts, and not the BEGIN or SAVEPOINT that it sends
        try:
            enter(self)
        finally:
            connection.is_muted = False
        if not getattr(self, "_from_testcase", False):
            connection.open(len(database.savepoint_ids))

    @wraps(leave)
    def __exit__(self: Any, *failure: Any) -> Any:
        database = transaction.get_connection(self.using)
        _connection(database).close(len(database.savepoint_ids))
        return leave(self, *failure)

    transaction.Atomic.__enter__, transaction.Atomic.__exit__ = __enter__, __exit__


@contextmanager
def _told(database: Any, origin: Origin) -> Iterator[None]:
    connection = _connection(database)
    previous, connection.origin = connection.origin, origin
    try:
        yield
    finally:
        connection.origin = previous


def _hook_compiler(compiler: Any) -> None:
    original = compiler.execute_sql

    @wraps(original)
    def execute_sql(self: Any, *args: Any, **keywords: Any) -> Any:
        query, database = self.query, self.connection
        if query.compiler == "SQLUpdateCompiler" and not _connection(database).origin.model:
            origin = Origin("django", query.model.__name__)
        elif query.select_for_update and not database.features.has_select_for_update:
            origin = Origin(locks=tuple(_locked_tables(query)) or ("*",))
        else:
            return original(self, *args, **keywords)
        with _told(database, origin):
            return original(self, *args, **keywords)

    compiler.execute_sql = execute_sql


def _locked_tables(query: Any) -> Iterator[str]:
    for path in query.select_for_update_of:
        model = query.model
        for name in path.split("__"):
            related = {field.name: field.related_model for field in model._meta.get_fields()}
            model = related.get(name) or model
        yield model._meta.db_table


def _status_fields(model: Any) -> list[Any]:
    return [
        field
        for field in model._meta.concrete_fields
        if [field.model._meta.db_table.lower(), field.column.lower()] in settings.columns
    ]


def _hook_saves(model: Any) -> None:
    original = model._save_table

    @wraps(original)
    def _save_table(self: Any, *args: Any, **keywords: Any) -> Any:
        if not getattr(type(self), _STORED, False):
            return original(self, *args, **keywords)
        using = keywords.get("using") or args[4]
        with _told(sys.modules["django.db"].connections[using], _saving(self)):
            return original(self, *args, **keywords)

    def saved(_: Any, instance: Any, *args: Any, update_fields: Any = None, **rest: Any) -> None:
        _note_stored(instance, update_fields)

    def refreshed(
        _: Any, instance: Any, using: Any = None, fields: Any = None, **rest: Any
    ) -> None:
        _note_stored(instance, fields)

    model._save_table = _save_table
    after(model, "save_base", saved)
    after(model, "refresh_from_db", refreshed)


@never_raises
def _prepared(sender: Any, **signal: Any) -> None:
    """Only the watched models pay for knowing what was loaded, and who changed it."""
    if getattr(sender, _STORED, False) or not (fields := _status_fields(sender)):
        return
    setattr(sender, _STORED, True)
    names, set_attribute = {field.attname for field in fields}, sender.__setattr__
    from_db = sender.from_db.__func__

    @wraps(from_db)
    def loaded(cls: Any, *args: Any, **keywords: Any) -> Any:
        instance = from_db(cls, *args, **keywords)
        _note_stored(instance, None)
        return instance

    def __setattr__(self: Any, name: str, value: Any) -> None:
        if name in names and name in self.__dict__:
            setattr(self._state, _ASSIGNED, tuple(map(tuple, senders.sender().frames)))
        set_attribute(self, name, value)

    sender.from_db = classmethod(loaded)
    sender.__setattr__ = __setattr__


def _note_stored(instance: Any, only: Any) -> None:
    if not getattr(type(instance), _STORED, False):
        return
    stored = dict(getattr(instance._state, _STORED, ()))
    for field in instance._meta.concrete_fields:
        if field.attname in vars(instance) and (only is None or field.name in only):
            stored[field.attname] = _comparable(vars(instance)[field.attname])
    setattr(instance._state, _STORED, stored)
    if only is None:
        vars(instance._state).pop(_ASSIGNED, None)


def _saving(instance: Any) -> Origin:
    stored, values = getattr(instance._state, _STORED, {}), vars(instance)
    unchanged = [
        field.column.lower()
        for field in instance._meta.concrete_fields
        if not getattr(field, "auto_now", False)
        and stored.get(field.attname, ...) == _comparable(values.get(field.attname))
        and stored[field.attname] is not NotImplemented
    ]
    return Origin(
        style="django-new" if instance._state.adding else "django-save",
        model=type(instance).__name__,
        unchanged=tuple(unchanged),
        assigned_in=getattr(instance._state, _ASSIGNED, ()),
    )


def _comparable(value: Any) -> Any:
    """What cannot change in place, or NotImplemented."""
    if isinstance(value, dict):
        return {key: _comparable(each) for key, each in value.items()}
    is_plain = value is None or isinstance(value, (str, int, float))
    is_known = type(value).__module__ in ("datetime", "uuid", "decimal")
    return value if is_plain or is_known else NotImplemented
