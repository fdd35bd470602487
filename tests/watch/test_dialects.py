"""SQL that only another server takes. It goes straight to the recorder, as an ORM hands it on."""

import json
import sys

from watching import assert_as_marked, project, watch

APP = r"""
JOIN = "UPDATE runs r JOIN jobs j ON j.run = r.id"
NEXT = "(SELECT id FROM jobs WHERE status = 'PENDING' LIMIT 1) n"
SET = "UPDATE jobs SET status = 'ERROR' WHERE"


def on_mysql(send):
    send(f"{JOIN} SET j.status = 'ERROR' WHERE r.status = 'RUNNING'")  # due: unguarded
    send(f"{JOIN} AND j.status = 'RUNNING' SET j.status = 'ERROR'")  # due: WHERE
    send("UPDATE jobs j JOIN runs r ON j.run = r.id SET r.status = 'ERROR'")
    send(f"UPDATE jobs JOIN {NEXT} ON jobs.id = n.id SET status = 'RUNNING'")  # due: WHERE
    send(f"UPDATE jobs LEFT JOIN {NEXT} ON jobs.id = n.id SET status = 'ERROR'")  # due: unguarded
    send(f"{SET} status LIKE BINARY %s", "RUN%")  # due: WHERE
    send(f'{SET} note = "s3cr3t" AND status = "RUNNING"')  # due: WHERE
    send(rf"{SET} note = 'it\'s s3cr3t' AND status = %s", "RUNNING")  # due: WHERE


def on_postgres(send):
    for state in ("CANCELLED", "SUCCESS"):
        send("UPDATE jobs SET status = %s WHERE xmin = %s", state, "7")  # due: WHERE on xmin
"""
RUN = """
import importlib, os
from functools import partial
from app import jobs

package = "_" + os.path.basename(os.environ["PLANGATE_WATCH_FOLDER"])
Connection = importlib.import_module(f"{package}.watch.recorder.connections").Connection

def send(dialect, style, sql, *values):
    Connection(dialect).sent(sql, [values], style=style, autocommit=True)

jobs.on_mysql(partial(send, "mysql", "mysql"))
jobs.on_postgres(partial(send, "postgres", "format"))
"""


def test_joins_strings_and_system_columns(tmp_path):
    folder = project(tmp_path, {"app/jobs.py": APP, "run.py": RUN}, jobs="")
    _, report = watch(folder, sys.executable, "run.py")
    assert_as_marked(folder, report)
    assert "s3cr3t" not in json.dumps(report)
