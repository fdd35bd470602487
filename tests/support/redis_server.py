"""A fixture that starts a real Redis."""

import subprocess
import tempfile
from pathlib import Path

import pytest
from programs import require


@pytest.fixture(scope="session")
def redis_socket():
    """The unix socket of a server of its own, which saves nothing."""
    require("redis-server")
    with tempfile.TemporaryDirectory(prefix="redis") as folder:
        socket = Path(folder, "socket")
        command = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
            try:
                assert any(b"ready to accept" in line.lower() for line in server.stdout)
                yield socket
            finally:
                server.terminate()
