"""Starts a PostgreSQL that lasts as long as this process."""

import atexit
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path


def start_postgres():
    """Gives the folder of its socket, which is the host to connect to, as the user postgres."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    programs = debian[-1] if debian else Path(shutil.which("pg_ctl")).parent
    folder = tempfile.mkdtemp(prefix="pg")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    if user:
        shutil.chown(folder, user)

    options = {"cwd": folder, "user": user, "stdout": subprocess.DEVNULL}
    initdb = [programs / "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8"]
    subprocess.run([*initdb, "--no-locale", "--no-sync"], check=True, **options)
    command = [programs / "postgres", "-D", "data", "-F", "-h", "", "-k", folder]
    server = subprocess.Popen(command, **options)
    atexit.register(lambda: server.send_signal(signal.SIGQUIT) or server.wait())
    is_ready = [programs / "pg_isready", "-h", folder]
    while subprocess.run(is_ready, check=False, **options).returncode:
        if server.poll() is not None:
            raise RuntimeError("PostgreSQL did not start")
    return folder
