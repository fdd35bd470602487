import asyncio
import inspect
import os

import pytest
from app import awaited, plain
from app.models import Base, Job, Run, committing
from sqlalchemy import create_engine, make_url, update
from sqlalchemy.ext.asyncio import async_sessionmaker, create_async_engine
from sqlalchemy.orm import sessionmaker

URL = os.environ.get("URL", "")


def functions_of(module):
    found = inspect.getmembers(module, inspect.isfunction)
    own = [each for name, each in found if each.__module__ == module.__name__ and name[0] != "_"]
    return pytest.mark.parametrize("function", own)


def url(on_sqlite, on_postgres):
    if not URL:
        return f"sqlite+{on_sqlite}:///jobs.db"
    host = URL.partition("@")[2].rpartition(":")[0]
    return make_url(f"postgresql+{on_postgres}://postgres@/{URL.rpartition('/')[2]}?host={host}")


@pytest.fixture(scope="session")
def engine():
    engine = create_engine(url("pysqlite", "psycopg2"), echo=False, hide_parameters=True)
    Base.metadata.create_all(engine)
    with sessionmaker(engine).begin() as session:
        session.add_all([Job(), Run()])
    return engine


@pytest.fixture
def wrapped(engine):
    """The recipe that rolls each test back."""
    with engine.connect() as connection, connection.begin() as transaction:
        connection.execute(update(Job).values(status="PENDING"))
        yield sessionmaker(connection)
        transaction.rollback()


@functions_of(plain)
def test_plain(function, wrapped):
    function(wrapped)


def test_a_framework_commits(wrapped):
    framework = {}
    code = "def serve(dependency, view):\n    with dependency as session:\n        view(session)"
    exec(compile(code, "/site-packages/framework.py", "exec"), framework)
    framework["serve"](committing(wrapped), plain._endpoint)


def test_the_test_commits(wrapped):
    with committing(wrapped) as session:
        plain._requeue(session.get(Job, 1))
        session.flush()
        session.get(Job, 1).status = "SUCCESS"


@functions_of(awaited)
def test_awaited(function, engine):
    with engine.begin() as connection:
        connection.execute(update(Job).values(status="PENDING"))

    async def run():
        engine = create_async_engine(url("aiosqlite", "asyncpg"))
        await function(async_sessionmaker(engine))
        await engine.dispose()

    asyncio.run(run())
