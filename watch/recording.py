"""Sets a folder up from which any Python process starts the recorder."""

import os
import secrets
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .project import Project, table_and_column
from .records import Recorded, read_records

WATCHED_ROOT = "PLANGATE_WATCHING"

# The package gets a name of its own, and its __init__ is not run: the interpreter may have another
# plangate, or none.
_SITECUSTOMIZE = """\
import sys

package = sys.modules[{name!r}] = type(sys)({name!r})
package.__path__ = [{package!r}]
recorder = __import__({name!r} + ".watch.recorder.start", fromlist=["start"])
recorder.start({folder!r}, {settings!r})
if __name__ == "sitecustomize":
    recorder.run_next_sitecustomize({folder!r})
"""


class Recording:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._temporary = tempfile.TemporaryDirectory(
            prefix="plangate_", ignore_cleanup_errors=True
        )
        self._folder = Path(self._temporary.name)
        self.startup_file = self._folder / "sitecustomize.py"
        text = _SITECUSTOMIZE.format(
            name=f"_{self._folder.name}",
            package=str(Path(__file__).parents[1]),
            folder=str(self._folder),
            settings=_settings(project) | {"log_folder": str(self._folder)},
        )
        self.startup_file.write_text(text, encoding="utf-8")

    def environment(self) -> Mapping[str, str]:
        """What to add to the environment of the processes to watch."""
        path = [str(self._folder), *filter(None, [os.environ.get("PYTHONPATH")])]
        return {
            "PYTHONPATH": os.pathsep.join(path),
            "PLANGATE_WATCH_KEY": secrets.token_hex(16),
            WATCHED_ROOT: str(self._root),
            "PYTEST_CURRENT_TEST": "",  # if this is a test, it is none of the watched ones
        }

    def read(self) -> Recorded:
        return read_records(self._folder)

    def close(self) -> None:
        self._temporary.cleanup()


def _settings(project: Project) -> dict[str, object]:
    machines = [watched.machine for watched in project.machines]
    probes: dict[str, list[int]] = {}
    for site in (site for watched in project.machines for site in watched.done_writes):
        probes.setdefault(site.path, []).append(site.line)
    return {
        "root": os.path.realpath(project.root),
        "columns": [list(table_and_column(machine)) for machine in machines],
        "words": [word for machine in machines for word in (*machine.states, *machine.spellings)],
        "source": {os.path.realpath(project.root / path): path for path in project.modules},
        "probes": probes,
    }
