"""Fixtures that start a real PostgreSQL. Every test can ask for them by name."""

import os
import shutil
import subprocess
import tempfile
import uuid
from functools import cache
from pathlib import Path
from urllib.parse import quote

import pytest


@cache
def postgres_program(name):
    """The path of a program such as pg_dump. Skips the test without it, or fails in CI."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if found := (str(debian[-1]) if debian else shutil.which(name)):
        return found
    reason = f"PostgreSQL's {name} is not installed (apt-get install postgresql)"
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def postgres_server():
    """A server on a unix socket of its own. Gives a function from a database's name to its URL."""
    initdb, pg_ctl = postgres_program("initdb"), postgres_program("pg_ctl")
    # Not under pytest's folder: that is private to its owner, and a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="pg") as folder:
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if user:
            shutil.chown(folder, user)

        def run(*command):
            done = subprocess.run(
                [*command, "-D", "data"],
                check=False,
                cwd=folder,
                user=user,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, done.stdout + done.stderr

        run(initdb, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-c listen_addresses='' -c fsync=off -p 5432 -k {folder}"
        run(pg_ctl, "start", "--wait", "-l", "log", "-o", options)
        try:
            yield lambda name: f"postgresql://postgres@{quote(folder, safe='')}:5432/{name}"
        finally:
            run(pg_ctl, "stop", "-m", "immediate")


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty database."""
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_server("postgres"), autocommit=True) as connection:
        connection.execute(f"create database {name}")
    yield postgres_server(name)
    # Its hundreds of files are far quicker to remove before they have reached the disk.
    with psycopg.connect(postgres_server("postgres"), autocommit=True) as connection:
        connection.execute(f"drop database {name} with (force)")
