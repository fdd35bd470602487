"""Starts the recorder. Each hook is loaded only when the program imports its library."""

from __future__ import annotations

import marshal
from functools import partial
from importlib import import_module

from ...core.import_hooks import when_imported
from . import children, probes, settings

_HOOKS = {
    "sqlite3.dbapi2": "sqlite.hook_sqlite3",
    "aiosqlite.core": "sqlite.hook_aiosqlite",
    "psycopg": "postgres.hook_psycopg",
    "psycopg2.extensions": "postgres.hook_psycopg2",
    "asyncpg": "postgres.hook_asyncpg",
    "django.db.backends.base.base": "django.hook_connections",
    "django.db.models": "django.hook_models",
    "sqlalchemy.engine": "sqlalchemy.hook_engines",
    "sqlalchemy.dialects.sqlite.base": "sqlalchemy.hook_sqlite_compiler",
    "sqlalchemy.orm": "sqlalchemy.hook_sessions",
    "asyncio.base_events": "frames.hook_event_loop",
    "concurrent.futures.thread": "frames.hook_thread_pool",
    "uvloop": "frames.hook_event_loop",
    "anyio.to_thread": "frames.hook_anyio",
    "unittest.case": "running.hook_unittest",
    "unittest.async_case": "running.hook_unittest",
}


def start(startup_folder: str, log_folder: str) -> None:
    with open(f"{log_folder}/settings", "rb") as file:
        vars(settings).update(marshal.load(file), log_folder=log_folder)
    children.restore_environment()
    when_imported("subprocess", partial(children.hook_subprocess, startup_folder))
    probes.install()
    for module, hook in _HOOKS.items():
        when_imported(module, partial(_load, hook))


def _load(hook: str, module: object) -> None:
    from .log import never_raises

    file, function = hook.split(".")
    never_raises(getattr(import_module(f".{file}", __package__), function))(module)
