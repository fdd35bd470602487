"""Has every Python process start the recorder, and gives it a private folder to write in."""

import marshal
import os
import secrets
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .project import WatchedProject, table_and_column
from .records import Recorded, read_records

WATCHED_ROOT = "PLANGATE_WATCH_ROOT"
STARTUP_FILE = Path(__file__).parent / "recorder" / "startup" / "sitecustomize.py"
_MARSHAL_VERSION = 4  # every Python 3 since 3.4 reads it, and has to import nothing for that


class Recording:
    def __init__(self, project: WatchedProject) -> None:
        self._root = project.root
        self._temporary = tempfile.TemporaryDirectory("", "plangate_", ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name)
        (self.folder / "settings").write_bytes(marshal.dumps(_settings(project), _MARSHAL_VERSION))

    def environment(self) -> Mapping[str, str | None]:
        """What to change in the environment of the processes to watch."""
        path = [str(STARTUP_FILE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        return {
            "PYTHONPATH": os.pathsep.join(path),
            "PLANGATE_WATCH_FOLDER": str(self.folder),
            "PLANGATE_WATCH_KEY": secrets.token_hex(16),
            WATCHED_ROOT: str(self._root),
            "PYTEST_CURRENT_TEST": None,  # if this is a test, it is none of the watched ones
        }

    def read(self) -> Recorded:
        return read_records(self.folder)

    def close(self) -> None:
        self._temporary.cleanup()


def _settings(project: WatchedProject) -> dict[str, object]:
    machines = [watched.machine for watched in project.machines]
    probes: dict[str, list[int]] = {}
    for site in (site for watched in project.machines for site in watched.done_writes):
        probes.setdefault(site.path, []).append(site.line)
    return {
        "root": os.path.realpath(project.root),
        "columns": [list(table_and_column(machine)) for machine in machines],
        "states": {
            w: s
            for m in machines
            for w, s in (*m.spellings.items(), *zip(m.states, m.states, strict=True))
        },
        "source": {os.path.realpath(project.root / path): path for path in project.modules},
        "probes": probes,
    }
