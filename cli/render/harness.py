"""The harness that `init --harness` writes."""

from ...machine.model import Machine

_TEMPLATE = '''\
"""Run with `plangate explore harness:Jobs`.

fresh() EMPTIES THE STORE, thousands of times. Point your code at a temporary one, as here, and
never at one that holds data.
"""

import tempfile
from pathlib import Path

from plangate import Harness, action, effect


def job_body():
    effect("work")


class Jobs(Harness):
{states}
    needs = "work"  # done is lawful only after job_body has run

    def setup(self):
        self.folder = tempfile.TemporaryDirectory()
        self.database = Path(self.folder.name, "jobs.db")

    def fresh(self):
        self.database.unlink(missing_ok=True)
        raise NotImplementedError("write fresh(): make your tables in self.database, add a job")

    def status(self):
        raise NotImplementedError({read!r})

    @action(auto=True)
    def work(self):
        raise NotImplementedError("write work(): have your worker take one job, and run job_body")

    # Then add your sweeper and your cancel button. Calls through sqlite3, psycopg, asyncpg and
    # redis-py are scheduled as they are; name any other store's methods in `points`.
    #
    # @action(auto=True)
    # def sweep(self): ...  # age the leases, then run the sweeper
    #
    # @action(refuses=YourOwnError)
    # def cancel(self): ...
'''


def starting_harness(machine: Machine | None) -> str:
    if machine is None:
        states = [
            'terminal = {"done", "failed", "cancelled"}  # your own statuses',
            'done = "done"',
        ]
    elif machine.ends():
        states = [f"machine = {machine.name!r}  # its terminal and done states, and its edges"]
    else:
        states = [
            f"machine = {machine.name!r}",
            f"terminal = {{{machine.done!r}}}  # add the others",
        ]
    column = (machine and machine.column) or "status"
    return _TEMPLATE.format(
        states="\n".join(f"    {line}" for line in states),
        read=f"write status(): return the job's stored {column}",
    )
