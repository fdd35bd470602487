"""The recipes of examples/audit, on rows that the real systems write.

python ci/benchmarks/audit_systems.py [--only NAME] [--save FOLDER]

Each script in audited_systems/ does lawful work, and then goes wrong in three ways. A killed
worker's run is found by a limit, as nothing here lasts long enough for a warning.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from published import ROOT, environment_with

from plangate.db.connections import read_only
from plangate.db.urls import parse_url

sys.path.append(str(ROOT / "tests" / "support"))
from postgres_server import postgres_server

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}


class System(NamedTuple):
    requirements: list[str]
    database: str | None  # None: PostgreSQL
    working: str | None  # the state in which a killed worker leaves its job
    tables: dict[str, str]  # the columns that are saved


SYSTEMS = {
    "prefect": System(
        ["prefect==3.9.9"],
        "prefect.db",
        "RUNNING",
        {"flow_run_state": "flow_run_id, type, name, timestamp"},
    ),
    "dagster": System(
        ["dagster==1.13.35"],
        "history/runs/index.db",
        "START",
        {"event_logs": "id, run_id, dagster_event_type, timestamp"},
    ),
    "procrastinate": System(
        ["procrastinate==3.10.0", "psycopg[binary]"],
        None,
        "doing",
        {"procrastinate_events": "id, job_id, type, at", "procrastinate_jobs": "id, status"},
    ),
    "django-simple-history": System(
        ["django-simple-history==3.13.0"],
        "shop.db",
        None,
        {
            "shop_order": "id, status",
            "shop_historicalorder": "id, status, history_id, history_date, history_type,"
            " history_user_id",
        },
    ),
}


def provoke(name, folder, source):
    """What went wrong, by id."""
    python = environment_with(*SYSTEMS[name].requirements, plangate=False) / "python"
    script = Path(__file__).with_name("audited_systems") / f"run_{name.replace('-', '_')}.py"
    (folder / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
    # Nothing is inherited, so no setting can point a system at somebody's server.
    homes = dict.fromkeys(("HOME", "PREFECT_HOME", "DAGSTER_HOME"), str(folder))
    patience = {"PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300"}
    env = {"PATH": os.environ["PATH"]} | homes | patience | NO_TELEMETRY
    done = subprocess.run(
        [python, script, source], cwd=folder, env=env, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr[-3_000:])
    return {key: what for what, key in (line.split("\t") for line in done.stdout.splitlines())}


def audit(name, folder, source):
    recipe = (ROOT / "examples" / "audit" / f"{name}.toml").read_text()
    if state := SYSTEMS[name].working:
        if "stuck-after" not in recipe:
            recipe = "[tool.plangate.audit]\nstuck-after = { }\n" + recipe
        recipe = recipe.replace("stuck-after = {", f"stuck-after = {{ {state} = 0.1,")
    (folder / "pyproject.toml").write_text(recipe.replace(", }", " }"))
    command = [Path(sys.executable).with_name("plangate"), "audit", source, "--output-format=json"]
    report = json.loads(
        subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
    )
    if report["unchecked"]:
        sys.exit("\n".join(report["unchecked"]))
    return report


def save(name, source, target):
    target.mkdir(parents=True, exist_ok=True)
    with read_only(parse_url(source)) as query:
        for table, columns in SYSTEMS[name].tables.items():
            with (target / f"{table}.csv").open("w", newline="") as file:
                rows = query(f"select {columns} from {table}")
                csv.writer(file, lineterminator="\n").writerows([columns.split(", "), *rows])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=SYSTEMS)
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="keep the rows, as CSV")
    arguments = parser.parse_args()
    print("| System | Lawful histories | Accused | Found | Missed |\n|---|--:|--:|---|---|")
    for name in [arguments.only] if arguments.only else SYSTEMS:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            if database := SYSTEMS[name].database:
                source = str(folder / database)
            else:
                source = stack.enter_context(contextmanager(postgres_server.__wrapped__)())(
                    "postgres"
                )
            faults = {
                key.replace("-", ""): what for key, what in provoke(name, folder, source).items()
            }
            report = audit(name, folder, source)
            if arguments.save:
                save(name, source, arguments.save / name)
        blamed = {finding["entity"].replace("-", "") for finding in report["findings"]}
        [log] = report["histories"].values()
        cells = [
            SYSTEMS[name].requirements[0].replace("==", " "),
            str(log["entities"] - len(faults)),
            str(len(blamed - faults.keys())),
            "; ".join(what for key, what in faults.items() if key in blamed),
            "; ".join(what for key, what in faults.items() if key not in blamed),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
