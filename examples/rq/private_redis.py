"""Starts a Redis that lasts as long as this process."""

import atexit
import shutil
import subprocess
import tempfile


def start_redis():
    """Gives the path of its socket."""
    folder = tempfile.mkdtemp(prefix="redis")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    command = ["redis-server", "--port", "0", "--unixsocket", f"{folder}/socket", "--save", ""]
    server = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE)
    atexit.register(server.terminate)
    if not any(b"ready to accept" in line.lower() for line in server.stdout):
        raise RuntimeError("Redis did not start")
    return f"{folder}/socket"
